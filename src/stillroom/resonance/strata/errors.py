"""Error resonance. A hook asks before every command, so the advice is one small file and needs no database."""

from pathlib import Path

import msgspec

from stillroom.memory.commands import alike, command_names, likeness
from stillroom.memory.model import FIXED
from stillroom.source.workspace import Workspace
from stillroom.store.home import write_atomically

MOST_ADVICE = 2


class Advice(msgspec.Struct, frozen=True, gc=False):
    memory: str
    call: str
    text: str


def publish_advice(workspace: Workspace) -> None:
    """Keep each failure that has a known fix under the names of what it ran, the latest first."""
    from stillroom.memory.records import active_memories
    from stillroom.store.database import open_database

    memories = active_memories(open_database(workspace.home), [workspace.identity.repository])
    by_name: dict[str, list[Advice]] = {}
    for memory in sorted(memories, key=lambda memory: -memory.said_at):
        for name in _names(memory.topic) if memory.phase == FIXED else ():
            by_name.setdefault(name, []).append(Advice(memory.id, memory.topic, memory.text))
    write_atomically(_path(workspace), msgspec.json.encode(by_name))


def precheck(workspace: Workspace, call: str) -> list[Advice]:
    """What went wrong with calls like this command line or tool, and what then worked. It only ever advises."""
    try:
        by_name = msgspec.json.decode(_path(workspace).read_bytes(), type=dict[str, list[Advice]])
    except (FileNotFoundError, msgspec.DecodeError):
        return []
    known = dict.fromkeys(
        advice for name in _names(call) for advice in by_name.get(name, ()) if alike(call, advice.call)
    )
    return sorted(known, key=lambda advice: -likeness(call, advice.call))[:MOST_ADVICE]


def _names(call: str) -> list[str]:
    return command_names(call) or [call]


def _path(workspace: Workspace) -> Path:
    return workspace.folder / "advice.json"
