"""Source text to facts, by tree-sitter."""
