"""`stillroom hook EVENT`. Whatever happens, it exits 0: another code would show an error, or erase the prompt."""

import os
import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path

from stillroom.errors import StillroomError
from stillroom.hooks.payload import EDITING, EVENTS, MAX_BYTES, HookError, Payload, event_named
from stillroom.hooks.session import Session
from stillroom.store.home import home_folder
from stillroom.store.hook_health import hooks_are_off, note_failure, note_success

BYTES_A_TOKEN = 4
MAX_ERROR = 300


def run_hook(name: str, folder: Path = Path()) -> None:
    event, home = event_named(name), None
    try:
        data = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(MAX_BYTES + 1)
        if hooks_are_off():
            return
        home = home_folder()
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        payload = Payload(data, folder.absolute())
        event, folder = event or event_named(payload.text("hook_event_name")), payload.folder
        if not event:
            raise HookError(f"the event must be one of {', '.join(EVENTS)}")
        with redirect_stdout(sys.stderr):
            text = _answer(event, payload, Session.named(home, payload.session))
        if text:
            os.write(1, f"{payload.reply(event, text)}\n".encode())  # A buffer would fail at exit if nobody reads.
        note_success(home, folder, event, tokens_in(text))
    except BaseException as error:
        report(home, folder, event or "unknown", error)


def tokens_in(text: str) -> int:
    return -(-len(text.encode()) // BYTES_A_TOKEN)


def report(home: Path | None, folder: Path, hook: str, error: BaseException) -> None:
    with suppress(Exception):
        from stillroom.source.secrets import mask

        kind = "" if isinstance(error, StillroomError | HookError) else f"{type(error).__name__}: "
        said = mask(kind + str(error).strip().partition("\n")[0])[:MAX_ERROR]
        print(f"stillroom: the {hook} hook failed: {said}", file=sys.stderr)
        if home:
            note_failure(home, folder, hook, said)


def _answer(event: str, payload: Payload, session: Session) -> str:
    if event in ("PostToolUse", "PostToolUseFailure"):
        _record(payload, session)
        if event != "PostToolUse" or payload.tool not in EDITING:
            return ""
    if event == "PreCompact" or (event == "SessionStart" and payload.text("source") in ("compact", "clear")):
        session.forget_what_was_told(payload.agent)
    if event == "PreCompact" or (event == "PreToolUse" and not payload.command):
        return ""
    from stillroom.hooks.events import HANDLERS

    return HANDLERS[event](payload, session)


def _record(payload: Payload, session: Session) -> None:
    """Of a command only the names of its programs are kept, and of a file only its path."""
    skills = []
    if payload.command:
        from stillroom.memory.commands import command_names

        skills = command_names(payload.command)
    elif payload.tool == "Skill":
        skills = [payload.argument("skill").lstrip("/")]
    elif payload.tool.startswith("mcp__"):
        skills = [payload.tool]
    if payload.file or any(skills):
        session.record(
            folder=str(payload.folder),
            file=str(payload.file or ""),
            skills=skills,
            conversation=payload.session,
            agent=payload.agent,
            key=payload.text("tool_use_id"),
        )
