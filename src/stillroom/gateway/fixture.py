"""Reads and validates a seed fixture, layer by layer, before anything is sent."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, get_args

from stillroom.errors import UsageError
from stillroom.gateway.contract import MAX_BATCH, MAX_BODY_BYTES, MAX_CONTENT, MAX_NAME
from stillroom.memory.model import Role
from stillroom.memory.times import format_time, now, parse_time
from stillroom.source.text import read_text
from stillroom.source.words import nearest
from stillroom.store.snapshots import fingerprint

AUTO_FILL_STEP = 100
MAX_FIXTURE_BYTES = 1 << 30
_ADDED_BYTES_A_MESSAGE = 120
_SESSION_KEYS = {"sessionKey", "sessionId", "conversations"}
_MESSAGE_KEYS = {"role", "content", "timestamp"}
_UNKNOWN_KEYS_NAMED = 5

Round = list[dict[str, str]]
"""The messages of one `conversation/add`."""


class InvalidFixture(UsageError):
    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


@dataclass(frozen=True)
class Session:
    key: str
    id: str
    rounds: list[Round]


@dataclass(frozen=True)
class Fixture:
    sessions: list[Session]
    timestamps: str
    warnings: list[str]

    @property
    def rounds(self) -> int:
        return sum(len(session.rounds) for session in self.sessions)

    @property
    def messages(self) -> int:
        return sum(len(messages) for session in self.sessions for messages in session.rounds)


def load_fixture(path: Path, session_key: str | None = None, strict: bool = False, auto_fill: bool = True) -> Fixture:
    parsed = _parse(path)
    given = parsed.get("sessions") if isinstance(parsed, dict) else parsed
    if not isinstance(given, list):
        raise InvalidFixture('[top_level] expected {"sessions": [...]} or a list of sessions')
    for session in given:
        if session_key and isinstance(session, dict) and session.get("sessionKey") in (None, ""):
            session["sessionKey"] = session_key
    problems = [problem for index, session in enumerate(given) for problem in _check_session(session, index, strict)]
    if problems or not given:
        raise InvalidFixture(*problems or ["[session] there are no sessions"])
    timed = _check_consistency(given)
    clock = None if timed or not auto_fill else count(now(), AUTO_FILL_STEP)
    sessions, warnings, seen = [], [], Counter[str]()
    if in_seconds := next((m["timestamp"] for _, m in _messages(given) if _is_in_seconds(m.get("timestamp"))), None):
        warnings.append(f"[message] timestamp {in_seconds} is read as milliseconds, in 1970; multiply seconds by 1000")
    warnings += _unknown_keys("session", given, _SESSION_KEYS)
    warnings += _unknown_keys("message", (message for _, message in _messages(given)), _MESSAGE_KEYS)
    for index, session in enumerate(given):
        if not session["conversations"]:
            warnings.append(f"[session] session {index}: it has no rounds, and is skipped")
            continue
        name = session.get("sessionId") or session["sessionKey"]
        # Counted among its namesakes only, so that adding another session to the file changes no id.
        seen[name] += 1
        rounds = [
            [_outgoing(message, (seen[name], number, place), clock) for place, message in enumerate(messages)]
            for number, messages in enumerate(session["conversations"])
        ]
        sessions.append(Session(session["sessionKey"], name, rounds))
    return Fixture(sessions, "kept" if timed else "filled in" if auto_fill else "the time of sending", warnings)


def _unknown_keys(layer: str, objects: Iterable[dict[str, Any]], known: set[str]) -> list[str]:
    unknown = sorted({key for each in objects for key in each} - known)[:_UNKNOWN_KEYS_NAMED]
    return [
        f"[{layer}] {key[:40]!r} is unknown, and is ignored; did you mean {nearest(key, known)}?" for key in unknown
    ]


def _parse(path: Path) -> Any:
    try:
        if path.stat().st_size > MAX_FIXTURE_BYTES:
            raise InvalidFixture(f"[file] {path} is larger than 1 GiB; split it")
        text = read_text(path).strip()
        if not text:
            raise InvalidFixture(f"[file] {path} is blank")
        return json.loads(text)
    except OSError as error:
        raise InvalidFixture(f"[file] cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise InvalidFixture(f"[file] {path} is not JSON: {error}") from error


def _check_session(session: Any, index: int, strict: bool) -> Iterator[str]:
    where = f"session {index}"
    if not isinstance(session, dict):
        yield f"[session] {where}: expected an object"
        return
    if problem := _text_problem(session.get("sessionKey"), MAX_NAME):
        yield f"[session] {where}: sessionKey {problem}; --session-key fills in a missing one"
    if session.get("sessionId") not in (None, "") and (problem := _text_problem(session["sessionId"], MAX_NAME)):
        yield f"[session] {where}: sessionId {problem}"
    if not isinstance(rounds := session.get("conversations"), list):
        yield f"[session] {where}: conversations must be a list of rounds"
        return
    for number, messages in enumerate(rounds):
        yield from _check_round(messages, f"{where}, round {number}", strict)


def _check_round(messages: Any, where: str, strict: bool) -> Iterator[str]:
    if not isinstance(messages, list) or not messages:
        yield f"[round] {where}: expected a list of one message or more"
        return
    objects = [message for message in messages if isinstance(message, dict)]
    if len(messages) > MAX_BATCH:
        yield f"[round] {where}: it has {len(messages)} messages, and the limit is {MAX_BATCH}"
    contents = json.dumps([message.get("content") for message in objects], ensure_ascii=False).encode(errors="replace")
    if len(contents) + _ADDED_BYTES_A_MESSAGE * len(messages) + 4 * MAX_NAME > MAX_BODY_BYTES:
        yield f"[round] {where}: it is larger than the 1 MiB that one request may be"
    for role in ("user", "assistant") if strict else ():
        if not any(message.get("role") == role for message in objects):
            yield f"[round] {where}: it has no {role} message"
    for place, message in enumerate(messages):
        yield from (f"[message] {where}, message {place}: {problem}" for problem in _check_message(message))


def _check_message(message: Any) -> Iterator[str]:
    if not isinstance(message, dict):
        yield "expected an object"
        return
    if message.get("role") not in get_args(Role):
        yield f"role must be one of {', '.join(get_args(Role))}, not {json.dumps(message.get('role'))[:40]}"
    if problem := _text_problem(message.get("content"), MAX_CONTENT):
        yield f"content {problem}"
    if "timestamp" in message and _timestamp(message["timestamp"]) is None:
        yield f"timestamp must be epoch milliseconds or an ISO 8601 time, not {json.dumps(message['timestamp'])[:40]}"


def _text_problem(value: Any, longest: int) -> str | None:
    if not isinstance(value, str) or not value.strip():
        return "must be a string that is not blank"
    if value.encode(errors="replace").decode() != value:
        return "holds half of a surrogate pair"
    return f"has {len(value)} characters, and the limit is {longest}" if len(value) > longest else None


def _timestamp(value: Any) -> str | None:
    try:
        if isinstance(value, str):
            return format_time(parse_time(value))
        return format_time(int(value)) if type(value) in (int, float) and value == int(value) else None
    except (ValueError, OverflowError):
        return None


def _is_in_seconds(value: Any) -> bool:
    return isinstance(value, int | float) and 1e9 <= value < 1e10


def _messages(sessions: list[Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    for index, session in enumerate(sessions):
        for number, messages in enumerate(session["conversations"]):
            for place, message in enumerate(messages):
                yield f"session {index}, round {number}, message {place}", message


def _check_consistency(sessions: list[Any]) -> bool:
    """Whether the messages have timestamps."""
    first: dict[bool, str] = {}
    for where, message in _messages(sessions):
        first.setdefault("timestamp" in message, where)
    if len(first) > 1:
        raise InvalidFixture(
            f"[timestamp_consistency] {first[False]}: it has no timestamp, but {first[True]} has; give all or none"
        )
    return True in first


def _outgoing(message: dict[str, Any], position: tuple[int, int, int], clock: Iterator[int] | None) -> dict[str, str]:
    role, content, given = message["role"], message["content"], _timestamp(message.get("timestamp"))
    outgoing = {"id": fingerprint(position, role, content, given), "role": role, "content": content}
    timestamp = format_time(next(clock)) if clock else given
    return outgoing | ({"timestamp": timestamp} if timestamp else {})
