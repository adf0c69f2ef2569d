"""Dimensions and packs, recipes, their verification and their lifecycle."""
