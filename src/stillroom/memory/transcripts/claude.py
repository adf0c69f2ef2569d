"""Claude Code's transcripts."""

import re
from collections.abc import Iterator
from pathlib import Path

from stillroom.memory.transcripts.lines import timed_records
from stillroom.memory.transcripts.model import (
    Call,
    Conversation,
    Format,
    Record,
    Warn,
    record,
    records,
    string,
    text_of,
)
from stillroom.store.snapshots import fingerprint

_NOT_SPEECH = ("isMeta", "isCompactSummary", "isApiErrorMessage", "isVisibleInTranscriptOnly")
_EDITING = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_COMMAND = re.compile(r"<command-name>/?([^<\s]+)</command-name>")
_BUILT_IN = frozenset(
    ("clear", "compact", "config", "context", "cost", "exit", "help", "login", "mcp", "model", "resume")
)
_REFUSAL = "The user doesn't want to"


def read(path: Path, warn: Warn) -> Iterator[Conversation]:
    conversations: dict[tuple[str, str], Conversation] = {}
    for at, line in timed_records(path, warn):
        if line.get("type") not in ("user", "assistant") or any(map(line.get, _NOT_SPEECH)):
            continue
        subagent = (string(line.get("agentId")) or path.stem) if line.get("isSidechain") else ""
        session, folder = string(line.get("sessionId")) or path.stem, string(line.get("cwd"))
        conversation = conversations.setdefault((session, subagent), Conversation(session, subagent=subagent))
        conversation.folder = conversation.folder or folder
        content = record(line.get("message")).get("content")
        key = string(line.get("uuid")) or fingerprint(session, at, text_of(content))
        _speak(conversation, key, at, line["type"], text_of(content))
        for block in records(content):
            _take_block(conversation, block, at, folder)
    yield from conversations.values()


def _take_block(conversation: Conversation, block: Record, at: int, folder: str) -> None:
    if block.get("type") == "tool_use":
        key, name = string(block.get("id")), string(block.get("name"))
        conversation.call(tool_call(key, at, name, record(block.get("input")), folder))
    elif block.get("type") == "tool_result":
        output = text_of(block.get("content"))
        if not output.startswith(_REFUSAL):
            conversation.answer(string(block.get("tool_use_id")), block.get("is_error") is True, output)


def _speak(conversation: Conversation, key: str, at: int, role: str, text: str) -> None:
    if role == "user" and (command := _COMMAND.search(text)):
        if command[1] not in _BUILT_IN:
            conversation.say(key, at, role, text.partition("<command-args>")[2].partition("</command-args>")[0])
            conversation.call(Call(key, at, skill=command[1]))
    elif not text.startswith("[Request interrupted by user"):
        conversation.say(key, at, role, text)


def tool_call(key: str, at: int, name: str, given: Record, folder: str) -> Call:
    """A tool use, as a transcript or a hook tells of it."""
    call = Call(key, at, folder=folder, edits=name in _EDITING)
    if call.edits or name == "Read":
        call.files = [string(given.get("file_path") or given.get("notebook_path"))]
    elif name in ("Bash", "PowerShell"):
        call.command = string(given.get("command"))
    elif name == "Skill":
        call.skill = string(given.get("skill")).lstrip("/")
    elif name.startswith("mcp__"):
        call.tool = name
    return call


FORMAT = Format("claude", "CLAUDE_CONFIG_DIR", "~/.claude", ("**/*.jsonl",), read, "projects")
