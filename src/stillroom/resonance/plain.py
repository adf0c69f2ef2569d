"""Items and history as people write them, checked and given their planes."""

import re
import time
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Annotated, Any, TypeVar

import msgspec

from stillroom.errors import UsageError
from stillroom.memory.times import SECOND, parse_time
from stillroom.resonance.model import Item
from stillroom.store.usage import Plane, UsageEvent, node

T = TypeVar("T")

MAX_USED = 10_000
CLOCK_SKEW_SECONDS = 86_400
_Id = Annotated[str, msgspec.Meta(pattern=r"\A[^\x00-\x1f]{1,500}\Z")] | int
_PATH = re.compile(r"/|\.\w{1,5}$")
_BARE_FILE_NAME = re.compile(r"[.A-Z]\S*")


class ItemRecord(msgspec.Struct, gc=False):
    id: _Id
    text: str | None = None
    plane: Plane | None = None
    tags: tuple[str, ...] = ()
    related: tuple[str, ...] = ()


class HistoryRecord(msgspec.Struct, gc=False):
    at: float | str
    used: Annotated[list[_Id], msgspec.Meta(max_length=MAX_USED)]
    task: str | None = None
    conversation: str | int | None = None
    agent: str | None = None

    def __post_init__(self) -> None:
        if isinstance(self.at, str):
            self.at = float(self.at) if self.at.isdecimal() and len(self.at) > 8 else parse_time(self.at) / SECOND
        # One mistaken date would fade everything before it.
        if not 0 <= self.at <= time.time() + CLOCK_SKEW_SECONDS:
            raise ValueError("`at` must lie between 1970 and now, as ISO 8601 or Unix seconds")


def resolve(
    items: list[ItemRecord],
    history: list[HistoryRecord],
    known_plane: Callable[[str], Plane | None] = lambda _name: None,
) -> tuple[list[Item], list[UsageEvent]]:
    """The listed items, then any other id that the history uses, and the events."""
    listed = {str(record.id): record for record in items}
    names = dict.fromkeys([*listed, *(str(name) for record in history for name in record.used)])
    mostly_paths = 2 * sum(map(bool, map(_PATH.search, names))) > len(names)

    @cache
    def plane_of(name: str) -> Plane:
        if plane := (listed[name].plane if name in listed else None) or known_plane(name):
            return plane
        return "file" if _PATH.search(name) or (mostly_paths and _BARE_FILE_NAME.fullmatch(name)) else "skill"

    described = [
        Item(str(record.id), record.text or "", record.plane or plane_of(str(record.id)), record.tags, record.related)
        for record in items
    ]
    keys = {name: node(plane_of(name), name) for name in names}
    events = [
        UsageEvent(
            float(record.at),
            tuple([keys[str(name)] for name in record.used]),
            record.task or "",
            "" if record.conversation is None else str(record.conversation),
            record.agent or "",
        )
        for record in history
    ]
    return [*described, *(Item(name, plane=plane_of(name)) for name in names if name not in listed)], events


def from_records(
    items: Iterable[Mapping[str, Any] | Item], history: Iterable[Mapping[str, Any]]
) -> tuple[list[Item], list[UsageEvent]]:
    """The same from Python values."""
    return resolve(_converted(items, ItemRecord, "items"), _converted(history, HistoryRecord, "history"))


def _converted(records: Iterable[object], shape: type[T], name: str) -> list[T]:
    try:
        return msgspec.convert(msgspec.to_builtins(list(records)), list[shape])  # type: ignore[valid-type]
    except (msgspec.ValidationError, TypeError) as error:
        raise UsageError(f"bad {name}: {error}") from error
