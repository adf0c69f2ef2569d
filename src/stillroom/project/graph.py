"""Questions about the code graph."""

from stillroom.project.base import ProjectBase


class GraphQuestions(ProjectBase):
    pass
