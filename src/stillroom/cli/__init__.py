"""The command line: parse a request, call Project, print."""
