"""Hooks for Claude Code and Cursor. `entry`, `payload` and `session` run at every step, and import little."""
