"""Finds the calls that failed in a conversation, and what then worked."""

import re
from collections.abc import Iterator, Sequence

from stillroom.memory.commands import alike, command_names
from stillroom.memory.model import FAILED, FIXED, Candidate
from stillroom.memory.transcripts.model import Call
from stillroom.source.secrets import mask
from stillroom.store.snapshots import fingerprint

_FOLLOWED = 40
"""How many later calls are searched for a success."""
_NAMED = 4
_LONGEST = 200
_UNFIXED_TTL_DAYS = 30
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_COMPLAINT = re.compile(
    r"error|exception|fail|fatal|panic|denied|not found|no such|cannot|refused|timed out", re.IGNORECASE
)
_TALLY = re.compile(
    r"^(?:exit code|[=_-]{3,}|\d+ (?:failed|error)|found \d+|traceback|make.*\*\*\*|FAIL$)", re.IGNORECASE
)


def find_failures(calls: Sequence[Call]) -> Iterator[tuple[Call, Candidate]]:
    """Each failed command or tool with the memory that it deserves. The calls' files are relative to the repository."""
    for index, call in enumerate(calls):
        if not call.failed or not (names := command_names(call.command) or call.skills):
            continue
        subject, error = _subject(call), _error_line(call.output)
        # Failures that differ only in a count, a line number or an address are one failure.
        source = f"error:{fingerprint(names, re.sub(r'0x[0-9a-f]+|[0-9]+', '', error))}"
        text, later = f"`{subject}` failed: {error}", calls[index + 1 : index + 1 + _FOLLOWED]
        success = next(
            (at for at, other in enumerate(later) if other.failed is False and alike(subject, _subject(other))), None
        )
        if success is None:
            yield (
                call,
                Candidate(text, "fact", 2, source, (), subject, _UNFIXED_TTL_DAYS, said_at=call.at, phase=FAILED),
            )
            continue
        steps, worked = [step for step in later[:success] if not step.failed], later[success]
        edited = tuple(dict.fromkeys(file for step in steps if step.edits for file in step.files))
        text = f"{text.rstrip('.')}. {_fix(subject, steps, edited, worked)}"
        yield call, Candidate(text, "fact", 4, source, (), subject, said_at=worked.at, phase=FIXED, files=edited)


def _fix(subject: str, steps: Sequence[Call], edited: Sequence[str], worked: Call) -> str:
    ran = list(dict.fromkeys(f"`{_subject(step)}`" for step in steps if command_names(step.command)))
    done = [
        f"{verb} {', '.join(things[-_NAMED:])}" for verb, things in (("editing", edited), ("running", ran)) if things
    ]
    same = _subject(worked) == subject
    ending = f" after {' and '.join(done)}" if done else " on a second try" if same else " instead"
    return f"{'It' if same else f'`{_subject(worked)}`'} worked{ending}."


def _subject(call: Call) -> str:
    return _one_line(mask(call.command or call.tool or call.skill)).replace("`", "'")


def _error_line(output: str) -> str:
    """The line that says most about a failure. Secrets go first, since one may span lines."""
    lines = [
        line for line in map(str.strip, mask(_COLOUR.sub("", output)).splitlines()) if line and not _TALLY.match(line)
    ]
    complaints = [line for line in lines if _COMPLAINT.search(line)]
    # A traceback ends with its cause; other programs start with it.
    return _one_line(
        complaints[-1 if "Traceback" in output else 0] if complaints else lines[-1] if lines else "no output"
    )


def _one_line(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _LONGEST else f"{line[: _LONGEST - 1]}…"
