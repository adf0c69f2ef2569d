"""What a repository holds: its files, manifests and git history."""
