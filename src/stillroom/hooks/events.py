"""What each event adds to the agent's context, or sets going."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from stillroom.analysts.answers import finding_line, one_line, recalled_line, still_there
from stillroom.hooks.entry import tokens_in
from stillroom.hooks.payload import Payload
from stillroom.hooks.session import Session
from stillroom.hooks.trees import project_at, project_of
from stillroom.memory.model import AGENTS_NOTE

if TYPE_CHECKING:
    from stillroom.guard.model import Finding, Verdict
    from stillroom.project import Project

RECALL_TOKENS = 500
ADVICE_TOKENS = 300
FINDING_TOKENS = 800
STALE_SECONDS = 86_400
MAX_PROMPT = 8_000
_ROOM_FOR_THE_REST = 15


def on_start(payload: Payload, session: Session) -> str:
    from stillroom.hooks.background import detach

    session.begin(again=payload.text("source") == "resume")
    workspace = project_at(payload.folder).workspace
    snapshots = workspace.snapshots
    age = time.time() - snapshots.pointer("knowledge").published_at
    if (age > STALE_SECONDS or not snapshots.current("knowledge")) and workspace.root != Path.home():
        detach(workspace, "refresh")
    return ""


def on_prompt(payload: Payload, session: Session) -> str:
    from stillroom.hooks.usage import spool_calls
    from stillroom.memory.replies import asks_to_deliver, is_reply
    from stillroom.source.secrets import mask

    session.begin()
    spool_calls(session)
    project, task = project_at(payload.folder), mask(payload.text("prompt"))[:MAX_PROMPT]
    if is_reply(task):
        return ""
    session.task = task
    planes = ["soul"] if asks_to_deliver(task) else []
    found = still_there(project.recall(task, planes=planes, budget=RECALL_TOKENS, build=False), project.workspace.root)
    lines = [(f"{item.plane}:{item.id}", recalled_line(item)) for item in found if AGENTS_NOTE not in item.summary]
    return _news(session, payload, "stillroom recalls these as likely to matter to this task:", lines, RECALL_TOKENS)


def before_command(payload: Payload, session: Session) -> str:
    lines = [(advice.memory, one_line(advice.text)) for advice in project_at(payload.folder).precheck(payload.command)]
    return _news(session, payload, "stillroom remembers a command like this failing here:", lines, ADVICE_TOKENS)


def after_edit(payload: Payload, session: Session) -> str:
    from stillroom.syntax.languages import language_name

    file = payload.file
    if not file or not language_name(file.name) or not file.is_file():
        return ""
    project = project_of(file := file.resolve(), project_at(payload.folder))
    if project is None:
        return ""
    session.worked_in(project.workspace.root)
    findings = _violations(project.guard([file]))
    heading = "stillroom's guard finds that this file now departs from the repository's conventions:"
    lines = list(_finding_lines("edit", project, findings))
    if text := _news(session, payload, heading, lines, FINDING_TOKENS, "; `stillroom guard` lists them"):
        _record_catches(project, [f for f, (_, line) in zip(findings, lines, strict=True) if line in text])
    return text


def on_stop(payload: Payload, session: Session) -> str:
    """The whole change is checked, since edits made through the shell pass no other hook."""
    from stillroom.hooks.usage import spool_calls

    spool_calls(session)
    if payload.continues_a_stop or payload.text("status") in ("aborted", "error"):
        return ""
    here = project_at(payload.folder)
    others = [project_at(root) for root in session.trees() if root != here.workspace.root and root.is_dir()]
    lines = chain.from_iterable(
        _finding_lines(
            "stop", project, _unfixed(project, session), "" if project is here else f"{project.workspace.root}/"
        )
        for project in (here, *others)
    )
    heading = "stillroom's guard finds these departures from the repository's conventions still in the changed files:"
    return _news(session, payload, heading, lines, FINDING_TOKENS, "; `stillroom guard` lists them")


def on_end(payload: Payload, session: Session) -> str:
    from stillroom.hooks.background import detach

    # Cursor's transcripts have a format of their own.
    transcript = "" if payload.from_cursor else str(payload.folder / Path(payload.text("transcript_path")).expanduser())
    detach(project_at(payload.folder).workspace, "archive", session.folder.name, transcript)
    return ""


HANDLERS = {
    "SessionStart": on_start,
    "UserPromptSubmit": on_prompt,
    "PreToolUse": before_command,
    "PostToolUse": after_edit,
    "Stop": on_stop,
    "SessionEnd": on_end,
}


def _violations(verdict: Verdict) -> list[Finding]:
    return [finding for finding in verdict.findings if finding.state == "violation"]


def _unfixed(project: Project, session: Session) -> list[Finding]:
    """A file that was last written before the conversation began is the user's own work in progress."""
    return _violations(project.guard_written_since(session.began_at) if session.began_at else project.guard())


def _finding_lines(when: str, project: Project, findings: list[Finding], folder: str = "") -> Iterator[tuple[str, str]]:
    """A finding stays the same one when its line moves."""
    seen = Counter[str]()
    for finding in findings:
        key = f"{when} {project.workspace.root} {finding.mark}"
        seen[key] += 1
        yield f"{key} {seen[key]}", finding_line(finding, folder)


def _record_catches(project: Project, findings: list[Finding]) -> None:
    """Rules that the guard keeps catching gain weight in recall."""
    from stillroom.resonance import spool
    from stillroom.store.usage import UsageEvent, node

    for rule, file in {(finding.rule, finding.file) for finding in findings if finding.source != "builtin"}:
        spool.append(
            project.workspace, UsageEvent(time.time(), (node("soul", rule), node("file", file)), agent="guard")
        )


def _news(
    session: Session, payload: Payload, heading: str, lines: Iterable[tuple[str, str]], tokens: int, rest: str = ""
) -> str:
    """The lines whose keys this agent has not been told, as many as fit. With `rest`, the others are counted."""
    text, left_out = heading, 0
    for key, line in lines:
        fits = tokens_in(f"{text}\n- {line}") <= tokens - _ROOM_FOR_THE_REST * bool(rest)
        if (fits or rest) and session.is_news(payload.agent, key):
            text, left_out = (f"{text}\n- {line}", left_out) if fits else (text, left_out + 1)
    return "" if text == heading else text + (f"\nand {left_out:,} more{rest}" if left_out else "")
