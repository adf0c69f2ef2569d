"""What every analyst does: `analyze` a dimension, pass its gate, then `produce` recipes for verification."""

from dataclasses import dataclass
from typing import Protocol

import msgspec

from stillroom.knowledge.recipe import Observation, Recipe
from stillroom.source.workspace import Workspace
from stillroom.store.snapshots import Snapshot


@dataclass(frozen=True)
class Study:
    """One bootstrap's material."""

    workspace: Workspace
    graph: Snapshot
    draft: Snapshot
    """Where an analyst keeps the work that its dimensions share."""


class Gate(msgspec.Struct, frozen=True):
    passed: bool
    score: int
    """From 0 to 100."""
    reason: str


class Analysis(msgspec.Struct, frozen=True):
    dimension: str
    analyst: str
    findings: list[Observation]
    gate: Gate


class Analyst(Protocol):
    name: str

    def analyze(self, study: Study, dimension: str) -> Analysis: ...

    def produce(self, study: Study, analysis: Analysis) -> list[Recipe]: ...
