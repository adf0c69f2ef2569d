"""What the pipeline's asset and schedule call: consolidating a repository, and ageing."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import msgspec
import sqlalchemy as sa

from stillroom.memory.consolidation import Consolidator
from stillroom.memory.links import link_memories
from stillroom.memory.model import MAX_IMPORTANCE, MAX_TEXT_CHARACTERS, Action, Candidate
from stillroom.memory.pipeline import Pipeline
from stillroom.memory.postings import batches
from stillroom.memory.records import ACTIVE, active_memories, mark_used
from stillroom.memory.times import DAY, SECOND, now
from stillroom.source.secrets import mask
from stillroom.source.workspace import Workspace
from stillroom.store.database import open_database
from stillroom.store.snapshots import fingerprint
from stillroom.store.tables.memory import memories
from stillroom.store.tables.usage import usage_events
from stillroom.store.usage import node

LEAST_IMPORTANCE = 4
LEAST_CHARACTERS = 10
BOOTSTRAP_CAP = 500
FADE_AFTER, FADE_BELOW = 30 * DAY, 3
ARCHIVE_AFTER, ARCHIVE_BELOW = 90 * DAY, 7
_TAKEN_AT_ONCE = 100


@dataclass(frozen=True)
class Consolidated:
    actions: dict[Action, int]
    active: int
    version: str
    """Changes when what recall may draw on does."""


@dataclass(frozen=True)
class Aged:
    faded: int
    archived: int


def consolidate_repository(workspace: Workspace, candidates: Iterable[Candidate] = ()) -> Consolidated:
    """Turn a bootstrap's findings and the repository's waiting conversations into memories."""
    database, namespace = open_database(workspace.home), workspace.identity.repository
    actions = Counter(dict.fromkeys(get_args(Action), 0))
    for batch in batches(_worth_keeping(candidates), _TAKEN_AT_ONCE):
        with database.writing() as connection:
            actions.update(Consolidator(connection, namespace, "bootstrap").take(finding).action for finding in batch)
    actions.update(Pipeline(database).drain(namespace))
    with database.writing() as connection:
        found = sa.select(memories.c.id).where(
            memories.c.namespace == namespace, memories.c.origin == "bootstrap", ACTIVE
        )
        ranked = found.order_by(
            *(column.desc() for column in memories.c["importance", "use_count", "used_at", "position"])
        )
        _archive(connection, memories.c.id.in_(ranked.offset(BOOTSTRAP_CAP)))
    age_memories(workspace.home)  # The daily schedule runs only while `stillroom ui` does.
    link_memories(workspace)
    active = active_memories(database, [namespace])
    version = fingerprint([(memory.id, memory.text, memory.importance, memory.files) for memory in active])
    return Consolidated(dict(actions), len(active), version)


def _worth_keeping(candidates: Iterable[Candidate]) -> list[Candidate]:
    kept, seen = [], Counter[str]()
    for candidate in candidates:
        text = mask(candidate.text).strip()[:MAX_TEXT_CHARACTERS]
        if candidate.importance >= LEAST_IMPORTANCE and len(text) >= LEAST_CHARACTERS:
            # Two statements of one source must not take each other for a change of words.
            seen[candidate.source] += 1
            source = candidate.source + (f"#{seen[candidate.source]}" if seen[candidate.source] > 1 else "")
            importance = min(candidate.importance, MAX_IMPORTANCE)
            kept.append(msgspec.structs.replace(candidate, text=text, source=source, importance=importance))
    return kept


def age_memories(home: Path, at: int | None = None) -> Aged:
    """Fade and archive what has gone unused, in every namespace. What a person wrote is left alone."""
    moment = now() if at is None else at
    ageing = sa.and_(ACTIVE, memories.c.origin != "person")
    with open_database(home).writing() as connection:
        _count_uses(connection, moment - ARCHIVE_AFTER)
        stale = [column <= moment - FADE_AFTER for column in (memories.c.used_at, memories.c.faded_at)]
        fading = memories.update().where(ageing, *stale, memories.c.importance.between(2, FADE_BELOW - 1))
        faded = connection.execute(fading.values(importance=memories.c.importance - 1, faded_at=moment)).rowcount
        unused = sa.and_(memories.c.used_at <= moment - ARCHIVE_AFTER, memories.c.importance < ARCHIVE_BELOW)
        return Aged(faded, _archive(connection, sa.and_(ageing, sa.or_(unused, memories.c.expires_at <= moment))))


def _count_uses(connection: sa.Connection, since: int) -> None:
    planes = (node("memory", ""), node("soul", ""))
    naming = sa.or_(*(usage_events.c.used.contains(f'"{plane}') for plane in planes))
    events = sa.select(usage_events.c.at, usage_events.c.used).where(usage_events.c.at >= since / SECOND, naming)
    for at, used in connection.execute(events.order_by(usage_events.c.at)).all():
        ids = [key.partition(":")[2] for key in msgspec.json.decode(used) if key.startswith(planes)]
        mark_used(connection, ids, round(at * SECOND))


def _archive(connection: sa.Connection, chosen: sa.ColumnElement[bool]) -> int:
    return connection.execute(memories.update().where(chosen).values(state="archived")).rowcount
