"""From a file's captures to its scopes and the symbols in them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from stillroom.syntax import forms
from stillroom.syntax.facts import CALLABLE_KINDS, TYPE_KINDS, TYPE_OF, Defined, Expr, Member, Part, Scope, Symbol
from stillroom.syntax.headers import describe

if TYPE_CHECKING:
    from tree_sitter import Node

    from stillroom.syntax.language import Captures
    from stillroom.syntax.reader import Reader

MAX_RETURNS = 4
Matches = list[tuple[int, str, "Captures"]]


def modifiers_in(captures: Captures) -> tuple[str, ...]:
    return tuple([key[9:] for key in captures if key.startswith("modifier.")])


class SymbolBuilder:
    def __init__(self, reader: Reader, groups: dict[str, Matches]) -> None:
        self._reader = reader
        self._groups = groups
        self._scopes = reader.facts.scopes
        self._symbols = reader.facts.symbols
        self._definitions: list[tuple[Symbol, Node, Captures]] = []
        self._declarations: dict[int, tuple[Node, Node, Captures]] = {}
        """For each symbol that has a header: its whole node, its name and its captures."""

    def open_scopes(self) -> None:
        """Nest blocks and definitions by their byte ranges."""
        reader, scopes = self._reader, self._scopes
        found = _merged(self._groups["definition"] + self._groups["scope"], None)
        found.sort(key=lambda entry: (entry[0].start_byte, -_last(entry[0], entry[2]).end_byte))
        open_scopes: list[tuple[int, int]] = []

        def close_until(position: int) -> None:
            while open_scopes and open_scopes[-1][0] <= position:
                end, scope = open_scopes.pop()
                reader.scope_starts.append(end)
                reader.scope_ids.append(scopes[scope].parent)

        for node, key, captures in found:
            close_until(node.start_byte)
            parent = open_scopes[-1][1] if open_scopes else 0
            group, _, kind = key.partition(".")
            last = _last(node, captures)
            scope = Scope(parent, -1, kind or "block", node.start_point[0] + 1, last.end_point[0] + 1)
            if group == "definition":
                scope.symbol = reader.defined[node.id] = len(self._symbols)
                self._define(node, kind, captures, scope)
            open_scopes.append((last.end_byte, len(scopes)))
            reader.scope_starts.append(node.start_byte)
            reader.scope_ids.append(len(scopes))
            scopes.append(scope)
        close_until(len(reader.source) + 1)

    def note_locals(self) -> None:
        reader = self._reader
        for _, key, captures in self._groups["binding"]:
            if key in ("binding.local", "binding.parameter") and "name" in captures:
                for leaf, _ in self._leaves(captures["name"][0], None):
                    reader.locals.setdefault(reader.text(leaf), set()).add(reader.scope_at(leaf.start_byte))

    def finish(self) -> None:
        """Add what needs expressions, which in turn need the scopes."""
        reader = self._reader
        for symbol, _, captures in self._definitions:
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
        for _, key, captures in self._groups["supertype"]:
            if owner := self._enclosing(captures[key][0]):
                bases = reader.exprs(captures[key])
                # `@supertype.static` gives its members to the type itself.
                owner.supertypes += bases if key == "supertype" else tuple([Part(base, TYPE_OF) for base in bases])
        for _, key, captures in self._groups["return"]:
            owner = self._enclosing(captures[key][0])
            node = captures[key][0]
            # Under a declared type only a returned lambda matters: that type says what its parameters are.
            if owner and (owner.type is None or node.id in reader.defined) and len(owner.values) < MAX_RETURNS:
                owner.values += (reader.expr(node),)
        bindings = _merged(self._groups["binding"], "name")
        for node, key, captures in sorted(bindings, key=lambda entry: entry[2].get("name", entry[:1])[0].start_byte):
            self._bind(node, key[8:], captures)
        if name := reader.language.implicit_parameter:
            declaring = {symbol.scope for symbol in self._symbols if symbol.kind == "parameter"}
            lambdas = [symbol for symbol in self._symbols if symbol.kind == "lambda" and symbol.body not in declaring]
            self._symbols += [Symbol(name, "parameter", s.line, s.body, s.at, modifiers=("implicit",)) for s in lambdas]
        describe(reader, self._declarations, self._groups)

    def _define(self, node: Node, kind: str, captures: Captures, scope: Scope) -> None:
        name_node = captures["name"][0] if "name" in captures else None
        name = _fixed_name(captures) or (self._reader.text(name_node).strip("\"'`") if name_node else "")
        if kind == "constructor" and not name and scope.parent:
            name = self._symbols[self._scopes[scope.parent].symbol].name
        if kind == "function" and (
            "owner" in captures or "owner.value" in captures or self._kind_of_scope(scope.parent) in TYPE_KINDS
        ):
            kind = "method"
        line = name_node.start_point[0] + 1 if name_node else scope.line
        symbol = Symbol(
            name, kind, line, scope.parent, node.start_byte, body=len(self._scopes), end_line=scope.end_line
        )
        symbol.modifiers = modifiers_in(captures)
        if name or kind == "extension":
            self._declarations[len(self._symbols)] = (node, name_node or node, captures)
        self._symbols.append(symbol)
        self._definitions.append((symbol, node, captures))

    def _bind(self, node: Node, kind: str, captures: Captures) -> None:
        reader = self._reader
        target = captures["name"][0] if "name" in captures else None
        declared = value = None
        fixed = ""
        visible_from = (target or node).end_byte
        modifiers: tuple[str, ...] = ()
        for key, nodes in captures.items():
            if key == "type":
                declared = reader.expr(nodes[0])
            elif key.startswith("value"):
                value = reader.expr(nodes[0])
                for how in key.split(".")[1:]:
                    value = Part(value, how)
                visible_from = max(visible_from, nodes[0].end_byte)
                modifiers += ("optional",) if kind == "parameter" else ()
            elif key.startswith("modifier."):
                modifiers += (key[9:],)
            elif key.startswith("named."):
                fixed = key[6:]
        scope = reader.scope_at((captures["inside"][0] if "inside" in captures else target or node).start_byte)
        if "within" in captures:
            visible_from = captures["within"][0].start_byte
            scope = reader.scope_at(visible_from)
        if kind == "variable":
            holder = self._kind_of_scope(scope)
            kind = "property" if holder in TYPE_KINDS else "variable" if holder in ("", "namespace") else "local"
        line = (target or node).start_point[0] + 1
        whole = Symbol("", kind, line, scope, visible_from, declared, () if value is None else (value,), modifiers)
        if "within" in captures:
            whole.until = captures["within"][0].end_byte
        if "owner" in captures:
            whole.owner = reader.expr(captures["owner"][0])
        if "label" in captures:
            whole.label = reader.text(captures["label"][0])
        if target and target.type in reader.language.patterns and kind != "parameter":
            leaves = list(self._leaves(target, "whole"))
            target = leaves[0][0] if len(leaves) == 1 and leaves[0][1] == "whole" else target
        if target is None or target.type not in reader.language.patterns:
            whole.name = fixed or (self._bound_name(target, whole) if target else "")
            if whole.name or kind == "parameter":
                self._add(whole, node, target or node, captures)
            return
        if kind == "parameter" or declared is not None:
            value = Defined(len(self._symbols))
            whole.kind, kind = kind if kind == "parameter" else "local", "local" if kind == "parameter" else kind
            self._symbols.append(whole)
        for leaf, part in self._leaves(target, value):
            symbol = Symbol("", kind, leaf.start_point[0] + 1, scope, visible_from, None, (part,), modifiers)
            symbol.name = self._bound_name(leaf, symbol)
            if symbol.name:
                self._add(symbol, node, leaf, captures)

    def _leaves(self, node: Node | None, value: Expr) -> Iterator[tuple[Node, Expr]]:
        if node and (split := self._reader.language.patterns.get(node.type)):
            for child, part in split(self._reader, node, value):
                yield from self._leaves(child, part) if child != node else [(node, part)]
        elif node:
            yield node, value

    def _bound_name(self, target: Node, symbol: Symbol) -> str:
        """The name that a target binds. Assigning to a member of `self` makes the symbol a property."""
        reader = self._reader
        if not target.named_child_count or reader.language.forms.get(target.type) is forms.name:
            return reader.text(target).strip("`")
        bound = reader.expr(target)
        if type(bound) is Member and type(bound.owner) is str and bound.owner in reader.language.self_names:
            symbol.kind = "property"
            symbol.modifiers += ("assigned",)
            return bound.name
        return ""

    def _add(self, symbol: Symbol, node: Node, name_node: Node, captures: Captures) -> None:
        index = len(self._symbols)
        if symbol.kind in ("variable", "property", "local"):
            named = self._anonymous_value(symbol)
            if named is not None:
                index, symbol = named, self._name_definition(self._symbols[named], symbol)
            if symbol.kind != "local":
                symbol.end_line = symbol.end_line or node.end_point[0] + 1
                self._declarations[index] = (node, name_node, captures)
        if index == len(self._symbols):
            self._symbols.append(symbol)

    def _anonymous_value(self, symbol: Symbol) -> int | None:
        """`const f = () => {}` defines one thing, a function, where the variable would otherwise hide it."""
        value = symbol.values[0] if symbol.values else None
        if type(value) is not Defined or "assigned" in symbol.modifiers:
            return None
        defined = self._symbols[value.symbol]
        is_plain = defined.kind == "lambda" or (defined.kind == "class" and symbol.type is None)
        return value.symbol if is_plain and not defined.name and defined.scope == symbol.scope else None

    @staticmethod
    def _name_definition(defined: Symbol, variable: Symbol) -> Symbol:
        if defined.kind in CALLABLE_KINDS:
            defined.kind = "method" if variable.kind == "property" else "function"
            defined.supertypes = () if variable.type is None else (variable.type,)
        defined.name, defined.line = variable.name, variable.line
        defined.modifiers += (*variable.modifiers, "variable")
        return defined

    def _kind_of_scope(self, scope: int) -> str:
        return self._scopes[scope].kind if scope else ""

    def _enclosing(self, node: Node) -> Symbol | None:
        """The definition around a node, which is never the node itself."""
        scope = self._reader.scope_at(node.start_byte - 1)
        while scope and self._scopes[scope].symbol < 0:
            scope = self._scopes[scope].parent
        return self._symbols[self._scopes[scope].symbol] if scope else None


def _fixed_name(captures: Captures) -> str:
    """The name that the query gives, as `@named.NAME`, to something that has none of its own in the source."""
    for key in captures:
        if key.startswith("named."):
            return key[6:]
    return ""


def _last(node: Node, captures: Captures) -> Node:
    """Where a scope ends: some grammars put a body beside its header."""
    return captures["until"][0] if "until" in captures else node


def _merged(matches: Matches, identity: str | None) -> list[tuple[Node, str, Captures]]:
    """Several patterns may describe one thing. Their captures add up, and the first pattern gives its kind."""
    merged: dict[object, tuple[Node, str, Captures]] = {}
    for _, key, captures in sorted(matches, key=lambda match: match[0]):
        node = captures[key][0]
        same: object = captures[identity][0].id if identity in captures and "within" not in captures else node.id
        if key == "binding.method":  # One word can declare a reader and a writer.
            same = same, _fixed_name(captures)
        if same not in merged:
            merged[same] = (node, key, captures)
        else:
            known = merged[same][2]
            known.update({name: nodes for name, nodes in captures.items() if name not in known})
    return list(merged.values())
