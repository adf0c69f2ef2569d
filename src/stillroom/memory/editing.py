"""What a person does to memories: rewording and forgetting them."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from stillroom.errors import UsageError
from stillroom.memory.messages import delete_messages
from stillroom.memory.model import Candidate, Memory
from stillroom.memory.profile import build_profile, read_profile
from stillroom.memory.records import (
    SELECT_MEMORIES,
    add_source,
    find_memory,
    read_memories,
    reword_memory,
    sources_of,
    unindex_memories,
    update_memory,
)
from stillroom.memory.scenes import bullets, remove_empty_scenes
from stillroom.memory.times import now
from stillroom.source.secrets import mask
from stillroom.store.database import Database
from stillroom.store.tables.memory import forgotten_messages, memories, memory_sources, messages, profiles, scenes


@dataclass(frozen=True)
class Forgotten:
    deleted: list[str]
    kept_messages: list[str]
    """Messages that a deleted memory was drawn from."""
    namespaces: list[str]


def forget(database: Database, namespaces: Sequence[str], ids: Sequence[str], with_messages: bool) -> Forgotten:
    """Delete memories and messages so that nothing brings them back: all of them or, if one is unknown, none."""
    forgotten, ids = Forgotten([], [], []), [name.encode(errors="replace").decode().partition("#")[0] for name in ids]
    with database.writing() as connection:
        for namespace in namespaces:
            remembered = [memory for name in ids if (memory := find_memory(connection, [namespace], name))]
            drawn_from = [
                each.source.partition("#")[0]
                for memory in remembered
                for each in sources_of(connection, memory)
                if each.session
            ]
            named = messages.c.id.in_([*ids, *drawn_from] if with_messages else ids)
            said = connection.scalars(sa.select(messages.c.id).where(messages.c.namespace == namespace, named)).all()
            forget_memories(connection, namespace, ids)
            delete_messages(connection, namespace, said)
            for name in said:
                connection.execute(forgotten_messages.insert().values(namespace=namespace, id=name))
            forgotten.deleted.extend([*(memory.id for memory in remembered), *said])
            forgotten.kept_messages.extend(name for name in dict.fromkeys(drawn_from) if name not in said)
            forgotten.namespaces.extend([namespace] if remembered or said else [])
        if unknown := [name for name in ids if name not in forgotten.deleted]:
            raise UsageError(f"there is no memory or message {unknown[0]!r} here; `stillroom search` shows ids")
    if database.engine.dialect.name == "sqlite":
        # The write-ahead log still holds the pages as they were.
        with database.reading() as connection:
            connection.exec_driver_sql("pragma wal_checkpoint(truncate)")
    return forgotten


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
    if changed:  # A model's summary of a scene may tell what has gone; it is written again with the next scenes.
        by_model = scenes.update().where(scenes.c.namespace == namespace, scenes.c.written.is_(None))
        connection.execute(by_model.values(summary=scenes.c.title))
    if changed and (profile := read_profile(connection, namespace)) and profile.generated:
        build_profile(connection, namespace)
