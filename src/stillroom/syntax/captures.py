"""What the names of a match's captures say. A query has few sets of names, so each set is read once."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from operator import itemgetter
from typing import TYPE_CHECKING

import msgspec

if TYPE_CHECKING:
    from tree_sitter import Node

    from stillroom.syntax.language import Captures
    from stillroom.syntax.reader import Reader

# The first of these that a match holds says what it is about; the rest of its captures are details.
_ANCHOR = re.compile(r"definition|binding|import|call|construct|scope|namespace|supertype|return|comment|doc|attribute")


class Shape(msgspec.Struct, frozen=True, gc=False):
    anchor: str
    group: str
    kind: str
    """For the anchor `binding.local`, the group is `binding` and the kind is `local`."""
    modifiers: tuple[str, ...]
    """From `@modifier.WORD`."""
    name: str
    """From `@named.NAME`, for something that has no name of its own in the source."""
    value: str
    """`value`, or a longer capture such as `value.element`; empty if there is none."""
    parts: tuple[str, ...]
    """What that capture takes out of the value."""


Match = tuple[int, "Node", Shape, "Captures"]
"""The number of the pattern, and the anchor's node."""
Groups = dict[str, list[Match]]


def grouped(reader: Reader, matches: Iterable[tuple[int, Captures]]) -> Groups:
    groups: Groups = defaultdict(list)
    for pattern, captures in _refined(reader, matches) if reader.language.refiners else matches:
        shape = _shape_of(*captures)
        if shape.anchor:
            groups[shape.group].append((pattern, captures[shape.anchor][0], shape, captures))
    return groups


def merged(matches: list[Match], by_name: bool = False) -> list[Match]:
    """Several patterns may describe one thing. Their captures add up, and the first pattern gives its kind."""
    found: dict[object, Match] = {}
    for match in sorted(matches, key=itemgetter(0)):
        _, node, shape, captures = match
        is_named = by_name and "name" in captures and "within" not in captures
        same: object = captures["name"][0].id if is_named else node.id
        if shape.anchor == "binding.method":  # One word can declare a reader and a writer.
            same = same, shape.name
        if (first := found.setdefault(same, match)) is not match:
            both = first[3] | captures | first[3]
            found[same] = first[0], first[1], _shape_of(*both), both
    return list(found.values())


@cache
def _shape_of(*names: str) -> Shape:
    def after(prefix: str) -> tuple[str, ...]:
        return tuple(name.removeprefix(prefix) for name in names if name.startswith(prefix))

    anchor = next((name for name in names if _ANCHOR.fullmatch(name.partition(".")[0])), "")
    group, _, kind = anchor.partition(".")
    value = next((name for name in reversed(names) if name.startswith("value")), "")
    return Shape(anchor, group, kind, after("modifier."), (*after("named."), "")[0], value, tuple(value.split(".")[1:]))


def _refined(reader: Reader, matches: Iterable[tuple[int, Captures]]) -> Iterator[tuple[int, Captures]]:
    refiners = reader.language.refiners
    for pattern, captures in matches:
        for key in captures:
            if key in refiners:
                yield from ((pattern, refined) for refined in refiners[key](reader, captures))
                break
        else:
            yield pattern, captures
