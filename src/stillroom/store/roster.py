"""The roster: every repository that was added or bootstrapped. It is in the database, so all workers share it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import msgspec

from stillroom.store.database import open_database
from stillroom.store.superseding import SupersededError, liveness
from stillroom.store.tables.repositories import repositories

State = Literal["new", "running", "completed", "completed_with_errors", "failed", "interrupted"]


class Entry(msgspec.Struct):
    key: str
    source: str
    analyst: str = "miner"
    state: State = "new"
    problem: str = ""
    token: str = ""
    stamp: str = ""
    changed_at: float = 0.0


class Roster:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._database = open_database(home)

    def entries(self) -> dict[str, Entry]:
        with self._database.reading() as connection:
            rows = connection.execute(repositories.select()).mappings()
            entries = sorted((Entry(**row) for row in rows), key=lambda entry: entry.key)
        for entry in entries:
            if entry.state == "running" and liveness(self._home, entry.token) == "killed":
                entry.state = "interrupted"
        return {entry.key: entry for entry in entries}

    def add(self, key: str, source: str, analyst: str | None = None) -> None:
        """A repository that is there already keeps its history, and its analyst unless one is named."""
        values = {"source": source} | ({"analyst": analyst} if analyst else {})
        with self._database.writing() as connection:
            if not connection.execute(repositories.update().filter_by(key=key).values(values)).rowcount:
                entry = Entry(key, source, changed_at=time.time())
                connection.execute(repositories.insert().values(msgspec.structs.asdict(entry) | values))

    def remove(self, key: str) -> None:
        with self._database.writing() as connection:
            connection.execute(repositories.delete().filter_by(key=key))

    def begin(self, key: str, token: str) -> None:
        with self._database.writing() as connection:
            change = {"token": token, "state": "running", "problem": "", "stamp": "", "changed_at": time.time()}
            connection.execute(repositories.update().filter_by(key=key).values(change))

    def update(self, key: str, token: str, **change: str) -> None:
        """Only the current bootstrap has a say."""
        with self._database.writing() as connection:
            current = repositories.update().filter_by(key=key, token=token)
            connection.execute(current.values(changed_at=time.time(), **change))

    def interrupt(self, token: str) -> None:
        with self._database.writing() as connection:
            connection.execute(
                repositories.update().filter_by(token=token, state="running").values(state="interrupted")
            )

    @contextmanager
    def while_current(self, key: str, token: str) -> Iterator[None]:
        """No newer bootstrap can begin inside this block, on any machine."""
        with self._database.writing() as connection:
            if connection.execute(repositories.select().filter_by(key=key, token=token)).first() is None:
                raise SupersededError
            yield
