"""Conversations, the memories drawn from them and from bootstraps, and search over both."""
