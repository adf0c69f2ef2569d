"""The memory store: reading and writing, with the text index kept in step."""

from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from stillroom.memory.model import Candidate, Memory, Origin, Source, State
from stillroom.memory.namespaces import counters, set_counters
from stillroom.memory.postings import Shelf, batches
from stillroom.memory.times import DAY, now
from stillroom.memory.words import words
from stillroom.store.database import Database
from stillroom.store.snapshots import fingerprint
from stillroom.store.tables.memory import memories, memory_sources, messages, sessions

ACTIVE = memories.c.state == "active"
SELECT_MEMORIES = sa.select(*(memories.c[name] for name in Memory.__struct_fields__))
_UPDATE = memories.update().where(memories.c.id == sa.bindparam("memory"))


def read_memories(connection: sa.Connection, statement: sa.Executable) -> list[Memory]:
    """The result of a narrowed `SELECT_MEMORIES`."""
    return [Memory(*row) for row in connection.execute(statement)]


def active_memories(database: Database, namespaces: Sequence[str]) -> list[Memory]:
    """What recall may draw on, oldest first."""
    chosen = SELECT_MEMORIES.where(memories.c.namespace.in_(namespaces), ACTIVE)
    with database.reading() as connection:
        return read_memories(connection, chosen.order_by(memories.c.namespace, memories.c.position))


def find_memory(connection: sa.Connection, namespaces: Sequence[str], memory_id: str) -> Memory | None:
    chosen = SELECT_MEMORIES.where(memories.c.id == memory_id, memories.c.namespace.in_(namespaces))
    return next(iter(read_memories(connection, chosen)), None)


def insert_memory(
    connection: sa.Connection,
    namespace: str,
    candidate: Candidate,
    origin: Origin,
    state: State = "active",
    session: int | None = None,
    follows: str = "",
) -> str:
    moment, position = now(), _index(connection, namespace, candidate.text)
    memory_id = f"m_{fingerprint(namespace, position, candidate.source)[:14]}"
    given = ("type", "text", "importance", "topic", "phase", "standing", "entities", "files")
    row = {
        **{name: getattr(candidate, name) for name in given},
        **dict.fromkeys(("created_at", "updated_at", "used_at"), moment),
        "id": memory_id,
        "namespace": namespace,
        "position": position,
        "origin": origin,
        "state": state,
        "session": session,
        "follows": follows,
        "said_at": said_at(candidate),
        "expires_at": expires_at(candidate),
    }
    connection.execute(memories.insert(), row)
    add_source(connection, namespace, memory_id, candidate)
    return memory_id


def said_at(candidate: Candidate) -> int:
    return now() if candidate.said_at is None else candidate.said_at


def expires_at(candidate: Candidate) -> int | None:
    return None if candidate.ttl_days is None else now() + round(candidate.ttl_days * DAY)


def add_source(connection: sa.Connection, namespace: str, memory_id: str, candidate: Candidate) -> None:
    source = {"source": candidate.source, "quote": candidate.text, "at": said_at(candidate)}
    connection.execute(memory_sources.insert(), {"namespace": namespace, "memory": memory_id, **source})


def update_memory(connection: sa.Connection, memory_id: str, **values: object) -> None:
    connection.execute(_UPDATE, {"memory": memory_id, **values})


def reword_memory(connection: sa.Connection, memory: Memory, text: str) -> None:
    """New words take a new position, so that nothing cached under the old one is stale."""
    unindex_memories(connection, [memory])
    update_memory(connection, memory.id, text=text, position=_index(connection, memory.namespace, text))


def _index(connection: sa.Connection, namespace: str, text: str) -> int:
    position: int = counters(connection, namespace).next_memory
    set_counters(connection, namespace, next_memory=position + 1)
    Shelf(namespace, "memories").add(connection, {position: words(text, characters=True)})
    return position


def unindex_memories(connection: sa.Connection, gone: Iterable[Memory]) -> None:
    for memory in gone:
        Shelf(memory.namespace, "memories").remove(connection, {memory.position: words(memory.text, characters=True)})


def mark_used(connection: sa.Connection, ids: Sequence[str], at: int) -> None:
    """Count one use of each memory, unless a use as late as this has been counted."""
    for batch in batches(ids):
        unseen = memories.update().where(memories.c.id.in_(batch), memories.c.used_at < at)
        connection.execute(unseen.values(used_at=at, use_count=memories.c.use_count + 1))


def sources_of(connection: sa.Connection, memory: Memory) -> list[Source]:
    """Where a memory came from, oldest first, with the session of each message that is still kept."""
    rows = sa.select(*memory_sources.c["source", "quote", "at"]).where(memory_sources.c.memory == memory.id)
    session = sa.select(sessions.c.name).join(messages, messages.c.session == sessions.c.id)
    session = session.where(messages.c.namespace == memory.namespace)
    return [
        Source(source, quote, at, connection.scalar(session.where(messages.c.id == source.partition("#")[0])))
        for source, quote, at in connection.execute(rows.order_by(memory_sources.c.id)).all()
    ]
