"""Recipes and the guard."""

from stillroom.project.base import ProjectBase


class Rules(ProjectBase):
    pass
