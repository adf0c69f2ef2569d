"""What every reader makes of a transcript. The formats drift, so a reader passes over what it does not know."""

import json
import os
import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from stillroom.memory.times import parse_time

Record = dict[str, Any]
Warn = Callable[[str], object]
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(.+?) *$", re.MULTILINE)
_SKILL_FILE = re.compile(r"([\w.-]{1,100})[/\\]SKILL\.md\b")
_INJECTED = re.compile(r"<([a-z]+(?:[-_][a-z]+)+|skill|subagents|plugins)(?: [^<>]*)?>")


@dataclass
class Speech:
    key: str
    """The same wherever the message appears: a resumed session repeats its parent's."""
    at: int
    role: str
    text: str


@dataclass
class Call:
    key: str
    at: int
    command: str = ""
    tool: str = ""
    """A tool of its own right, such as an MCP server's; not one that reads, edits or runs."""
    skill: str = ""
    files: list[str] = field(default_factory=list)
    edits: bool = False
    folder: str = ""
    """Where its relative paths start, if not in the conversation's folder."""
    failed: bool | None = None
    """None while there is no result."""
    output: str = ""

    @property
    def skills(self) -> list[str]:
        read = [] if self.edits else _SKILL_FILE.findall(" ".join([self.command, *self.files]))
        return [*filter(None, (self.skill, self.tool)), *read]


@dataclass
class Conversation:
    id: str
    folder: str = ""
    subagent: str = ""
    turns: list[Speech | Call] = field(default_factory=list)
    _calls: dict[str, Call] = field(default_factory=dict)

    def say(self, key: str, at: int, role: str, text: str) -> None:
        if text := (_typed(text) if role == "user" else text).strip():
            # A subagent's prompt is another agent's words, and must not pass for the user's standing orders.
            self.turns.append(Speech(key, at, "system" if self.subagent and role == "user" else role, text))

    def call(self, call: Call) -> None:
        if self._calls.setdefault(call.key, call) is call:
            self.turns.append(call)

    def answer(self, key: str, failed: bool, output: str) -> None:
        if call := self._calls.get(key):
            call.failed, call.output = failed, output if failed else ""


@dataclass(frozen=True)
class Format:
    name: str
    variable: str
    default_folder: str
    patterns: tuple[str, ...]
    read: Callable[[Path, Warn], Iterator[Conversation]]
    subfolder: str = ""

    def home(self) -> Path:
        return Path(os.environ.get(self.variable) or self.default_folder).expanduser() / self.subfolder

    def files(self, path: Path) -> list[Path]:
        found = {file for pattern in self.patterns for file in path.glob(pattern) if file.is_file()}
        return [path] if path.is_file() else sorted(found)


def _typed(text: str) -> str:
    """A user's message without the tagged blocks that the agent's own program put at its start or on its own lines."""
    kept, position, unclosed = [], 0, set()
    for opening in _INJECTED.finditer(text):
        closing, start = f"</{opening[1]}>", opening.start()
        if start >= position and closing not in unclosed and (start == position or text[start - 1].isspace()):
            if (end := text.find(closing, start)) < 0:
                unclosed.add(closing)
                continue
            kept.append(text[position:start])
            position = end + len(closing)
    return "".join([*kept, text[position:]])


def string(value: Any) -> str:
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def record(value: Any) -> Record:
    """An object, whether it is given as one or as JSON text; empty for anything else."""
    parsed = decoded(value)
    return parsed if isinstance(parsed, dict) else {}


def records(value: Any) -> list[Record]:
    return [part for part in value if isinstance(part, dict)] if isinstance(value, list) else []


def decoded(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return None


def texts(content: Any) -> list[str]:
    """The text of content that is a string or a list of parts."""
    return [string(content)] if isinstance(content, str) else [string(part.get("text")) for part in records(content)]


def text_of(content: Any) -> str:
    return "\n".join(filter(None, texts(content)))


def time_of(value: Any) -> int | None:
    try:
        return parse_time(string(value))
    except ValueError:
        return None


def command_of(value: Any) -> str:
    """A command line, from a string or an argv such as `bash -lc "..."`."""
    if not isinstance(value, list):
        return string(value)
    argv = [string(word) for word in value]
    return argv[2] if len(argv) == 3 and argv[1].lower() in ("-c", "-lc", "-command") else shlex.join(argv)


def patched_files(patch: str) -> list[str]:
    return _PATCHED.findall(patch)
