"""A recipe: one convention, with its evidence and, where one can be written, its check."""

import re
from typing import Literal, get_args

import msgspec

from stillroom.guard.checks import Check
from stillroom.guard.scope import Scope
from stillroom.store.snapshots import fingerprint

State = Literal["pending", "staging", "active", "evolving", "decaying", "deprecated", "rejected"]

STATES: tuple[State, ...] = get_args(State)
MINER, PERSON = "miner", "person"
SERVED = ("staging", "active", "evolving")
"""The states in which a recipe is exported and recalled as fact."""
APPROVED = ("active", "evolving", "decaying")
"""The states in which a recipe's file makes the guard fail."""
_SLUG_LENGTH = 48


class Record(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Evidence(Record, frozen=True):
    file: str
    line: int
    end_line: int = 0
    """0 for a single line."""
    hash: str = ""
    """Of the cited lines, spacing aside, so that it outlives edits elsewhere. Verification fills it in."""


class Example(Record, frozen=True):
    file: str
    line: int
    code: str = ""
    """Verification copies it from the file, with secrets masked."""


class Recipe(Record, frozen=True, kw_only=True):
    id: str = ""
    title: str
    state: State = "pending"
    reason: str = ""
    """Why it was rejected, deprecated or marked as decaying."""
    when: str = ""
    do: str = ""
    dont: str = ""
    why: str = ""
    dimension: str = "agent-guidelines"
    author: str = PERSON
    family: str = ""
    conforming: int = 0
    exceptions: int = 0
    rank: float = 0.0
    """From 0 to 1: how likely a newcomer is to get it wrong."""
    scope: Scope = Scope()
    check: Check | None = None
    example: Example | None = None
    evidence: tuple[Evidence, ...] = ()
    allowed: dict[str, list[str]] = {}
    """The exceptions that it had when it was approved: for each file, the lines' code."""
    from_file: bool = False
    """In a snapshot: it is there only as the measurement of a file in `.stillroom/`."""


class Observation(Record, frozen=True):
    """What an analyst found in a dimension, before or apart from any recipe."""

    dimension: str
    summary: str
    author: str = MINER
    evidence: tuple[Evidence, ...] = ()


class Rejection(Record, frozen=True):
    recipe: Recipe
    reason: str


def recipe_id(family: str, subject: str, *qualifiers: object) -> str:
    """Readable, safe as a file name, and the same for as long as the rule is about the same thing."""
    slug = re.sub(r"[^a-z0-9]+", "-", f"{family} {subject}".lower())[:_SLUG_LENGTH].strip("-")
    return f"{slug or 'recipe'}-{fingerprint(family, subject, *qualifiers)[:6]}"
