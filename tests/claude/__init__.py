"""A package, so that the benchmark can use the loopback server too."""
