"""Where attention went, month by month."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import msgspec

from stillroom.memory.times import SECOND, format_time
from stillroom.store.usage import UsageEvent

UNCLUSTERED = "(other)"


class Share(msgspec.Struct, frozen=True):
    month: str
    cluster: str
    share: float
    previous: float
    """Its share of the calendar month before."""


def monthly_drift(events: Iterable[UsageEvent], cluster_of: Mapping[str, str], months: int) -> list[Share]:
    """The latest months with any usage, in UTC, newest first. An event counts once, split among the nodes that it used."""
    attention: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for event in events:
        for cluster, count in Counter(cluster_of.get(key, UNCLUSTERED) for key in event.used).items():
            attention[format_time(round(event.at * SECOND))[:7]][cluster] += count / len(event.used)
    drift = []
    for month in sorted(attention, reverse=True)[:months]:
        current, previous = _shares(attention[month]), _shares(attention.get(_month_before(month), {}))
        clusters = sorted(current.keys() | previous.keys(), key=lambda name: (-current.get(name, 0), name))
        drift += [Share(month, name, current.get(name, 0.0), previous.get(name, 0.0)) for name in clusters]
    return drift


def _shares(attention: Mapping[str, float]) -> dict[str, float]:
    total = sum(attention.values())
    return {name: round(amount / total, 4) for name, amount in attention.items()}


def _month_before(month: str) -> str:
    year, number = divmod(int(month[:4]) * 12 + int(month[5:]) - 2, 12)
    return f"{year:04}-{number + 1:02}"
