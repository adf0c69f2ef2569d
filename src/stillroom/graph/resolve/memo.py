"""Remembers answers to questions that may depend on themselves."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, TypeVar, TypeVarTuple

if TYPE_CHECKING:
    from stillroom.graph.resolve import Resolver

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

_UNASKED, _BEING_ANSWERED = object(), object()


class Memo:
    """A question that meets itself gets None. An answer that such a None went into depends on where the cycle was
    entered, so it is provisional: a file then resolves the same whatever was resolved before it.
    """

    def __init__(self) -> None:
        self.provisional: dict[Hashable, Any] = {}
        self.cycles_met = 0
        self.lasting = Answers(self)
        self.passing = Answers(self)
        """About calls and locals, which are the most by far, and which other files seldom ask about."""

    def start_over(self) -> None:
        """From here on, nothing depends on what was asked before."""
        self.provisional.clear()

    def start_file(self) -> None:
        self.start_over()
        self.passing.known.clear()


class Answers:
    def __init__(self, memo: Memo) -> None:
        self.known: dict[Hashable, Any] = {}
        self._memo = memo

    def once(self, key: Hashable, work: Callable[[*Arguments], T], *arguments: *Arguments) -> T | None:
        known = self.known
        answer = known.get(key, _UNASKED)
        if answer is not _UNASKED and answer is not _BEING_ANSWERED:
            return answer  # type: ignore[no-any-return]
        memo = self._memo
        if answer is _BEING_ANSWERED or (memo.provisional and key in memo.provisional):
            memo.cycles_met += 1
            return memo.provisional.get(key)
        cycles_before, known[key] = memo.cycles_met, _BEING_ANSWERED
        try:
            result = known[key] = work(*arguments)
        except BaseException:
            del known[key]
            raise
        if memo.cycles_met != cycles_before:
            memo.provisional[key] = known.pop(key)
        return result


class Collaborator:
    """A part of the resolver."""

    def __init__(self, resolver: Resolver) -> None:
        self.resolver = resolver
        self.once = resolver.memo.lasting.once
        self.once_a_file = resolver.memo.passing.once
