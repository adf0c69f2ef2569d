"""Checks on what code means. A file is a list of sites, each with traits, and a check is a question about traits."""

from stillroom.guard.facts.check import FactCheck

__all__ = ["FactCheck"]
