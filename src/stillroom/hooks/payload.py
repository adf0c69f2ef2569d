"""A hook's input, from Claude Code or from Cursor, in one shape."""

import json
import re
from pathlib import Path
from typing import Any

MAX_BYTES = 64 << 20
EDITING = ("Edit", "MultiEdit", "Write", "NotebookEdit")
SHELLS = ("Bash", "PowerShell")
EVENTS = {
    "SessionStart": "",
    "UserPromptSubmit": "",
    "PreToolUse": "|".join(SHELLS),
    "PostToolUse": "|".join([*EDITING, *SHELLS, "Read", "Skill", "mcp__.*"]),
    "PostToolUseFailure": "|".join(SHELLS),
    "PreCompact": "",
    "Stop": "",
    "SessionEnd": "",
}
"""Each with the tools that it is wanted for."""
_SPELLINGS = {event.lower(): event for event in EVENTS} | {"beforesubmitprompt": "UserPromptSubmit"}
_CURSOR_TOOLS = {"Shell": "Bash", "StrReplace": "Edit"}


class HookError(Exception):
    pass


def event_named(name: str) -> str:
    """Empty if there is none."""
    return _SPELLINGS.get(name.lower().replace("-", "").replace("_", ""), "")


class Payload:
    def __init__(self, data: bytes, folder: Path) -> None:
        if len(data) > MAX_BYTES:
            raise HookError(f"its input is over {MAX_BYTES:,} bytes")
        try:
            self._fields = json.loads(data.decode("utf-8-sig", errors="replace"))
        except (ValueError, RecursionError):
            self._fields = None
        if not isinstance(self._fields, dict):
            raise HookError("its input is not a JSON object")
        self.from_cursor = "cursor_version" in self._fields or "workspace_roots" in self._fields
        roots = self._fields.get("workspace_roots")
        # On Windows, Cursor writes a root as /c:/code.
        root = re.sub(r"^/(?=[A-Za-z]:)", "", _text(roots[0])) if isinstance(roots, list) and roots else ""
        self.folder = folder / root / self.text("cwd")
        self.session = self.text("conversation_id") or self.text("session_id")
        self.agent = self.text("agent_id")
        self.tool = _CURSOR_TOOLS.get(self.text("tool_name"), self.text("tool_name"))
        self.continues_a_stop = bool(self._fields.get("stop_hook_active") or self._fields.get("loop_count"))

    def text(self, name: str) -> str:
        return _text(self._fields.get(name))

    def argument(self, *names: str) -> str:
        """The first of these that the tool was given."""
        given = self._fields.get("tool_input")
        return next(filter(None, (_text(given.get(name)) for name in names)), "") if isinstance(given, dict) else ""

    @property
    def file(self) -> Path | None:
        """What the tool read or edited."""
        named = self.argument("file_path", "notebook_path", "path") if self.tool in (*EDITING, "Read") else ""
        return self.folder / named if named else None

    @property
    def command(self) -> str:
        return self.argument("command") if self.tool in SHELLS else ""

    def reply(self, event: str, text: str) -> str:
        """Adds context and nothing else: a permission decision would skip the user's own prompt."""
        reply: dict[str, Any] = {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}
        if self.from_cursor:
            reply["followup_message" if event == "Stop" else "additional_context"] = text
        return json.dumps(reply)


def _text(value: object) -> str:
    return value.replace("\0", " ").encode(errors="replace").decode() if isinstance(value, str) else ""
