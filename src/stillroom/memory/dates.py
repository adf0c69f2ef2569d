"""Dates and talk of time, in queries and messages."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from stillroom.memory.model import Window
from stillroom.memory.times import DAY, SECOND

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH = "(?P<month>" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS) + r")\b\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_DATES = [
    re.compile(pattern)
    for pattern in (
        rf"{_YEAR} ?[-/年] ?(?P<month>\d\d?)(?:(?:[-/]| ?月 ?)(?P<day>\d\d?))?",
        rf"\b{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
        rf"\b{_MONTH} {_DAY}\b(?:, ?| )?(?:{_YEAR})?",
        rf"\b{_MONTH},? (?:of )?{_YEAR}",
        rf"\b(?:in|during|of|since|last) {_MONTH}",
        r"(?P<month>\d\d?) ?月(?: ?(?P<day>\d\d?) ?[日号])?",
        rf"(?:\b(?:in|during|of) |(?=\d{{4}}年)){_YEAR}",
    )
]
_ASKS_WHEN = re.compile(
    r"\bwhen\b|\bhow long\b|\b(?:what|which) (?:year|month|week|day|date)|什么时候|何时|哪天|多久|いつ"
)
_TIME_WORD = re.compile(
    r"\b(?:yesterday|today|tomorrow|tonight|ago|recently|since|last|next|weekend|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|weeks?|months?|years?|(?:19|20)\d\d)\b|[昨今明前]天|[上下本][周个]|[去今明]年|最近"
)


def asks_when(query: str) -> bool:
    return bool(_ASKS_WHEN.search(query.lower()))


def mentions_time(text: str) -> bool:
    return bool(_TIME_WORD.search(text.lower()))


def named_period(query: str, latest: int) -> Window | None:
    """The day, month or year that a query names. Without a year, it is the last such one that began by `latest`."""
    query = query.lower()
    for pattern in _DATES:
        if found := pattern.search(query):
            parts = found.groupdict()
            with suppress(ValueError, OverflowError, OSError):
                year = int(parts.get("year") or datetime.fromtimestamp(latest / SECOND, UTC).year)
                period = _period(year, parts.get("month"), parts.get("day"))
                if period.start > latest and not parts.get("year"):
                    return _period(year - 1, parts.get("month"), parts.get("day"))
                return period
    return None


def _period(year: int, month: str | None, day: str | None) -> Window:
    number = int(month) if month and month.isdigit() else [name[:3] for name in _MONTHS].index((month or "jan")[:3]) + 1
    start = round(datetime(year, number, int(day or 1), tzinfo=UTC).timestamp()) * SECOND
    return Window(start, start + DAY * (1 if day else 31 if month else 365))
