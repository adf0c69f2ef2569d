"""Moves a conversation's tool calls into the spool, where recall sees them and a rebuild stores them."""

from contextlib import suppress
from pathlib import Path

import msgspec

from stillroom.errors import UsageError
from stillroom.hooks.session import Session
from stillroom.hooks.trees import project_at, project_of
from stillroom.resonance import spool
from stillroom.source.secrets import mask
from stillroom.store.usage import UsageEvent, node


class Call(msgspec.Struct):
    at: float
    folder: str
    file: str
    skills: list[str]
    conversation: str
    agent: str
    key: str


def spool_calls(session: Session) -> None:
    """They belong to the task that the session holds, so this comes before a new prompt replaces it."""
    task = session.task
    for path in session.calls():
        # Another hook took it, a power cut left it empty, or its folder is gone.
        with suppress(FileNotFoundError, msgspec.DecodeError, UsageError):
            _spool(msgspec.json.decode(path.read_bytes(), type=Call), task)
        path.unlink(missing_ok=True)


def _spool(call: Call, task: str) -> None:
    project, used = project_at(Path(call.folder)), [node("skill", mask(name)) for name in call.skills]
    file = Path(call.file).resolve()
    if call.file and file.name == "SKILL.md":
        used.append(node("skill", mask(file.parent.name)))
    if call.file and (holder := project_of(file, project)):
        project = holder
        used.append(node("file", mask(file.relative_to(project.workspace.root).as_posix())))
    if used:
        spool.append(project.workspace, UsageEvent(call.at, tuple(used), task, call.conversation, call.agent, call.key))
