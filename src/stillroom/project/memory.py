"""Notes, search and imported conversations."""

from stillroom.project.base import ProjectBase


class Memories(ProjectBase):
    pass
