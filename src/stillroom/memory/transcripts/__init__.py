"""Other agents' transcripts: one reader a format, and their way into memory and usage."""
