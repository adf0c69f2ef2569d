"""Finds the calls that failed in a conversation, and what then worked."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from stillroom.memory.commands import alike, command_names, on_one_line
from stillroom.memory.model import FAILED, FIXED, Candidate
from stillroom.memory.transcripts.model import Call
from stillroom.source.secrets import mask
from stillroom.store.snapshots import fingerprint

_FOLLOWED = 40
"""How many later calls are searched for a success."""
_NAMED = 4
_LONGEST = 200
_UNFIXED_IMPORTANCE, _FIXED_IMPORTANCE = 2, 4
_UNFIXED_TTL_DAYS = 30
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_NUMBER = re.compile(r"0x[0-9a-f]+|[0-9]+")
_COMPLAINT = re.compile(
    r"error|exception|fail|fatal|panic|denied|not found|no such|cannot|refused|timed out", re.IGNORECASE
)
_TALLY = re.compile(
    r"^(?:exit code|[=_-]{3,}|\d+ (?:failed|error)|found \d+|traceback|make.*\*\*\*|FAIL$)", re.IGNORECASE
)


def find_failures(calls: Sequence[Call]) -> Iterator[tuple[Call, Candidate]]:
    """Each failed command or tool with the memory that it deserves. The calls' files are relative to the repository."""
    # A failure may come several times before one success, and the first has seen every step.
    fixes: dict[tuple[str, str], Candidate] = {}
    for index, call in enumerate(calls):
        if not call.failed or not (names := command_names(call.command) or call.skills):
            continue
        subject, error = _subject(call), _error_line(call.output)
        # Failures that differ only in a count, a line number or an address are one failure.
        source = f"error:{fingerprint(names, _NUMBER.sub('', error))}"
        failure = Candidate(f"`{subject}` failed: {error}", "fact", _UNFIXED_IMPORTANCE, source, topic=subject)
        later = calls[index + 1 : index + 1 + _FOLLOWED]
        if (success := _success_among(later, subject)) is None:
            yield call, replace(failure, phase=FAILED, said_at=call.at, ttl_days=_UNFIXED_TTL_DAYS)
        else:
            worked = later[success]
            yield call, fixes.setdefault((source, worked.key), _fixed(failure, later[:success], worked))


def _success_among(later: Sequence[Call], subject: str) -> int | None:
    """The first like call that worked. One of the same programs counts before others, which may only have led to it."""
    names, fallback = command_names(subject), None
    for at, call in enumerate(later):
        if call.failed is False and alike(subject, other := _subject(call)):
            if command_names(other) == names:
                return at
            fallback = at if fallback is None else fallback
    return fallback


def _fixed(failure: Candidate, between: Sequence[Call], worked: Call) -> Candidate:
    steps = [step for step in between if not step.failed]
    edited = tuple(dict.fromkeys(file for step in steps if step.edits for file in step.files))
    ran = tuple(dict.fromkeys(f"`{_subject(step)}`" for step in steps if command_names(step.command)))
    done = [f"{verb} {', '.join(what[-_NAMED:])}" for verb, what in (("editing", edited), ("running", ran)) if what]
    if _subject(worked) == failure.topic:
        who, how = "It", "on a second try"
    else:
        who, how = f"`{_subject(worked)}`", "instead"
    if done:
        how = f"after {' and '.join(done)}"
    text = f"{failure.text.rstrip('.')}. {who} worked {how}."
    return replace(failure, text=text, importance=_FIXED_IMPORTANCE, phase=FIXED, said_at=worked.at, files=edited)


def _subject(call: Call) -> str:
    return _short(on_one_line(mask(call.command or call.tool or call.skill))).replace("`", "'")


def _error_line(output: str) -> str:
    """The line that says most about a failure. Secrets go first, since one may span lines."""
    printed = map(str.strip, mask(_COLOUR.sub("", output)).splitlines())
    lines = [line for line in printed if line and not _TALLY.match(line)]
    if complaints := [line for line in lines if _COMPLAINT.search(line)]:
        # A traceback ends with its cause; other programs start with it.
        return _short(complaints[-1 if "Traceback" in output else 0])
    return _short(lines[-1]) if lines else "no output"


def _short(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _LONGEST else f"{line[: _LONGEST - 1]}…"
