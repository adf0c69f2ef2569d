"""All that is earned, as one SQLite file: every table, and the repository ids that its rows are filed under."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from stillroom.errors import UsageError
from stillroom.store import tables
from stillroom.store.database import Database, open_database, refuse_newer_format
from stillroom.store.home import replacing, write_atomically
from stillroom.store.registry import Registry

_ROWS_AT_ONCE = 5_000
_registry = sa.Table("backup_registry", sa.MetaData(), sa.Column("repositories", sa.LargeBinary, nullable=False))


def back_up(home: Path, file: Path) -> dict[str, int]:
    """Write a new backup, and count each table's rows in it."""
    if file.exists():
        raise UsageError(f"{file} exists already; name a new file")
    database, registry = open_database(home), Registry(home).path
    with replacing(file) as temporary:
        temporary.touch(mode=0o600)
        # Writers wait meanwhile, so that the tables agree with each other.
        with _opened(temporary) as backup, backup.engine.begin() as copy, database.writing() as original:
            for table in (*tables.metadata.sorted_tables, _registry):
                table.create(copy)
            copy.execute(_registry.insert().values(repositories=registry.read_bytes() if registry.exists() else b"{}"))
            copy.execute(tables.format_version.insert().values(version=original.scalar(tables.format_version.select())))
            return _copy(original, copy)


def restore(home: Path, file: Path) -> dict[str, int]:
    """Fill a new home, and its empty database, from a backup. It never replaces anything."""
    if not file.is_file():
        raise UsageError(f"{file} does not exist; name a file that `stillroom backup` wrote")
    database, registry = open_database(home), Registry(home)
    with _opened(file) as backup, backup.reading() as copy:
        try:
            repositories = copy.execute(_registry.select()).scalar_one()
        except sa.exc.DatabaseError as error:
            raise UsageError(f"{file} is not a stillroom backup; name a file that `stillroom backup` wrote") from error
        refuse_newer_format(backup)
        with database.writing() as restored:
            has_other_ids = registry.path.exists() and registry.path.read_bytes() != repositories
            if has_other_ids or any(restored.execute(table.select().limit(1)).first() for table in _earned()):
                raise UsageError(
                    f"{home} is in use already; set STILLROOM_HOME to a new folder, with an empty database"
                )
            counts = _copy(copy, restored)
            _advance_sequences(restored)
            write_atomically(registry.path, repositories)
    return counts


@contextmanager
def _opened(file: Path) -> Iterator[Database]:
    engine = sa.create_engine(sa.URL.create("sqlite", database=str(file)))
    try:
        yield Database(engine)
    finally:
        engine.dispose()


def _earned() -> list[sa.Table]:
    return [table for table in tables.metadata.sorted_tables if table is not tables.format_version]


def _copy(source: sa.Connection, target: sa.Connection) -> dict[str, int]:
    counts: dict[str, int] = {}
    for table in _earned():
        for rows in source.execute(table.select().execution_options(yield_per=_ROWS_AT_ONCE)).mappings().partitions():
            target.execute(table.insert(), [dict(row) for row in rows])
            counts[table.name] = counts.get(table.name, 0) + len(rows)
    return counts


def _advance_sequences(connection: sa.Connection) -> None:
    """Postgres would otherwise give out the restored ids again."""
    for table in _earned() if connection.dialect.name == "postgresql" else ():
        if (column := table.autoincrement_column) is not None:
            sequence = sa.func.pg_get_serial_sequence(table.name, column.name)
            connection.execute(sa.select(sa.func.setval(sequence, sa.func.max(column))))
