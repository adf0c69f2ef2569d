"""What a limit can be set on: the size of types and functions, and clashes between files."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

from stillroom.graph.resolve.unit import Def, Unit
from stillroom.graph.resolve.values import Object
from stillroom.guard.checks import Measure
from stillroom.guard.documents import Document, Tree
from stillroom.syntax.facts import TYPE_KINDS, extended_name

if TYPE_CHECKING:
    from tree_sitter import Node

Measured = Iterator[tuple[int, str, int]]
"""A line, what stands there, and its value."""

_BLOCK = re.compile(
    r"(if|unless|for|for_in|foreach|enhanced_for|while|do|loop|guard|try|\w*switch|match|when|select)"
    r"(_statement|_expression)?|do_block"
)
_BRANCH = re.compile(
    r"(?!for_clause)"  # The header of Go's loop, which is counted already.
    r"(if|elif|unless|for|for_in|foreach|enhanced_for|while|do|guard|catch|except|rescue|conditional|ternary"
    r"|\w*case|switch_(label|entry|section)|match_arm|when_entry)(_statement|_expression|_clause|_block)?"
)
_SHORT_CIRCUITS = frozenset({"&&", "||", "and", "or"})


class _Turn(NamedTuple):
    """A node that branches or nests."""

    line: int
    is_branch: bool
    is_block: bool
    depth: int
    """The number of blocks around it."""


def measure(name: Measure, document: Document) -> Measured:
    return _MEASURES[name](document)


def _of_types(value: Callable[[Document, Def], int], document: Document) -> Measured:
    for definition in _types(document.unit):
        yield definition.symbol.line, definition.symbol.name, value(document, definition)


def _types(unit: Unit) -> list[Def]:
    return [d for d in unit.defs if d.kind in TYPE_KINDS and d.kind not in ("alias", "extension") and d.symbol.name]


def _members(kinds: tuple[str, ...], document: Document, owner: Def) -> int:
    return sum(
        any(member.kind in kinds for member in defs) for defs in document.tree.resolver.members.own(owner).values()
    )


def _depth(document: Document, owner: Def) -> int:
    members, generation, seen = document.tree.resolver.members, {owner}, {owner}
    depth = 0
    while True:
        above = {base.type for child in generation for base in members.supertypes(child) if type(base) is Object}
        generation = {parent for parent in above - seen if parent.kind != "protocol"}
        if not generation:
            return depth
        seen |= generation
        depth += 1


def _functions(unit: Unit) -> list[Def]:
    return [d for d in unit.defs if d.symbol.kind in ("function", "method", "constructor") and d.symbol.end_line]


def _function_lines(document: Document) -> Measured:
    for symbol in (function.symbol for function in _functions(document.unit)):
        yield symbol.line, symbol.name, symbol.end_line - symbol.line + 1


def _of_bodies(value: Callable[[list[_Turn]], int], document: Document) -> Measured:
    turns = list(_turns(document.syntax))
    lines = [turn.line for turn in turns]
    for symbol in (function.symbol for function in _functions(document.unit)):
        inside = turns[bisect_left(lines, symbol.line) : bisect_right(lines, symbol.end_line)]
        yield symbol.line, symbol.name, value(inside)


def _turns(root: Node) -> Iterator[_Turn]:
    """In the order of the file."""
    waiting = [(root, 0, False)]
    while waiting:
        node, depth, follows_else = waiting.pop()
        is_block = node.is_named and not follows_else and bool(_BLOCK.fullmatch(node.type))
        is_branch = node.type in _SHORT_CIRCUITS or (node.is_named and bool(_BRANCH.fullmatch(node.type)))
        if is_block or is_branch:
            yield _Turn(node.start_point.row + 1, is_branch, is_block, depth)
        children = node.children
        for place in reversed(range(len(children))):
            waiting.append((children[place], depth + is_block, place > 0 and children[place - 1].type == "else"))


def _complexity(turns: list[_Turn]) -> int:
    return 1 + sum(turn.is_branch for turn in turns)


def _nesting(turns: list[_Turn]) -> int:
    """The blocks around the function itself do not count."""
    depths = [turn.depth for turn in turns if turn.is_block]
    return 1 + max(depths) - min(depths) if depths else 0


def _imported_files(document: Document, unit: Unit) -> Iterator[tuple[int, Unit]]:
    index = document.tree.resolver.index
    for imported in unit.facts.imports:
        if imported.scope == 0 and not {"type", "inline-type", "dynamic"} & set(imported.modifiers):
            module, exists = index.destination(unit.path, imported.module)
            for other in index.units_in(unit.language.family, module) if module is not None and exists else ():
                yield imported.line, other


def _mutual_imports(document: Document) -> Measured:
    unit = document.unit
    for line, other in _imported_files(document, unit):
        if other is not unit:
            yield line, other.path, int(any(back is unit for _, back in _imported_files(document, other)))


def _neighbours(document: Document) -> list[Unit]:
    """The files of its package or module, itself included."""
    resolver = document.tree.resolver
    module = resolver.names.own_module(document.unit)
    return resolver.index.units_in(module.family, module.key)


def _namesakes(document: Document) -> Measured:
    """Files named after a top-level type, which is how the JVM's languages name them."""
    stems = _file_stems(document.tree)
    for symbol in (definition.symbol for definition in _types(document.unit) if definition.holder is None):
        yield symbol.line, symbol.name, max(stems[symbol.name] - 1, 0)


@lru_cache(maxsize=1)
def _file_stems(tree: Tree) -> Counter[str]:
    return Counter(path.rpartition("/")[2].partition(".")[0] for path, role in tree.roles.items() if role == "source")


def _package_initialisers(document: Document) -> Measured:
    def initialisers(unit: Unit) -> list[Def]:
        return [
            function for function in _functions(unit) if (function.symbol.name, function.kind) == ("init", "function")
        ]

    for function in initialisers(document.unit):
        yield function.symbol.line, "init", sum(len(initialisers(unit)) for unit in _neighbours(document))


def _extension_clashes(document: Document) -> Measured:
    """Other extensions of the same type that declare the same method."""

    def methods(extension: Def) -> list[Def]:
        declared = extension.unit.declared.get(extension.symbol.body, {})
        return [member for named in declared.values() for member in named if member.kind == "method"]

    unit, index = document.unit, document.tree.resolver.index
    for extension in (definition for definition in unit.defs if definition.kind == "extension"):
        others = index.extensions(unit.language.family, extended_name(extension.symbol))
        taken = Counter(m.symbol.signature for other in others if other is not extension for m in methods(other))
        for symbol in (method.symbol for method in methods(extension)):
            yield symbol.line, symbol.name, taken[symbol.signature]


_MEASURES: dict[Measure, Callable[[Document], Measured]] = {
    "methods": partial(_of_types, partial(_members, ("method",))),
    "members": partial(_of_types, partial(_members, ("method", "property"))),
    "supertypes": partial(_of_types, lambda _, owner: len(owner.symbol.supertypes)),
    "inheritance-depth": partial(_of_types, _depth),
    "function-lines": _function_lines,
    "complexity": partial(_of_bodies, _complexity),
    "nesting": partial(_of_bodies, _nesting),
    "mutual-imports": _mutual_imports,
    "namesakes": _namesakes,
    "package-initialisers": _package_initialisers,
    "extension-clashes": _extension_clashes,
}
