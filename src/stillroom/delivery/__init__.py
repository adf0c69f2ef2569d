"""What agents and people read: instruction files, and their preview in the store."""
