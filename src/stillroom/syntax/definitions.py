"""A file's scopes, and the types and functions that open them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from stillroom.syntax.captures import Groups, Shape, merged
from stillroom.syntax.facts import TYPE_KINDS, TYPE_OF, Member, Part, Scope, Symbol

if TYPE_CHECKING:
    from tree_sitter import Node

    from stillroom.syntax.headers import Declarations
    from stillroom.syntax.language import Captures
    from stillroom.syntax.reader import Reader

MAX_RETURNS = 4


class Definer:
    def __init__(self, reader: Reader, groups: Groups, declarations: Declarations) -> None:
        self._reader = reader
        self._groups = groups
        self._scopes = reader.facts.scopes
        self._symbols = reader.facts.symbols
        self._definitions: list[tuple[Symbol, Captures]] = []
        self._declarations = declarations

    def open_scopes(self) -> None:
        """Nest blocks and definitions by their byte ranges."""
        reader, scopes = self._reader, self._scopes
        found = merged(self._groups["definition"] + self._groups["scope"])
        found.sort(key=lambda match: (match[1].start_byte, -_last(match[1], match[3]).end_byte))
        open_scopes: list[tuple[int, int]] = []

        def close_until(position: int) -> None:
            while open_scopes and open_scopes[-1][0] <= position:
                end, scope = open_scopes.pop()
                reader.scope_starts.append(end)
                reader.scope_ids.append(scopes[scope].parent)

        for _, node, shape, captures in found:
            close_until(node.start_byte)
            parent = open_scopes[-1][1] if open_scopes else 0
            last = _last(node, captures)
            scope = Scope(parent, -1, shape.kind or "block", node.start_point[0] + 1, last.end_point[0] + 1)
            if shape.group == "definition":
                scope.symbol = reader.defined[node.id] = len(self._symbols)
                self._define(node, shape, captures, scope)
            open_scopes.append((last.end_byte, len(scopes)))
            reader.scope_starts.append(node.start_byte)
            reader.scope_ids.append(len(scopes))
            scopes.append(scope)
        close_until(len(reader.source) + 1)

    def add_expressions(self) -> None:
        """Types, supertypes and returned values, which can be read once the scopes are known."""
        reader = self._reader
        for symbol, captures in self._definitions:
            for key, nodes in captures.items():
                if key == "type":
                    symbol.type = reader.expr(nodes[0])
                elif key == "owner":
                    symbol.owner = reader.expr(nodes[0])
                elif key == "owner.value":
                    symbol.owner = Part(reader.expr(nodes[0]), TYPE_OF)
                elif key == "extends":
                    symbol.supertypes = reader.exprs(nodes)
                elif key == "value":
                    symbol.values = (reader.expr(nodes[0]),)
            if "qualified" in captures and type(path := reader.expr(captures["qualified"][0])) is Member:
                symbol.owner = path.owner
        for _, node, shape, captures in self._groups["supertype"]:
            if owner := self._enclosing(node):
                bases = reader.exprs(captures[shape.anchor])
                # `@supertype.static` gives its members to the type itself.
                owner.supertypes += tuple([Part(base, TYPE_OF) for base in bases]) if shape.kind else bases
        for _, node, _, _ in self._groups["return"]:
            owner = self._enclosing(node)
            # Under a declared type only a returned lambda matters: that type says what its parameters are.
            if owner and (owner.type is None or node.id in reader.defined) and len(owner.values) < MAX_RETURNS:
                owner.values += (reader.expr(node),)

    def _define(self, node: Node, shape: Shape, captures: Captures, scope: Scope) -> None:
        name_node, kind, around = captures["name"][0] if "name" in captures else None, shape.kind, scope.parent
        name = shape.name or (self._reader.text(name_node).strip("\"'`") if name_node else "")
        if kind == "constructor" and not name and around:
            name = self._symbols[self._scopes[around].symbol].name
        if kind == "function" and (
            self._scopes[around].kind in TYPE_KINDS or "owner" in captures or "owner.value" in captures
        ):
            kind = "method"
        line = name_node.start_point[0] + 1 if name_node else scope.line
        symbol = Symbol(name, kind, line, around, node.start_byte, None, (), shape.modifiers, len(self._scopes))
        symbol.end_line = scope.end_line
        if name or kind == "extension":
            self._declarations[len(self._symbols)] = (node, name_node or node, captures)
        self._symbols.append(symbol)
        self._definitions.append((symbol, captures))

    def _enclosing(self, node: Node) -> Symbol | None:
        """The definition around a node, which is never the node itself."""
        scope = self._reader.scope_at(node.start_byte - 1)
        while scope and self._scopes[scope].symbol < 0:
            scope = self._scopes[scope].parent
        return self._symbols[self._scopes[scope].symbol] if scope else None


def _last(node: Node, captures: Captures) -> Node:
    """Where a scope ends: some grammars put a body beside its header."""
    return captures["until"][0] if "until" in captures else node
