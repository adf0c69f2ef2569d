"""Scanning without Dagster."""

from stillroom.project.base import ProjectBase


class Scanning(ProjectBase):
    pass
