"""Which transcripts have been read, and which places the user imports from."""

from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from stillroom.memory.transcripts import claude, codex, hermes
from stillroom.memory.transcripts.model import Format
from stillroom.store.database import Database, open_database
from stillroom.store.tables.memory import transcript_files, transcript_sources

FORMATS = {each.name: each for each in (claude.FORMAT, codex.FORMAT, hermes.FORMAT)}


class Read(NamedTuple):
    agent: str
    uri: str
    stamp: str


def stamp(file: Path) -> str:
    """Changes when a file does, or a database's log beside it. A reader may leave an empty log."""
    found = [path.stat() for path in (file, file.with_name(f"{file.name}-wal")) if path.exists()]
    return " ".join(f"{each.st_size}:{each.st_mtime_ns}" for each in found if each.st_size)


def read_files(database: Database, retry: bool) -> set[Read]:
    """With `retry`, a file of which part was left out does not count as read."""
    read = sa.select(*transcript_files.c["agent", "path", "stamp"])
    with database.reading() as connection:
        return {Read(*row) for row in connection.execute(read.where(transcript_files.c.complete) if retry else read)}


def unread_files(read: set[Read], kind: Format, path: Path) -> list[tuple[Path, str]]:
    """Files that are new or have changed, with their stamps."""
    stamped = ((file, stamp(file)) for file in kind.files(path))
    return [(file, now) for file, now in stamped if (kind.name, file.as_uri(), now) not in read]


def remember_file(connection: sa.Connection, agent: str, file: Path, read_at: str, complete: bool) -> None:
    _put(connection, transcript_files, agent, file.as_uri(), stamp=read_at, complete=complete)


def remember_source(connection: sa.Connection, agent: str, path: Path) -> None:
    _put(connection, transcript_sources, agent, str(path))


def _put(connection: sa.Connection, table: sa.Table, agent: str, path: str, **values: object) -> None:
    connection.execute(table.delete().where(table.c.agent == agent, table.c.path == path))
    connection.execute(table.insert().values(agent=agent, path=path, **values))


def changed_sources(home: Path) -> list[tuple[str, Path]]:
    """Each agent and place that the user has imported from, and that holds something new."""
    database = open_database(home)
    with database.reading() as connection:
        sources = sorted((agent, Path(path)) for agent, path in connection.execute(transcript_sources.select()))
    read = read_files(database, retry=False)
    return [(agent, path) for agent, path in sources if unread_files(read, FORMATS[agent], path)]
