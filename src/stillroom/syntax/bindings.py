"""Variables, properties and parameters as symbols."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from stillroom.syntax import forms
from stillroom.syntax.captures import Match, Shape, merged
from stillroom.syntax.facts import CALLABLE_KINDS, TYPE_KINDS, Defined, Expr, Member, Part, Symbol

if TYPE_CHECKING:
    from tree_sitter import Node

    from stillroom.syntax.headers import Declarations
    from stillroom.syntax.language import Captures
    from stillroom.syntax.reader import Reader


class Binder:
    def __init__(self, reader: Reader, matches: list[Match], declarations: Declarations) -> None:
        self._reader = reader
        self._matches = matches
        self._symbols = reader.facts.symbols
        self._patterns = reader.language.patterns
        self._declarations = declarations

    def note_locals(self) -> None:
        reader = self._reader
        for _, _, shape, captures in self._matches:
            if shape.kind in ("local", "parameter") and "name" in captures:
                for leaf, _ in self._leaves(captures["name"][0], None):
                    reader.locals.setdefault(reader.text(leaf), set()).add(reader.scope_at(leaf.start_byte))

    def bind_all(self) -> None:
        matches = merged(self._matches, by_name=True)
        matches.sort(key=lambda match: (match[3]["name"][0] if "name" in match[3] else match[1]).start_byte)
        for _, node, shape, captures in matches:
            self._bind(node, shape, captures)
        if name := self._reader.language.implicit_parameter:
            declaring = {symbol.scope for symbol in self._symbols if symbol.kind == "parameter"}
            lambdas = [symbol for symbol in self._symbols if symbol.kind == "lambda" and symbol.body not in declaring]
            self._symbols += [Symbol(name, "parameter", s.line, s.body, s.at, modifiers=("implicit",)) for s in lambdas]

    def _bind(self, node: Node, shape: Shape, captures: Captures) -> None:
        target = captures["name"][0] if "name" in captures else None
        whole = self._unnamed(target or node, shape, captures)
        is_pattern = target is not None and target.type in self._patterns
        if is_pattern and whole.kind != "parameter":
            leaves = list(self._leaves(target, "whole"))
            if len(leaves) == 1 and leaves[0][1] == "whole":
                target = leaves[0][0]
                is_pattern = target.type in self._patterns
        if is_pattern:
            self._destructure(whole, node, target, captures)
            return
        whole.name = shape.name or (self._bound_name(target, whole) if target else "")
        if whole.kind == "parameter":
            self._symbols.append(whole)
        elif whole.name:
            self._add(whole, node, target or node, captures)

    def _unnamed(self, target: Node, shape: Shape, captures: Captures) -> Symbol:
        reader = self._reader
        scope = reader.scope_at((captures["inside"][0] if "inside" in captures else target).start_byte)
        symbol = Symbol("", shape.kind, target.start_point[0] + 1, scope, target.end_byte, None, (), shape.modifiers)
        if "type" in captures:
            symbol.type = reader.expr(captures["type"][0])
        if shape.value:
            given = captures[shape.value][0]
            value = reader.expr(given)
            for how in shape.parts:
                value = Part(value, how)
            if value is not None:
                symbol.values = (value,)
            if given.end_byte > symbol.at:
                symbol.at = given.end_byte
            if shape.kind == "parameter":
                symbol.modifiers += ("optional",)
        if "within" in captures:
            symbol.at, symbol.until = captures["within"][0].byte_range
            symbol.scope = scope = reader.scope_at(symbol.at)
        if shape.kind == "variable":
            holder = reader.facts.scopes[scope].kind if scope else "namespace"
            symbol.kind = "property" if holder in TYPE_KINDS else "variable" if holder == "namespace" else "local"
        if "owner" in captures:
            symbol.owner = reader.expr(captures["owner"][0])
        if "label" in captures:
            symbol.label = reader.text(captures["label"][0])
        return symbol

    def _destructure(self, whole: Symbol, node: Node, target: Node | None, captures: Captures) -> None:
        kind, value = whole.kind, whole.values[0] if whole.values else None
        if kind == "parameter" or whole.type is not None:
            value = Defined(len(self._symbols))
            whole.kind, kind = ("parameter", "local") if kind == "parameter" else ("local", kind)
            self._symbols.append(whole)
        for leaf, part in self._leaves(target, value):
            symbol = Symbol("", kind, leaf.start_point[0] + 1, whole.scope, whole.at, None, (part,), whole.modifiers)
            symbol.name = self._bound_name(leaf, symbol)
            if symbol.name:
                self._add(symbol, node, leaf, captures)

    def _leaves(self, node: Node | None, value: Expr) -> Iterator[tuple[Node, Expr]]:
        if node and (split := self._patterns.get(node.type)):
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
        index, is_variable = len(self._symbols), symbol.kind in ("variable", "property", "local")
        value = symbol.values[0] if symbol.values else None
        if type(value) is Defined and is_variable and _only_names(symbol, self._symbols[value.symbol]):
            index, symbol = value.symbol, _name_definition(self._symbols[value.symbol], symbol)
        else:
            self._symbols.append(symbol)
        if is_variable and symbol.kind != "local":
            symbol.end_line = symbol.end_line or node.end_point[0] + 1
            self._declarations[index] = (node, name_node, captures)


def _only_names(variable: Symbol, defined: Symbol) -> bool:
    """`const f = () => {}` defines one thing, a function, where the variable would otherwise hide it."""
    is_plain = defined.kind == "lambda" or (defined.kind == "class" and variable.type is None)
    return is_plain and not defined.name and defined.scope == variable.scope and "assigned" not in variable.modifiers


def _name_definition(defined: Symbol, variable: Symbol) -> Symbol:
    if defined.kind in CALLABLE_KINDS:
        defined.kind = "method" if variable.kind == "property" else "function"
        defined.supertypes = () if variable.type is None else (variable.type,)
    defined.name, defined.line = variable.name, variable.line
    defined.modifiers += (*variable.modifiers, "variable")
    return defined
