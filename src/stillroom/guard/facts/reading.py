"""What the readers of one file's sites share."""

import re
from functools import cached_property

from stillroom.graph.calls import targets_in
from stillroom.graph.resolve import Resolver
from stillroom.graph.resolve.names import END, Want
from stillroom.graph.resolve.unit import Unit
from stillroom.graph.resolve.values import Outside
from stillroom.guard.facts.naming import UNKNOWN, name_of, own_name
from stillroom.syntax.facts import CALLABLE_KINDS, Apply, Either, Expr, Member, Result, dotted, parts_of

Site = tuple[int, list[str]]
"""A line, and `trait=value` pairs."""

_DECORATOR_NAME = re.compile(r"(?:@|#!?\[|\[)?\s*([\w.:\\]+)")


class Reading:
    def __init__(self, resolver: Resolver, unit: Unit) -> None:
        self.resolver = resolver
        self.unit = unit
        self.facts = unit.facts

    @cached_property
    def callees(self) -> list[str]:
        """For each call, the name of what it calls; empty for a local value."""
        names = []
        for call, target in zip(self.facts.calls, targets_in(self.resolver, self.unit), strict=True):
            if target.definition:
                name = own_name(target.definition)
            elif type(target.callee) is Outside:
                name = name_of(target.callee)
            else:
                name = UNKNOWN + call.name if type(call.callee) is Member else ""
            names.append(name)
        return names

    @cached_property
    def caught(self) -> dict[int, str]:
        """For each scope in a catch block, the name that the error has there, which may be empty."""
        scopes = self.facts.scopes
        caught: dict[int, str] = {}
        for number, scope in enumerate(scopes):
            if scope.kind == "catch":
                declared = self.unit.declared.get(number, {})
                caught[number] = next((name for name in declared if declared[name][0].symbol.line == scope.line), "")
            elif scope.parent in caught and scope.kind not in CALLABLE_KINDS:
                caught[number] = caught[scope.parent]
        return caught

    def type_name(self, expression: Expr, scope: int) -> str:
        """The name of a type as it is written, before aliases are followed."""
        while isinstance(expression, Apply | Either):
            expression = next(iter(parts_of(expression)), None)
        if type(expression) is Result:
            return self.callees[expression.call]
        if not dotted(expression):
            return ""
        return name_of(self.resolver.types.reference(expression, self.unit, scope)) or dotted(expression)

    def decorator_name(self, decorator: str, scope: int) -> str:
        """Empty for a struct tag."""
        if not (found := _DECORATOR_NAME.match(decorator)):
            return ""
        first, *rest = re.split(r"[.:\\]+", found[1].strip(".:\\"))
        expression: Expr = first
        for part in rest:
            expression = Member(expression, part)
        want = Want.VALUE if self.unit.language.hoists else Want.TYPE
        name = name_of(self.resolver.values.reference(expression, self.unit, scope, END, want)) if first else ""
        return name or (UNKNOWN + rest[-1] if rest else first)

    def mentions(self, expression: Expr, name: str) -> bool:
        if type(expression) is Result:
            call = self.facts.calls[expression.call]
            return any(self.mentions(part, name) for part in (call.callee, *call.arguments))
        return expression == name or any(self.mentions(part, name) for part in parts_of(expression))
