"""The Python API, which every other way in calls. A method imports what it needs when it is called."""

from stillroom.project.agent import ConnectedAgent
from stillroom.project.delivery import Delivery
from stillroom.project.graph import GraphQuestions
from stillroom.project.memory import Memories
from stillroom.project.pipeline import Pipeline
from stillroom.project.recall import Recall
from stillroom.project.rules import Rules
from stillroom.project.scan import Scanning

__all__ = ["Project"]


class Project(ConnectedAgent, Delivery, Pipeline, GraphQuestions, Rules, Recall, Memories, Scanning):
    """One repository: its graph, rules, memories and recall."""
