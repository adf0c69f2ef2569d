"""What an expression can stand for. None is anything unknown."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeAlias

import msgspec

if TYPE_CHECKING:
    from stillroom.graph.resolve.unit import Def

MAX_OPTIONS = 4


class _Value(msgspec.Struct, frozen=True, gc=False):
    pass


class Module(_Value, frozen=True):
    family: str
    key: str


class Object(_Value, frozen=True):
    """An instance of one of the repository's types or, if `static`, the type itself. A generic stands for itself."""

    type: Def
    arguments: tuple[Value, ...] = ()
    static: bool = False


class Outside(_Value, frozen=True):
    """Something from outside the repository, by its qualified name; `f()` is whatever `f` returns."""

    name: str
    arguments: tuple[Value, ...] = ()
    instance: bool = False
    owner: Outside | None = None
    """For a member of a generic instance: that instance."""

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]


class Named(_Value, frozen=True):
    """The definitions that a name refers to, with the object through which they were reached."""

    defs: tuple[Def, ...]
    receiver: Value = None


class Closure(_Value, frozen=True):
    """In the place of a receiver: what the generics around a function type stand for."""

    bindings: tuple[tuple[Def, Value], ...]


class Signature(_Value, frozen=True):
    parameters: tuple[Value, ...]
    returns: Value
    receiver: Value = None


class Union(_Value, frozen=True):
    options: tuple[Value, ...]


Value: TypeAlias = Module | Object | Outside | Named | Closure | Signature | Union | None

SELF = Outside("Self", instance=True)
"""In a member's type: the type of the object through which the member is reached."""
NULL = Outside("null", instance=True)


def union(options: Iterable[Value]) -> Value:
    """Nothing can be called on null, and an unknown option leaves the known ones possible."""
    flat = (part for option in options for part in (option.options if type(option) is Union else (option,)))
    distinct = tuple(dict.fromkeys(option for option in flat if option is not None and option != NULL))
    return Union(distinct[:MAX_OPTIONS]) if len(distinct) > 1 else distinct[0] if distinct else None


def options_of(value: Value) -> tuple[Value, ...]:
    return value.options if type(value) is Union else (value,)


def as_instance(value: Value) -> Value:
    match value:
        case Object(type_, arguments, True):
            return Object(type_, arguments)
        case Outside(name, arguments, False):
            return Outside(name, arguments, True)
        case Union(options):
            return union(map(as_instance, options))
    return value


def as_static(value: Value) -> Value:
    match value:
        case Object(type_, arguments, False):
            return Object(type_, arguments, True)
        case Outside(name, arguments, True):
            return Outside(name, arguments)
        case Union(options):
            return union(map(as_static, options))
    return value
