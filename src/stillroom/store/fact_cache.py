"""Parsed files by content hash, shared by a repository's worktrees and snapshots.

It is only a cache: what cannot be read or written, on a full disk or in a read-only home, is a miss.
"""

import sqlite3
from collections.abc import Callable, Collection, Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from stillroom.store.home import LOCK_WAIT_SECONDS

FILE_NAME = "facts.sqlite"
Entry = tuple[str, bytes, bytes]
"""A key, a summary and the facts."""
_ENTRIES_A_COMMIT = 500


@dataclass(frozen=True)
class _AllBut:
    keys: set[str]

    def __contains__(self, key: object) -> bool:
        return key not in self.keys


class FactCache:
    def __init__(self, repository_folder: Path) -> None:
        self._path = repository_folder / FILE_NAME
        self._opened: sqlite3.Connection | None = None

    def close(self) -> None:
        if self._opened:
            self._opened.close()
        self._opened = None

    def discard(self) -> None:
        self.close()
        with suppress(OSError):  # Windows refuses while another process has it open.
            self._path.unlink()

    def summaries(self) -> dict[str, bytes]:
        with self._tolerating():
            return dict(self._connection().execute("select key, summary from summaries"))
        return {}

    def facts(self, key: str) -> bytes | None:
        with self._tolerating():
            row = self._connection().execute("select facts from facts where key = ?", (key,)).fetchone()
            return row[0] if row else None
        return None

    def keys_holding(self, needles: Collection[bytes]) -> Container[str]:
        """The entries whose facts contain any of these byte strings, or may, since the cache lacks them."""
        with self._tolerating():
            rows = self._connection().execute("select key, facts from facts")
            return _AllBut({key for key, facts in rows if not any(needle in facts for needle in needles)})
        return _AllBut(set())

    @contextmanager
    def adding(self) -> Iterator[Callable[[list[Entry]], None]]:
        """Yields a function that stores entries. What it stored is kept even if the scan is interrupted."""

        def add(entries: list[Entry]) -> None:
            waiting.extend(entries)
            if len(waiting) >= _ENTRIES_A_COMMIT:
                commit()

        def commit() -> None:
            with self._tolerating(), self._connection() as connection:
                connection.executemany("replace into summaries values (?, ?)", (entry[:2] for entry in waiting))
                connection.executemany("replace into facts values (?, ?)", (entry[::2] for entry in waiting))
            waiting.clear()

        waiting: list[Entry] = []
        try:
            yield add
        finally:
            commit()

    def remove(self, keys: Iterable[str]) -> None:
        rows = [(key,) for key in keys]
        with self._tolerating(), self._connection() as connection:
            for table in ("summaries", "facts"):
                connection.executemany(f"delete from {table} where key = ?", rows)

    def _connection(self) -> sqlite3.Connection:
        if self._opened is None:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._opened = sqlite3.connect(self._path, timeout=LOCK_WAIT_SECONDS, check_same_thread=False)
            self._opened.executescript(
                "pragma page_size = 16384; pragma synchronous = off;"
                "create table if not exists summaries (key text primary key, summary blob) without rowid;"
                "create table if not exists facts (key text primary key, facts blob)"
            )
        return self._opened

    @contextmanager
    def _tolerating(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.OperationalError):
            self.close()
        except sqlite3.DatabaseError:  # It is damaged, as a power cut may leave it: start it afresh.
            self.discard()
