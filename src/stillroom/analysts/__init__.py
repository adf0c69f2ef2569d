"""Analysts fill dimensions with recipes. `analyst.py` has what they all share."""
