"""Writes one conversation into a namespace's messages, memories and usage, with its secrets masked."""

import os
from collections import Counter
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import sqlalchemy as sa

from stillroom.memory.commands import command_names
from stillroom.memory.consolidation import Consolidator
from stillroom.memory.messages import message_id, store_messages
from stillroom.memory.model import FAILED, Message
from stillroom.memory.replies import is_reply
from stillroom.memory.times import SECOND
from stillroom.memory.transcripts.failures import find_failures
from stillroom.memory.transcripts.model import Call, Conversation, Speech
from stillroom.source.secrets import mask
from stillroom.store.tables.memory import forgotten_messages
from stillroom.store.usage import UsageEvent, node, record_usage


def store_conversation(
    connection: sa.Connection, namespace: str, root: Path | None, conversation: Conversation
) -> Counter[str]:
    """Returns how many messages, uses and errors were new. `root` is where the repository was at the time."""
    forgotten = set(
        connection.scalars(sa.select(forgotten_messages.c.id).where(forgotten_messages.c.namespace == namespace))
    )
    said, calls, tasks, task = [], [], {}, ""
    for turn in conversation.turns:
        if not isinstance(turn, Speech):
            calls.append(replace(turn, files=_relative_files(turn, conversation.folder, root)))
            tasks[turn.key] = task
        elif (identity := message_id(namespace, turn.key)) not in forgotten:
            said.append(Message(identity, turn.role, mask(turn.text), turn.at))
            task = task if turn.role == "assistant" or is_reply(said[-1].text) else said[-1].text
        elif turn.role != "assistant":
            task = ""

    def event(call: Call, key: str, used: list[str]) -> UsageEvent:
        return UsageEvent(call.at / SECOND, tuple(used), tasks[call.key], conversation.id, conversation.subagent, key)

    session = "/".join(dict.fromkeys(filter(None, (conversation.id, conversation.subagent))))[:400]
    counts = Counter(messages=store_messages(connection, namespace, session, said))
    # Skills are read off the calls as they were made, since a skill's file is often outside the repository.
    skills = {turn.key: turn.skills for turn in conversation.turns if isinstance(turn, Call)}
    uses = [event(call, call.key, _nodes(call, skills[call.key])) for call in calls]
    counts["uses"] = record_usage(connection, namespace, uses)
    consolidator, errors = Consolidator(connection, namespace, "conversation", compare=False), []
    for call, candidate in find_failures(calls):
        # A failure that comes again, and is left unmended, must not take the place of its known fix.
        known = consolidator.memory_of(candidate.source) if candidate.phase == FAILED else None
        if memory_id := consolidator.take(candidate).memory_id if known is None else known:
            errors.append(event(call, f"{call.key}/{memory_id}", [node("memory", memory_id)]))
    counts["errors"] = record_usage(connection, namespace, errors)
    return counts


def _nodes(call: Call, skills: list[str]) -> list[str]:
    names = [*command_names(mask(call.command)), *map(mask, skills)]
    return [*(node("skill", name) for name in names), *(node("file", file) for file in call.files if not call.failed)]


def _relative_files(call: Call, folder: str, root: Path | None) -> list[str]:
    """Those of a call's files that are inside the repository, from its root."""
    if root is None:
        return []
    paths = (real_path(folder, call.folder, file) for file in call.files if file)
    return [mask(path.relative_to(root).as_posix()) for path in paths if root in path.parents]


def real_path(folder: str, *within: str) -> Path:
    """A path that a transcript names. One from Windows that is read elsewhere, as under WSL, keeps its parts."""
    is_foreign = PureWindowsPath(folder).is_absolute() and not Path(folder).is_absolute()
    path = f"/{PureWindowsPath(folder, *within).as_posix()}" if is_foreign else str(Path(folder, *within))
    return Path(os.path.realpath(path.replace("\0", "")))
