"""Epoch milliseconds, to and from ISO 8601."""

import time
from datetime import UTC, datetime, timedelta

SECOND = 1000
DAY = 86_400 * SECOND
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)


def now() -> int:
    return time.time_ns() // 1_000_000


def after(seconds: float, start: int | None = None) -> int:
    return (now() if start is None else start) + round(seconds * SECOND)


def parse_time(text: str) -> int:
    """A time without a zone is UTC. Raises ValueError for anything but ISO 8601 in the years 1 to 9999."""
    try:
        moment = datetime.fromisoformat(text.strip().upper())
        return (moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC) - _EPOCH) // _MILLISECOND
    except (ValueError, OverflowError):
        raise ValueError("expected an ISO 8601 time such as 2025-03-01T09:00:00Z") from None


def format_time(at: int) -> str:
    return (_EPOCH + at * _MILLISECOND).isoformat(timespec="milliseconds").replace("+00:00", "Z")
