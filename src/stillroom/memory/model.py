"""The values that the memory package speaks in. Times are epoch milliseconds."""

from typing import Literal

import msgspec

from stillroom.store.registry import USER_NAMESPACE

USER = USER_NAMESPACE
"""The user's own namespace. Each repository's is its id."""

MemoryType = Literal["fact", "insight", "preference"]
Origin = Literal["bootstrap", "conversation", "person"]
State = Literal["active", "archived", "superseded"]
Action = Literal["add", "update", "merge", "replace", "skip"]
Role = Literal["user", "assistant", "system"]

PHASES = {"doing": "动手", "stuck": "卡住", "solved": "解决"}
"""A note's phases, with their Chinese tags."""
FAILED, FIXED = "failed", "fixed"
"""The phases of the memory of an error. Its topic is the call that failed."""

AGENTS_NOTE = "(An agent's note, unreviewed)"
"""Starts what a model asked to be remembered. That is given to those who ask, and never added by a hook."""

MAX_IMPORTANCE = 10
NOTE_IMPORTANCE = 7
MAX_TEXT_CHARACTERS = 8192


class Message(msgspec.Struct, frozen=True, gc=False):
    id: str
    role: str
    text: str
    at: int


class Candidate(msgspec.Struct, frozen=True):
    """A statement that may become a memory."""

    text: str
    type: MemoryType
    importance: int
    source: str
    """Names where it came from, the same on every run: a finding's id, or a message's id and `#` and a number."""
    entities: tuple[str, ...] = ()
    topic: str = ""
    ttl_days: float | None = None
    standing: bool = False
    """A preference that is an order to follow, not a trait or a taste."""
    said_at: int | None = None
    phase: str = ""
    files: tuple[str, ...] = ()


class Memory(msgspec.Struct, frozen=True):
    id: str
    namespace: str
    type: MemoryType
    text: str
    importance: int
    origin: Origin
    state: State
    topic: str
    phase: str
    standing: bool
    follows: str
    """The memory that this one superseded, or the stuck note that it solves."""
    entities: list[str]
    files: list[str]
    said_at: int
    created_at: int
    updated_at: int
    used_at: int
    use_count: int
    position: int


class Source(msgspec.Struct, frozen=True):
    """One place that a memory came from, and its words there."""

    source: str
    quote: str
    at: int
    session: str | None = None


class Window(msgspec.Struct, frozen=True):
    """A span of time that includes both ends."""

    start: int = -(2**62)
    end: int = 2**62


ALWAYS = Window()
