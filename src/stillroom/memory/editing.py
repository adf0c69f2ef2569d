"""What a person does to memories: rewording and forgetting them."""

from collections.abc import Sequence

import sqlalchemy as sa

from stillroom.memory.model import Candidate, Memory
from stillroom.memory.profile import build_profile, read_profile
from stillroom.memory.records import (
    SELECT_MEMORIES,
    add_source,
    read_memories,
    reword_memory,
    unindex_memories,
    update_memory,
)
from stillroom.memory.scenes import bullets, remove_empty_scenes
from stillroom.memory.times import now
from stillroom.source.secrets import mask
from stillroom.store.tables.memory import memories, memory_sources, profiles, scenes


def edit_memory(connection: sa.Connection, memory: Memory, text: str, topic: str | None) -> int:
    """Give a memory a person's own words, and return the time of the change."""
    moment, text = now(), mask(text)
    reword_memory(connection, memory, text)
    add_source(connection, memory.namespace, memory.id, Candidate(text, memory.type, memory.importance, "edit"))
    topic = memory.topic if topic is None else mask(topic)
    update_memory(
        connection, memory.id, topic=topic, origin="person", state="active", said_at=moment, updated_at=moment
    )
    _refresh_profile(connection, memory.namespace, [memory])
    return moment


def forget_memories(connection: sa.Connection, namespace: str, ids: Sequence[str]) -> int:
    """Delete memories with their quotes, index entries and vectors, and their lines in scenes and the profile."""
    gone = read_memories(connection, SELECT_MEMORIES.where(memories.c.namespace == namespace, memories.c.id.in_(ids)))
    found = [memory.id for memory in gone]
    unindex_memories(connection, gone)
    connection.execute(memories.delete().where(memories.c.id.in_(found)))
    connection.execute(memory_sources.update().where(memory_sources.c.memory.in_(found)).values(memory="", quote=""))
    # A client that read a page and wrote it back has made these lines part of its own text.
    lines = set(bullets(gone).split("\n")) - {""}
    for table in (scenes, profiles):
        here = table.c.namespace == namespace
        for written in connection.scalars(sa.select(table.c.written).where(here, table.c.written != "")).all():
            kept = "\n".join(line for line in written.split("\n") if line not in lines)
            connection.execute(table.update().where(here, table.c.written == written).values(written=kept))
    remove_empty_scenes(connection, namespace)
    _refresh_profile(connection, namespace, gone)
    return len(gone)


def _refresh_profile(connection: sa.Connection, namespace: str, changed: Sequence[Memory]) -> None:
    if changed and (profile := read_profile(connection, namespace)) and profile.generated:
        build_profile(connection, namespace)
