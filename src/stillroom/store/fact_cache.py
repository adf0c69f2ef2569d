"""Parsed files by content hash, shared by a repository's worktrees and snapshots."""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from stillroom.store.home import LOCK_WAIT_SECONDS

FILE_NAME = "facts.sqlite"
Entry = tuple[str, bytes, bytes]
"""A key, a summary and the facts."""
_ENTRIES_A_COMMIT = 500


class FactCache:
    def __init__(self, repository_folder: Path) -> None:
        repository_folder.mkdir(parents=True, exist_ok=True)
        self._connection = sqlite3.connect(
            repository_folder / FILE_NAME, timeout=LOCK_WAIT_SECONDS, check_same_thread=False
        )
        self._connection.executescript(
            # A cache need not outlive a power cut: a scan that finds it damaged starts it afresh.
            "pragma page_size = 16384; pragma synchronous = off;"
            "create table if not exists summaries (key text primary key, summary blob) without rowid;"
            "create table if not exists facts (key text primary key, facts blob)"
        )

    def close(self) -> None:
        self._connection.close()

    def summaries(self) -> dict[str, bytes]:
        return dict(self._connection.execute("select key, summary from summaries"))

    def facts(self, key: str) -> bytes | None:
        row = self._connection.execute("select facts from facts where key = ?", (key,)).fetchone()
        return row[0] if row else None

    def keys_holding(self, needles: Collection[bytes]) -> set[str]:
        """The entries whose facts contain any of these byte strings."""
        rows = self._connection.execute("select key, facts from facts")
        return {key for key, facts in rows if any(needle in facts for needle in needles)}

    @contextmanager
    def adding(self) -> Iterator[Callable[[list[Entry]], None]]:
        """Yields a function that stores entries. What it stored is kept even if the scan is interrupted."""

        def add(entries: list[Entry]) -> None:
            waiting.extend(entries)
            if len(waiting) >= _ENTRIES_A_COMMIT:
                commit()

        def commit() -> None:
            with self._connection:
                self._connection.executemany("replace into summaries values (?, ?)", (entry[:2] for entry in waiting))
                self._connection.executemany("replace into facts values (?, ?)", (entry[::2] for entry in waiting))
            waiting.clear()

        waiting: list[Entry] = []
        try:
            yield add
        finally:
            commit()

    def remove(self, keys: Iterable[str]) -> None:
        rows = [(key,) for key in keys]
        with self._connection:
            for table in ("summaries", "facts"):
                self._connection.executemany(f"delete from {table} where key = ?", rows)
