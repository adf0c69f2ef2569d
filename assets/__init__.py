"""One thin asset a phase, with its checks."""
