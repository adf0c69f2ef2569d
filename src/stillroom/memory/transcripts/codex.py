"""Codex CLI's rollout files."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from stillroom.memory.transcripts.lines import timed_records
from stillroom.memory.transcripts.model import (
    Call,
    Conversation,
    Format,
    Record,
    Warn,
    command_of,
    patched_files,
    record,
    string,
    text_of,
    texts,
)
from stillroom.store.snapshots import fingerprint

_SHELLS = ("exec_command", "shell", "shell_command", "local_shell")
_SKILL = re.compile(r"\s*<skill>\s*<name>([^<]+)</name>")
_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)", re.MULTILINE)
_IDE_REQUEST = "## My request for Codex:"


def read(path: Path, warn: Warn) -> Iterator[Conversation]:
    conversation: Conversation | None = None
    for at, line in timed_records(path, warn):
        payload, kind = record(line.get("payload")), line.get("type")
        # A fork repeats its parent's header after its own.
        if conversation is None and kind == "session_meta":
            name, spawned = string(payload.get("id")) or path.name, "subagent" in record(payload.get("source"))
            conversation = Conversation(name, string(payload.get("cwd")), name if spawned else "")
        elif kind == "response_item":
            _take_item(conversation := conversation or Conversation(path.name.partition(".")[0]), at, payload)
        elif conversation and kind == "event_msg" and payload.get("type") == "item_completed":
            _take_event(conversation, at, record(payload.get("item")))
    if conversation:
        yield conversation


def _take_item(conversation: Conversation, at: int, item: Record) -> None:
    kind, key = string(item.get("type")), string(item.get("call_id"))
    if kind == "message" and item.get("role") in ("user", "assistant"):
        parts = texts(item.get("content"))
        key = fingerprint(conversation.id, at, item["role"], parts)
        for skill in filter(None, map(_SKILL.match, parts)):
            conversation.call(Call(f"{key}/{skill[1]}", at, skill=skill[1].strip()))
        spoken = (part.rpartition(_IDE_REQUEST)[2] for part in parts if not part.lstrip().startswith("# AGENTS.md"))
        conversation.say(key, at, item["role"], "\n".join(spoken))
    elif kind in ("function_call", "custom_tool_call", "local_shell_call"):
        name, given = string(item.get("name")) or "local_shell", record(item.get("arguments") or item.get("action"))
        command = command_of(given.get("cmd") or given.get("command")) if name in _SHELLS else ""
        files = patched_files(string(item.get("input") or given.get("input")) or command.replace("'", "\n"))
        call = Call(
            key, at, "" if files else command, files=files, edits=bool(files), folder=string(given.get("workdir"))
        )
        call.tool = name if name.startswith("mcp__") else ""
        conversation.call(call)
    elif kind.endswith("_call_output"):
        _take_output(conversation, key, item.get("output"))


def _take_output(conversation: Conversation, key: str, output: Any) -> None:
    text = text_of(output)
    structured = record(text) or record(output)
    header, marker, body = text.partition("Output:\n")
    if "metadata" in structured:
        failed = record(structured["metadata"]).get("exit_code") not in (0, None)
        conversation.answer(key, failed, string(structured.get("output")))
    elif exited := _EXIT.search(header):
        conversation.answer(key, exited[1] != "0", body if marker else text)
    elif "Process running" not in header:
        conversation.answer(key, False, "")


def _take_event(conversation: Conversation, at: int, item: Record) -> None:
    """An item's id is its call's, so one that repeats a response item adds only its result."""
    key = string(item.get("id")) or fingerprint(conversation.id, at, item)
    if item.get("type") == "CommandExecution":
        conversation.call(Call(key, at, command_of(item.get("command"))))
        if item.get("exit_code") is not None:
            conversation.answer(key, item["exit_code"] != 0, string(item.get("aggregated_output")))
    elif item.get("type") == "FileChange":
        conversation.call(Call(key, at, files=list(record(item.get("changes"))), edits=True))
        conversation.answer(key, item.get("status") in ("failed", "declined"), "")


FORMAT = Format("codex", "CODEX_HOME", "~/.codex", ("**/*rollout*.jsonl", "**/*rollout*.jsonl.zst"), read)
