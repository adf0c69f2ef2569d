"""The folder that holds everything stillroom keeps, and the two ways of writing safely inside it."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from stillroom.errors import StillroomError, UsageError

LOCK_WAIT_SECONDS = 3600
# Windows refuses to replace a file for as long as a reader or a virus scanner has it open.
_REPLACE_PAUSES = (0.01, 0.05, 0.2, 0.5, 1.0) if sys.platform == "win32" else ()


class WriteError(StillroomError, OSError):
    @classmethod
    def of(cls, path: Path, reason: object) -> "WriteError":
        return cls(f"cannot write {path} ({reason}); check that its disk has room and its folder is writable")


def home_folder(given: str | os.PathLike[str] | None = None) -> Path:
    """The given folder, or `STILLROOM_HOME`, or the platform's user data folder. It may not exist yet."""
    if named := given or os.environ.get("STILLROOM_HOME"):
        return Path(named).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("stillroom", appauthor=False)


def prepare_home(home: Path) -> Path:
    """Create the home for its owner only."""
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(
            f"cannot write to {home} ({error.strerror}); set STILLROOM_HOME to a writable folder"
        ) from error
    return home


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` in one step when the block succeeds."""
    temporary = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield temporary
            _replace(temporary, path)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise WriteError.of(path, error.strerror or error) from error


def _replace(temporary: Path, path: Path) -> Path:
    for pause in _REPLACE_PAUSES:
        try:
            return temporary.replace(path)
        except PermissionError:
            time.sleep(pause)
    return temporary.replace(path)


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(data)


@contextmanager
def lock(path: Path) -> Iterator[None]:
    """Take turns with other processes. SQLite's file lock is portable, and dies with a killed holder."""
    import sqlite3

    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    with ExitStack() as held:
        while True:
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                # Ctrl-C is heard only between waits, so each is short.
                connection = held.enter_context(closing(sqlite3.connect(path, timeout=0.5, isolation_level=None)))
                connection.executescript("pragma journal_mode = off; begin exclusive")
                break
            except (OSError, sqlite3.Error) as error:
                held.close()
                if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
                    raise WriteError.of(path, getattr(error, "strerror", error)) from error
                if time.monotonic() > deadline:
                    raise StillroomError(f"another stillroom process still holds {path}; stop it") from error
        yield
