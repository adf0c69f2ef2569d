"""The folder that holds everything stillroom keeps, and the two ways of writing safely inside it."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from stillroom.errors import UsageError

LOCK_WAIT_SECONDS = 3600


def home_folder(given: str | os.PathLike[str] | None = None) -> Path:
    """The given folder, or `STILLROOM_HOME`, or the platform's user data folder. It may not exist yet."""
    if named := given or os.environ.get("STILLROOM_HOME"):
        return Path(named).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("stillroom", appauthor=False)


def prepare_home(home: Path) -> Path:
    """Create the home for its owner only, and make sure that it can be written."""
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        probe = home / f".probe.{os.urandom(4).hex()}"
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise UsageError(
            f"cannot write to {home} ({error.strerror}); set STILLROOM_HOME to a writable folder"
        ) from error
    return home


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` in one step when the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(data)


@contextmanager
def lock(path: Path) -> Iterator[None]:
    """Take turns with other processes. SQLite's file lock is portable, and dies with a killed holder."""
    import sqlite3

    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS, isolation_level=None)) as connection:
        connection.execute("pragma journal_mode = off")
        connection.execute("begin exclusive")
        yield
