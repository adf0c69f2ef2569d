"""Deleting memories and messages, and their words from wherever else they were kept."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from stillroom.errors import UsageError
from stillroom.memory.messages import delete_messages
from stillroom.memory.profile import refresh_profile
from stillroom.memory.records import SELECT_MEMORIES, find_memory, read_memories, sources_of, unindex_memories
from stillroom.memory.scenes import bullets, remove_empty_scenes
from stillroom.source.secrets import mask
from stillroom.store.database import open_database
from stillroom.store.home import write_atomically
from stillroom.store.hook_health import PROMPT_FILE, sessions_folder
from stillroom.store.tables.memory import forgotten_messages, memories, memory_sources, messages, profiles, scenes
from stillroom.store.tables.usage import usage_events

_DISTINCT_BYTES = 12
"""Anything shorter, such as "yes", stands in other prompts by chance."""
_OPENING = 200


@dataclass(frozen=True)
class Forgotten:
    deleted: list[str]
    kept_messages: list[str]
    """Messages that a deleted memory was drawn from."""
    namespaces: list[str]


def forget(home: Path, namespaces: Sequence[str], ids: Sequence[str], with_messages: bool) -> Forgotten:
    """Delete memories and messages so that nothing brings them back: all of them or, if one is unknown, none."""
    forgotten, ids = Forgotten([], [], []), [name.encode(errors="replace").decode().partition("#")[0] for name in ids]
    database, phrases = open_database(home), set[str]()
    with database.writing() as connection:
        for namespace in namespaces:
            remembered = [memory for name in ids if (memory := find_memory(connection, [namespace], name))]
            sources = [source for memory in remembered for source in sources_of(connection, memory)]
            drawn_from = [each.source.partition("#")[0] for each in sources if each.session]
            said = _forget_messages(connection, namespace, [*ids, *drawn_from] if with_messages else ids)
            _forget_memories(connection, namespace, ids)
            phrases.update(map(mask, said.values()), (source.quote for source in sources))
            forgotten.deleted.extend([*(memory.id for memory in remembered), *said])
            forgotten.kept_messages.extend(name for name in dict.fromkeys(drawn_from) if name not in said)
            forgotten.namespaces.extend([namespace] if remembered or said else [])
        if unknown := [name for name in ids if name not in forgotten.deleted]:
            raise UsageError(f"there is no memory or message {unknown[0]!r} here; `stillroom search` shows ids")
        _cut_from_held_prompts(home, phrases)
    if database.engine.dialect.name == "sqlite":
        # The write-ahead log still holds the pages as they were.
        with database.reading() as connection:
            connection.exec_driver_sql("pragma wal_checkpoint(truncate)")
    return forgotten


def _forget_memories(connection: sa.Connection, namespace: str, ids: Sequence[str]) -> None:
    """Delete memories with their quotes, index entries and vectors, and their words in tasks, scenes and profile."""
    gone = read_memories(connection, SELECT_MEMORIES.where(memories.c.namespace == namespace, memories.c.id.in_(ids)))
    found = [memory.id for memory in gone]
    quoting = memory_sources.c.memory.in_(found)
    _cut_from_tasks(connection, namespace, connection.scalars(sa.select(memory_sources.c.quote).where(quoting)).all())
    unindex_memories(connection, gone)
    connection.execute(memories.delete().where(memories.c.id.in_(found)))
    connection.execute(memory_sources.update().where(quoting).values(memory="", quote=""))
    # A client that read a page and wrote it back has made these lines part of its own text.
    lines = set(bullets(gone).split("\n")) - {""}
    for table in (scenes, profiles):
        here = table.c.namespace == namespace
        for written in connection.scalars(sa.select(table.c.written).where(here, table.c.written != "")).all():
            kept = "\n".join(line for line in written.split("\n") if line not in lines)
            connection.execute(table.update().where(here, table.c.written == written).values(written=kept))
    remove_empty_scenes(connection, namespace)
    if gone:
        refresh_profile(connection, namespace)


def _forget_messages(connection: sa.Connection, namespace: str, ids: Sequence[str]) -> dict[str, str]:
    """The text of each that there was, by its id."""
    named = sa.select(messages.c.id, messages.c.text).where(messages.c.namespace == namespace, messages.c.id.in_(ids))
    said = {row.id: row.text for row in connection.execute(named)}
    delete_messages(connection, namespace, list(said))
    _cut_from_tasks(connection, namespace, list(map(mask, said.values())))
    for name in said:
        connection.execute(forgotten_messages.insert().values(namespace=namespace, id=name))
    return said


def _cut_from_tasks(connection: sa.Connection, namespace: str, phrases: Collection[str]) -> None:
    """A prompt is the task of each tool call that followed it. The calls themselves stay."""
    here = usage_events.c.repository == namespace
    for task in connection.scalars(sa.select(usage_events.c.task).where(here).distinct()).all() if phrases else ():
        if (rest := _without(task, phrases)) != task:
            connection.execute(usage_events.update().where(here, usage_events.c.task == task).values(task=rest))


def _cut_from_held_prompts(home: Path, phrases: Collection[str]) -> None:
    """Hooks keep a conversation's last prompt for the calls that are still to come."""
    for path in sessions_folder(home).glob(f"*/{PROMPT_FILE}"):
        if (rest := _without(prompt := path.read_bytes().decode(), phrases)) != prompt:
            write_atomically(path, rest.encode())


def _without(task: str, phrases: Collection[str]) -> str:
    for phrase in sorted((each.replace("\0", " ").strip() for each in phrases), key=len, reverse=True):
        if len(phrase.encode()) < _DISTINCT_BYTES:
            task = "" if task.strip() == phrase else task
        elif phrase in task:
            task = task.replace(phrase, "").strip()
        elif (start := task.find(phrase[:_OPENING])) >= 0 and phrase.startswith(task[start:]):
            task = task[:start]  # A long prompt is kept only in part.
    return task
