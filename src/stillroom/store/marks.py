"""Files that a process holds to show that it is at work. The hold is SQLite's lock, which dies with a killed holder."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from stillroom.store.home import LOCK_WAIT_SECONDS


@contextmanager
def holding(mark: Path) -> Iterator[None]:
    """Any number of processes may hold one mark. Where none can be made, as in a read-only home, work goes on."""
    import sqlite3

    with ExitStack() as held:
        with suppress(sqlite3.DatabaseError):
            connection = sqlite3.connect(mark, timeout=LOCK_WAIT_SECONDS, isolation_level=None)
            held.enter_context(closing(connection)).executescript("begin; select count(*) from sqlite_master")
        yield


def is_held(mark: Path) -> bool:
    if not mark.is_file():
        return False
    import sqlite3

    try:
        with closing(sqlite3.connect(mark, timeout=0, isolation_level=None)) as connection:
            connection.execute("pragma journal_mode = off")
            connection.execute("begin exclusive")
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False
