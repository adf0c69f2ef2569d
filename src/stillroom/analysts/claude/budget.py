"""Turns, seconds and tokens. Tokens are set aside before a request is sent, so that no cap can be passed."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from stillroom.analysts.claude.report import Usage
from stillroom.errors import StillroomError

if TYPE_CHECKING:
    from stillroom.analysts.claude.ledger import Ledger

CONTEXT_TOKENS = 48_000
LIKELY_TOKENS = 300_000
"""For a dimension: some fifteen requests of 20,000 tokens."""
WRITING_TOKENS = 600_000
"""The most for the wiki's prose, and again for the conversations."""
_SECONDS_A_TURN = 20


class OutOfTokensError(StillroomError):
    pass


@dataclass(frozen=True)
class Limits:
    """Of one stage."""

    turns: int
    seconds: float

    @classmethod
    def of(cls, turns: int, seconds: int | None) -> Limits:
        return cls(turns, seconds or max(turns, 15) * _SECONDS_A_TURN)

    @property
    def searches(self) -> int:
        return round(0.75 * self.turns)

    def smaller(self) -> Limits:
        return Limits(max(self.turns // 2, 2), self.seconds * 0.75)


def turns_for(files: int) -> int:
    """From 24 at 40 files, through 32 at 100, to 40 at 200."""
    return round(24 + 8 * min(max(files - 40, 0), 60) / 60 + 8 * min(max(files - 100, 0), 100) / 100)


def dimension_tokens(turns: int) -> int:
    """The most for one dimension: its contexts are 60% full on average, and the rest is for output and producing."""
    return round(1.35 * 0.6 * turns * CONTEXT_TOKENS)


class Account:
    """A limit on tokens. One that is opened within another draws on both, and a ledger has other runs' too."""

    def __init__(
        self, limit: int, usage: Usage | None = None, within: Account | None = None, ledger: Ledger | None = None
    ) -> None:
        self.limit, self.usage = limit, usage or Usage()
        self._ledger: Ledger | None = within._ledger if within else ledger
        self._chain: list[Account] = [self, *(within._chain if within else ())]
        self._settled: threading.Condition = within._settled if within else threading.Condition()
        self._held = 0

    @property
    def left(self) -> int:
        ledger = self._ledger if self is self._chain[-1] else None
        return self.limit - (ledger.spent() - self._held if ledger else self.usage.total)

    @contextmanager
    def holding(self, most: int) -> Iterator[Usage]:
        """Yields the request's usage to fill in. Until it is, all that was set aside counts as spent."""
        with self._settled:
            # What other requests hold mostly comes back, so it is waited for.
            self._settled.wait_for(
                lambda: all(not each._held or each._held + most <= each.left for each in self._chain)
            )
            *parts, cap = self._chain
            if most <= cap.left and any(most > each.left for each in parts):
                raise OutOfTokensError(f"it used up its own {self.limit:,} tokens; run again to go on")
            if not (self._ledger.add(most, cap.limit) if self._ledger else most <= cap.left):
                raise OutOfTokensError(
                    f"the cap of {cap.limit:,} tokens leaves too few for another request; "
                    "run again to go on, or raise --token-cap or STILLROOM_TOKEN_CAP"
                )
            for each in self._chain:
                each._held += most
        used = Usage(requests=1, unconfirmed_tokens=most)
        try:
            yield used
        finally:
            with self._settled:
                for each in self._chain:
                    each._held -= most
                    each.usage.add(used)
                self._settled.notify_all()
                if self._ledger:
                    self._ledger.add(used.total - most)
