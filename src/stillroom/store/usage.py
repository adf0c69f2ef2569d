"""Usage events, and their way into the database. Hooks import this, so the database toolkit is loaded late."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING, Literal

import msgspec

from stillroom.store.snapshots import fingerprint

if TYPE_CHECKING:
    import sqlalchemy as sa

Plane = Literal["skill", "file", "memory", "soul"]
PLANES: tuple[Plane, ...] = ("skill", "file", "memory", "soul")

MAX_TASK_CHARACTERS = 4000
_BATCH = 5000


def node(plane: Plane, name: str) -> str:
    """The key of something that can be used: `file:src/app.py`, `skill:pytest`."""
    return f"{plane}:{name}"


class UsageEvent(msgspec.Struct, frozen=True, gc=False):
    """Nodes that were used at one moment. Without a conversation, it is a whole task of its own."""

    at: float
    """Unix seconds."""
    used: tuple[str, ...]
    task: str = ""
    """What was asked for, with secrets masked. Events of one conversation and agent that share it are one task."""
    conversation: str = ""
    agent: str = ""
    key: str = ""
    """The source's own id for the event, such as a tool call's. Without one, its content identifies it."""


def record_usage(connection: sa.Connection, repository: str, events: Iterable[UsageEvent]) -> int:
    """Store the events that are new, inside a `Database.writing()` block, and return how many they were."""
    import sqlalchemy as sa
    from sqlalchemy.dialects import postgresql, sqlite

    from stillroom.store.tables.usage import usage_events as table

    insert = (sqlite if connection.dialect.name == "sqlite" else postgresql).insert(table).on_conflict_do_nothing()
    last = connection.scalar(sa.select(sa.func.max(table.c.id))) or 0
    rows = (_row(repository, event) for event in events if event.used)
    while batch := list(islice(rows, _BATCH)):
        connection.execute(insert, batch)
    return connection.scalar(sa.select(sa.func.count()).where(table.c.id > last)) or 0


def _row(repository: str, event: UsageEvent) -> dict[str, object]:
    used, at = sorted(set(event.used)), float(event.at)
    texts = {"conversation": event.conversation, "agent": event.agent, "task": event.task[:MAX_TASK_CHARACTERS]}
    return {
        "repository": repository,
        "key": fingerprint(event.key or (at, used, texts)),
        "at": at,
        "used": msgspec.json.encode(used).decode(),
        # Postgres cannot hold a NUL.
        **{name: text.replace("\0", " ") for name, text in texts.items()},
    }
