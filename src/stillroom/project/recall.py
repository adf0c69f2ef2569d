"""What a task needs."""

from stillroom.project.base import ProjectBase


class Recall(ProjectBase):
    pass
