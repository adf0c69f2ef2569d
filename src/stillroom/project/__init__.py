"""The Python API, which every other way in calls. A method imports what it needs when it is called."""

from stillroom.project.delivery import Delivery
from stillroom.project.graph import GraphQuestions
from stillroom.project.memory import Memories
from stillroom.project.mission import Missions
from stillroom.project.recall import Recall
from stillroom.project.scan import Scanning

__all__ = ["Project"]


class Project(Missions, Delivery, GraphQuestions, Recall, Memories, Scanning):
    """One repository: its graph, rules, memories and recall."""
