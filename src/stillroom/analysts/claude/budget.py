"""Turns, seconds and tokens. Tokens are set aside before a request is sent, so that no cap can be passed."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from stillroom.analysts.claude.report import Usage
from stillroom.errors import StillroomError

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
    def of(cls, turns: int, seconds: int | None) -> "Limits":
        return cls(turns, seconds or max(turns, 15) * _SECONDS_A_TURN)

    @property
    def searches(self) -> int:
        return round(0.75 * self.turns)

    def smaller(self) -> "Limits":
        return Limits(max(self.turns // 2, 2), self.seconds * 0.75)


def turns_for(files: int) -> int:
    """From 24 at 40 files, through 32 at 100, to 40 at 200."""
    return round(24 + 8 * min(max(files - 40, 0), 60) / 60 + 8 * min(max(files - 100, 0), 100) / 100)


def dimension_tokens(turns: int) -> int:
    """The most for one dimension: its contexts are 60% full on average, and the rest is for output and producing."""
    return round(1.35 * 0.6 * turns * CONTEXT_TOKENS)


class Account:
    """A limit on tokens. One that is opened within another draws on both."""

    def __init__(self, limit: int, usage: Usage | None = None, within: "Account | None" = None) -> None:
        self.limit, self.usage = limit, usage or Usage()
        self._chain: list[Account] = [self, *(within._chain if within else ())]
        self._settled: threading.Condition = within._settled if within else threading.Condition()
        self._held = 0

    @property
    def left(self) -> int:
        return self.limit - self.usage.total

    @contextmanager
    def holding(self, most: int) -> Iterator[Usage]:
        """Yields the request's usage to fill in. Until it is, all that was set aside counts as spent."""
        with self._settled:
            # What other requests hold mostly comes back, so it is waited for.
            self._settled.wait_for(
                lambda: all(not each._held or each._held + most <= each.left for each in self._chain)
            )
            if most > self._chain[-1].left:
                raise OutOfTokensError(
                    f"the cap of {self._chain[-1].limit:,} tokens leaves too few for another request; "
                    "run again to go on, or raise --token-cap or STILLROOM_TOKEN_CAP"
                )
            if any(most > each.left for each in self._chain):
                raise OutOfTokensError(f"it used up its own {self.limit:,} tokens; run again to go on")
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
