"""Reads the nodes of one file as text and as expressions, recording the calls that it meets."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from typing import TYPE_CHECKING

from stillroom.syntax.facts import Apply, Call, Expr, Facts, Import, Member, Result, Scope

if TYPE_CHECKING:
    from tree_sitter import Node

    from stillroom.syntax.language import Captures, Imported, Language


class Reader:
    def __init__(self, language: Language, source: bytes) -> None:
        self.language = language
        self.source = source
        self.facts = Facts([Scope(-1, end_line=source.count(b"\n") + 1)], [], [], [], [])
        self.defined: dict[int, int] = {}
        """Node id to the symbol that the node defines."""
        self.last_name: Node | None = None
        """The name that was read last, which gives a call its line."""
        self.scope_starts = [0]
        self.scope_ids = [0]
        self.read_calls: dict[int, Expr] = {}
        self.locals: dict[str, set[int]] = {}
        """The scopes that bind each name, for a language with `bare_calls`."""
        self._forms = language.forms

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode()

    def captured_text(self, captures: Captures, key: str) -> str:
        return self.text(captures[key][0]) if key in captures else ""

    def scope_at(self, position: int) -> int:
        return self.scope_ids[bisect_right(self.scope_starts, position) - 1]

    def is_local(self, name: str, position: int) -> bool:
        binding, scopes, scope = self.locals.get(name), self.facts.scopes, self.scope_at(position)
        while binding and scope >= 0:
            if scope in binding:
                return True
            # Only a block or a lambda sees the locals around it.
            scope = scopes[scope].parent if scopes[scope].symbol < 0 or scopes[scope].kind == "lambda" else -1
        return False

    def expr(self, node: Node | None) -> Expr:
        if node is None:
            return None
        form = self._forms.get(node.type)
        return form(self, node) if form else None

    def exprs(self, nodes: Iterable[Node]) -> tuple[Expr, ...]:
        return tuple([self.expr(node) for node in nodes if not node.is_extra])

    def add_call(
        self, node: Node, callee: Expr, name: Node | None, arguments: Iterable[Node], kind: str = "call"
    ) -> Expr:
        """Record a call whose callee ends in the node `name`, and stand for its result."""
        values: list[Expr] = []
        labels: dict[int, str] = {}
        for argument in arguments:
            node_type = argument.type
            if form := self._forms.get(node_type):
                values.append(form(self, argument))
            elif split := self.language.arguments.get(node_type):
                label, value = split(self, argument)
                if label:
                    labels[len(values)] = label
                values.append(self.expr(value))
            elif not argument.is_extra:
                values.append(None)
        named = callee.base if type(callee) is Apply else callee
        called = named if type(named) is str else named.name if type(named) is Member else ""
        start, calls = node.start_byte, self.facts.calls
        line = (name if called and name else node).start_point[0] + 1
        keywords = tuple([labels.get(index, "") for index in range(len(values))]) if labels else ()
        result = self.read_calls[node.id] = Result(len(calls))
        calls.append(Call(callee, called, line, self.scope_at(start), start, tuple(values), keywords, kind))
        return result

    def add_import(self, node: Node, imported: Imported, modifiers: tuple[str, ...] = ()) -> None:
        module, name, alias, own_modifiers = imported
        line, scope = node.start_point[0] + 1, self.scope_at(node.start_byte)
        self.facts.imports.append(Import(module, name, alias, line, scope, own_modifiers + modifiers))
