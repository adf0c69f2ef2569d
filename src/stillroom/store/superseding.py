"""One bootstrap is current for a working tree: a newer one takes the claim, and the older one's writes are refused."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from stillroom.errors import StillroomError
from stillroom.store.home import write_atomically
from stillroom.store.marks import holding, is_held


class SupersededError(StillroomError):
    def __str__(self) -> str:
        return "a newer bootstrap of this working tree took over; its results are the ones that count"


def new_token() -> str:
    return os.urandom(8).hex()


@dataclass(frozen=True)
class Claim:
    tree_folder: Path
    token: str

    def take(self) -> None:
        write_atomically(self.tree_folder / "claim", self.token.encode())

    def is_current(self) -> bool:
        try:
            return (self.tree_folder / "claim").read_bytes() == self.token.encode()
        except FileNotFoundError:
            return False

    def check(self) -> None:
        if not self.is_current():
            raise SupersededError


@contextmanager
def alive(home: Path, token: str) -> Iterator[None]:
    """Show other processes that this bootstrap is running. If it is killed, the mark stays but is no longer held."""
    mark = home / "running" / token
    mark.parent.mkdir(exist_ok=True)
    try:
        with holding(mark):
            yield
    finally:
        mark.unlink(missing_ok=True)


def liveness(home: Path, token: str) -> Literal["alive", "killed", "unknown"]:
    """Known only of a bootstrap that a command started on this machine, and that has not ended by itself."""
    mark = home / "running" / token
    return "alive" if is_held(mark) else "killed" if mark.is_file() else "unknown"
