"""Layer L0: raw messages, by session."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
import sqlalchemy as sa

from stillroom.memory.message_index import unindex_messages
from stillroom.memory.model import ALWAYS, Message, Window
from stillroom.memory.namespaces import counters, set_counters
from stillroom.memory.postings import batches
from stillroom.memory.times import after, now
from stillroom.memory.tuning import DEFAULT_TUNING, Tuning
from stillroom.store.snapshots import fingerprint
from stillroom.store.tables.memory import messages, sessions

MESSAGE_COLUMNS = (messages.c.id, messages.c.role, messages.c.text, messages.c.at)

_SESSION = sessions.select().where(
    sessions.c.namespace == sa.bindparam("namespace"), sessions.c.name == sa.bindparam("name")
)
_UPDATE_SESSION = sessions.update().where(sessions.c.id == sa.bindparam("session"))
_KNOWN = sa.select(messages.c.id).where(
    messages.c.namespace == sa.bindparam("namespace"), messages.c.id.in_(sa.bindparam("ids", expanding=True))
)


class Sent(NamedTuple):
    """A message as a client sent it."""

    role: str
    text: str
    at: int | None = None
    id: str | None = None


def message_id(*identity: object) -> str:
    return f"msg-{fingerprint(*identity)}"


def find_session(connection: sa.Connection, namespace: str, name: str) -> sa.Row[Any] | None:
    return connection.execute(_SESSION, {"namespace": namespace, "name": name}).first()


def update_session(connection: sa.Connection, session: int, **values: object) -> None:
    connection.execute(_UPDATE_SESSION, {"session": session, **values})


def accept_messages(
    connection: sa.Connection, namespace: str, session: str, sent: Sequence[Sent], tuning: Tuning = DEFAULT_TUNING
) -> list[str]:
    """Store a client's messages and return their ids. One that was sent before keeps the id that it has."""
    seen: Counter[Sent] = Counter()
    arrival, identified = now(), []
    for message in sent:
        seen[message] += 1
        identity = message.id or (message.role, message.at, message.text, seen[message])
        at = arrival if message.at is None else message.at
        identified.append(Message(message_id(namespace, session, identity), message.role, message.text, at))
    if untimed := [index for index, message in enumerate(sent) if message.at is None and not message.id]:
        _tell_apart_words_said_again(connection, namespace, session, identified, untimed)
    store_messages(connection, namespace, session, identified, tuning)
    return [message.id for message in identified]


def _tell_apart_words_said_again(
    connection: sa.Connection, namespace: str, name: str, identified: list[Message], untimed: list[int]
) -> None:
    """A lone "yes" with no time or id is a retry only if it is the session's last message; later, it was said again."""
    known = _known_ids(connection, namespace, identified)
    repeats = [index for index in untimed if identified[index].id in known]
    if len(known) == len(repeats) == 1 and (session := find_session(connection, namespace, name)):
        repeat = identified[repeats[0]]
        again = session.last_id if session.last_id.startswith(repeat.id) else f"{repeat.id}-{session.last_position}"
        identified[repeats[0]] = msgspec.structs.replace(repeat, id=again)


def store_messages(
    connection: sa.Connection, namespace: str, name: str, given: Sequence[Message], tuning: Tuning = DEFAULT_TUNING
) -> int:
    """Store those whose ids are new, schedule their extraction in the same transaction, and return their number."""
    known, new = _known_ids(connection, namespace, given), []
    for message in given:
        if message.id not in known:
            known.add(message.id)
            new.append(message)
    if not new:
        return 0
    session = find_session(connection, namespace, name)
    session = (
        session
        or connection.execute(sessions.insert().returning(sessions), {"namespace": namespace, "name": name}).one()
    )
    first = counters(connection, namespace).next_message
    positions = range(first, first + len(new))
    place = {"namespace": namespace, "session": session.id}
    rows = [
        {**place, **msgspec.structs.asdict(message), "position": position, "previous": previous}
        for message, position, previous in zip(new, positions, [session.last_position, *positions], strict=False)
    ]
    connection.execute(messages.insert(), rows)
    set_counters(connection, namespace, next_message=positions.stop)
    schedule = _schedule(session, sum(message.role == "user" for message in new), positions[-1], tuning)
    update_session(connection, session.id, last_position=positions[-1], last_id=new[-1].id, **schedule)
    return len(new)


def _schedule(session: sa.Row[Any], new_rounds: int, last_position: int, tuning: Tuning) -> dict[str, int]:
    if not tuning.extraction.enabled:
        return {}
    moment, rounds = now(), session.rounds + new_rounds
    queued = session.l1_due is not None and session.l1_due <= moment
    if rounds >= tuning.pipeline.threshold(session.runs):
        due = session.l1_due if queued else moment
        return {"rounds": 0, "runs": session.runs + 1, "ready_position": last_position, "l1_due": due}
    return (
        {"rounds": rounds} if queued else {"rounds": rounds, "l1_due": after(tuning.pipeline.l1_idle_timeout_seconds)}
    )


def _known_ids(connection: sa.Connection, namespace: str, given: Sequence[Message]) -> set[str]:
    asked = ({"namespace": namespace, "ids": [message.id for message in batch]} for batch in batches(given))
    return {known for values in asked for known in connection.scalars(_KNOWN, values)}


def list_messages(
    connection: sa.Connection,
    namespace: str,
    session: str | None = None,
    window: Window = ALWAYS,
    limit: int = 20,
    offset: int = 0,
) -> tuple[list[Message], int]:
    """A page of messages, newest first, and the number of all that match."""
    chosen = (_of_session(namespace, session), messages.c.at.between(window.start, window.end))
    page = sa.select(*MESSAGE_COLUMNS).where(*chosen).order_by(messages.c.at.desc(), messages.c.position.desc())
    total = connection.execute(sa.select(sa.func.count()).select_from(messages).where(*chosen)).scalar_one()
    return [Message(*row) for row in connection.execute(page.limit(limit).offset(offset))], total


def delete_messages(connection: sa.Connection, namespace: str, ids: Sequence[str]) -> int:
    return _delete(connection, namespace, sa.and_(messages.c.namespace == namespace, messages.c.id.in_(ids)))


def delete_session(connection: sa.Connection, namespace: str, session: str) -> int:
    return _delete(connection, namespace, _of_session(namespace, session))


def _delete(connection: sa.Connection, namespace: str, chosen: sa.ColumnElement[bool]) -> int:
    deleted = connection.execute(messages.delete().where(chosen).returning(messages.c.position, messages.c.text))
    texts = {row.position: row.text for row in deleted}
    unindex_messages(connection, namespace, texts)
    return len(texts)


def _of_session(namespace: str, session: str | None) -> sa.ColumnElement[bool]:
    if session is None:
        return messages.c.namespace == namespace
    named = sa.select(sessions.c.id).where(sessions.c.namespace == namespace, sessions.c.name == session)
    return messages.c.session == named.scalar_subquery()
