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
    entered, so it is kept for one file only: a file then resolves the same whatever was resolved before it.
    """

    def __init__(self) -> None:
        self._answers: dict[Hashable, Any] = {}
        self._provisional: dict[Hashable, Any] = {}
        self._cycles_met = 0

    @property
    def size(self) -> int:
        return len(self._answers)

    def forget(self) -> None:
        self._answers.clear()
        self._provisional.clear()

    def start_file(self) -> None:
        self._provisional.clear()

    def once(self, key: Hashable, work: Callable[[*Arguments], T], *arguments: *Arguments) -> T | None:
        answers = self._answers
        answer = answers.get(key, _UNASKED)
        if answer is _UNASKED and key not in self._provisional:
            cycles_before, answers[key] = self._cycles_met, _BEING_ANSWERED
            try:
                result = work(*arguments)
            finally:
                del answers[key]
            (answers if self._cycles_met == cycles_before else self._provisional)[key] = result
            return result
        if answer is _UNASKED or answer is _BEING_ANSWERED:
            self._cycles_met += 1
            answer = self._provisional.get(key)
        return answer  # type: ignore[no-any-return]


class Collaborator:
    """A part of the resolver."""

    def __init__(self, resolver: Resolver) -> None:
        self.resolver = resolver
        self.once = resolver.memo.once
