"""One module a command, named after it, holding a `command`. Only the one that is run is imported."""
