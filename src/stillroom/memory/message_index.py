"""Indexes messages after they are stored, so that storing one stays cheap, and outlines the talk for ranking."""

import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from stillroom.memory.dates import mentions_time
from stillroom.memory.namespaces import counters, read_counters, set_counters
from stillroom.memory.postings import Shelf
from stillroom.memory.words import words
from stillroom.store.database import Database
from stillroom.store.tables.memory import messages, outlines

SPEAKER = "@"
"""Marks the terms of a name that opens a message, as in `Ada: hello`."""
NONE = -1

_BATCH = 2048
_SPEAKER = re.compile(r"(?:\[[^\]\n]{1,40}\] ?)?([^\W\d][\w.'-]{0,24}(?: [\w.'-]{1,24}){0,2})(?:: |：)")
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur)\b|我")
_OUTLINE = np.dtype(
    [
        ("at", "<i8"),
        ("session", "<i4"),
        ("previous", "<i4"),
        ("next", "<i4"),
        ("length", "<u2"),
        ("asks", "?"),
        ("dated", "?"),
        ("personal", "?"),
    ]
)


def message_terms(text: str) -> list[str]:
    speaker = _SPEAKER.match(text)
    if speaker is None:
        return words(text, characters=True)
    return [*(SPEAKER + term for term in words(speaker[1])), *words(text, characters=True)]


def index_some(database: Database, namespace: str, limit: int = _BATCH) -> None:
    """Index the next messages that wait."""
    with database.writing() as connection:
        state = counters(connection, namespace)
        start, stop = state.indexed_messages, min(state.indexed_messages + limit, state.next_message)
        if start == stop:
            return
        wanted = sa.select(*messages.c["position", "at", "session", "previous", "text"]).order_by(messages.c.position)
        wanted = wanted.where(messages.c.namespace == namespace, messages.c.position.between(start, stop - 1))
        outline, terms = np.zeros(stop - start, _OUTLINE), {}
        outline["previous"] = outline["next"] = NONE
        for position, at, session, previous, text in connection.execute(wanted).all():
            terms[position] = message_terms(text)
            manner = ("?" in text or "？" in text, mentions_time(text), bool(_FIRST_PERSON.search(text)))
            outline[position - start] = (at, session, previous, NONE, min(len(terms[position]), 0xFFFF), *manner)
        Shelf(namespace, "messages").add(connection, terms)
        connection.execute(outlines.insert(), {"namespace": namespace, "start": start, "entries": outline.tobytes()})
        set_counters(connection, namespace, indexed_messages=stop)


def unindex_messages(connection: sa.Connection, namespace: str, texts: Mapping[int, str]) -> None:
    Shelf(namespace, "messages").remove(connection, {position: message_terms(text) for position, text in texts.items()})


@dataclass(frozen=True)
class Outline:
    """What ranking knows of each message, by position, without its words."""

    entries: NDArray[Any]
    usual_length: float


class _Outlines:
    """An outline only grows, so a process keeps it and reads what is new."""

    def __init__(self, database: Database, namespace: str) -> None:
        self._database, self._namespace = database, namespace
        self._lock = threading.Lock()
        self._entries = np.zeros(0, _OUTLINE)
        self._size = self._terms = 0

    def covering(self, size: int) -> Outline:
        with self._lock:
            if self._size < size:
                self._read_new()
            return Outline(self._entries[: self._size], max(1.0, self._terms / self._size))

    def _read_new(self) -> None:
        wanted = sa.select(outlines.c.entries).where(outlines.c.namespace == self._namespace)
        with self._database.reading() as connection:
            parts = connection.scalars(wanted.where(outlines.c.start >= self._size).order_by(outlines.c.start))
            new = np.frombuffer(b"".join(parts), _OUTLINE)
        size = self._size + len(new)
        if size > len(self._entries):
            self._entries = np.concatenate([self._entries, np.zeros(len(new) + size // 4, _OUTLINE)])
        self._entries[self._size : size] = new
        followers = np.flatnonzero(new["previous"] != NONE)
        self._entries["next"][new["previous"][followers]] = self._size + followers
        self._size, self._terms = size, self._terms + int(new["length"].sum())


_open_outlines = lru_cache(maxsize=256)(_Outlines)


def current_outline(database: Database, namespace: str) -> Outline | None:
    """Bring the index up to every message that has been acknowledged. None if there never was one."""
    with database.reading() as connection:
        state = read_counters(connection, namespace)
    if state is None or not state.next_message:
        return None
    for _ in range(state.indexed_messages, state.next_message, _BATCH):
        index_some(database, namespace)
    return _open_outlines(database, namespace).covering(state.next_message)
