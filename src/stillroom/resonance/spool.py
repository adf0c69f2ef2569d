"""Usage on its way to the database. A file for each event needs no lock, and none is lost while a rebuild drains it."""

import os
import time
from collections.abc import Sequence
from pathlib import Path

import msgspec

from stillroom.source.workspace import Workspace
from stillroom.store.home import write_atomically
from stillroom.store.usage import UsageEvent

TAIL = 200


def append(workspace: Workspace, event: UsageEvent) -> None:
    name = f"{time.time_ns():020}-{os.urandom(4).hex()}.json"
    write_atomically(_folder(workspace) / name, msgspec.json.encode(event))


def waiting(workspace: Workspace) -> list[Path]:
    """Oldest first."""
    return sorted(_folder(workspace).glob("[0-9]*.json"))


def read(paths: Sequence[Path]) -> list[UsageEvent]:
    events = []
    for path in paths:
        try:
            events.append(msgspec.json.decode(path.read_bytes(), type=UsageEvent))
        except (FileNotFoundError, msgspec.DecodeError):
            continue  # Drained meanwhile, or left empty by a power cut.
    return events


def tail(workspace: Workspace) -> list[UsageEvent]:
    return read(waiting(workspace)[-TAIL:])


def _folder(workspace: Workspace) -> Path:
    return workspace.home / "spool" / workspace.identity.repository / "usage"
