"""The engine that judges code by checks, the built-in rules, and the output formats."""
