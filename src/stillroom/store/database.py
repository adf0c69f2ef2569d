"""Earned data: one database, SQLite or Postgres, behind one code path."""

import os
import pkgutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from stillroom.errors import StillroomError, UsageError
from stillroom.store import tables
from stillroom.store.home import lock, prepare_home

FORMAT_VERSION = 1
BUSY_WAIT_SECONDS = 60
_WRITER_LOCK = 0x5711_1200


class Database:
    def __init__(self, engine: sa.Engine) -> None:
        self.engine = engine
        # Left to SQLite, threads would sleep and retry, and a busy one would starve the rest.
        self._turn = threading.Lock()

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        with self._reported(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """One transaction. Writers take turns, so what it read still holds when it commits, and ids commit in order."""
        with self._turn, self._reported(), self.engine.begin() as connection:
            if self.engine.dialect.name == "sqlite":
                connection.exec_driver_sql("begin immediate")
            else:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_WRITER_LOCK)))
            yield connection

    @contextmanager
    def _reported(self) -> Iterator[None]:
        try:
            yield
        except sa.exc.DatabaseError as error:
            if type(error) not in (sa.exc.DatabaseError, sa.exc.OperationalError):
                raise
            reason = str(error.orig).strip().partition("\n")[0]
            raise StillroomError(f"cannot use the database at {self.engine.url}: {reason}") from error


def open_database(home: Path) -> Database:
    """The database of `STILLROOM_DATABASE_URL`, or the SQLite file in the home. It is opened once a process."""
    return _open(home, os.environ.get("STILLROOM_DATABASE_URL", ""), os.getpid())


@cache
def _open(home: Path, url: str, _process: int) -> Database:
    prepare_home(home)
    database = Database(_engine(home, url))
    for module in pkgutil.iter_modules(tables.__path__):
        import_module(f"{tables.__name__}.{module.name}")
    with lock(home / "database.lock"):
        refuse_newer_format(database)
        with database.reading() as connection:
            if database.engine.dialect.name == "sqlite":
                connection.exec_driver_sql("pragma journal_mode = wal")
            if tables.metadata.tables.keys() <= set(sa.inspect(connection).get_table_names()):
                return database  # So a reader never waits for a writer's turn.
        with database.writing() as connection:
            tables.metadata.create_all(connection)
            if connection.scalar(sa.select(tables.format_version.c.version)) is None:
                connection.execute(tables.format_version.insert().values(version=FORMAT_VERSION))
    return database


def _engine(home: Path, url: str) -> sa.Engine:
    if not url:
        location = sa.URL.create("sqlite", database=str(home / "stillroom.sqlite"))
        engine = sa.create_engine(location, connect_args={"timeout": BUSY_WAIT_SECONDS, "isolation_level": None})
        sa.event.listen(engine, "connect", _configure_sqlite)
        return engine
    if not url.startswith(("postgres://", "postgresql://", "postgresql+psycopg2://")):
        raise UsageError("STILLROOM_DATABASE_URL must start with postgresql://; unset it to use SQLite")
    try:
        return sa.create_engine(sa.make_url(url).set(drivername="postgresql+psycopg2"), pool_pre_ping=True)
    except ImportError as error:
        raise UsageError("Postgres needs its driver; install stillroom with the `postgres` extra") from error
    except (ValueError, sa.exc.ArgumentError):  # Its message may quote the password.
        raise UsageError("STILLROOM_DATABASE_URL is not like postgresql://USER:PASSWORD@HOST:PORT/NAME") from None


def _configure_sqlite(connection: Any, _record: object) -> None:
    # Acknowledged means committed, through a power cut too; and what is deleted leaves no trace in the file.
    connection.executescript("pragma synchronous = full; pragma foreign_keys = on; pragma secure_delete = on")


def refuse_newer_format(database: Database) -> None:
    with database.reading() as connection:
        if not sa.inspect(connection).has_table(tables.format_version.name):
            return
        version = connection.scalar(sa.select(tables.format_version.c.version))
    if version > FORMAT_VERSION:
        raise UsageError(f"the database has format {version}, from a newer stillroom; upgrade stillroom to open it")
