"""What a bootstrap says while it runs, to Dagster's event log and to whoever is watching in this process."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal, NamedTuple

State = Literal["skeleton", "filling", "completed", "failed"]


class Step(NamedTuple):
    kind: Literal["phase", "dimension"]
    name: str
    state: State
    detail: str = ""
    seconds: float = 0.0


Listener = Callable[[Step], object]
_listener: ContextVar[Listener] = ContextVar("listener")


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    reset = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(reset)


def tell(step: Step) -> None:
    if listener := _listener.get(None):
        listener(step)
