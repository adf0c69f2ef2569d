"""One file's facts, arranged for look-up."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from stillroom.syntax.facts import (
    CALLABLE_KINDS,
    LOCAL_KINDS,
    TYPE_KINDS,
    Defined,
    Facts,
    Import,
    Result,
    Symbol,
    extended_name,
    filed_under,
)
from stillroom.syntax.language import Language

_FILED_APART = ("macro", "constructor")
_GETTERS = ("property", "getter")
CONSTRUCTORS = "<constructors>"
"""Where a type files the constructors that are named after it, so that they do not hide it."""


class Def:
    """A symbol in its file. There is one for each, so they compare by identity."""

    __slots__ = ("index", "kind", "symbol", "unit")

    def __init__(self, unit: Unit, index: int, symbol: Symbol) -> None:
        self.unit = unit
        self.index = index
        self.symbol = symbol
        self.kind = symbol.kind
        if self.kind == "method" and (symbol.decorators or symbol.modifiers) and _is_getter(symbol):
            self.kind = "property"

    def __repr__(self) -> str:
        return f"<{self.kind} {self.symbol.name} at {self.unit.path}:{self.symbol.line}>"

    @property
    def header_scope(self) -> int:
        """The scope in which its declared types are read, where its own generics are visible."""
        return self.symbol.body if self.symbol.body >= 0 else self.symbol.scope

    @property
    def parameters(self) -> list[Def]:
        parameters = self.unit.parameters.get(self.symbol.body, [])
        return parameters[1:] if self.symbol.owner and "implied" in self.symbol.modifiers else parameters

    @property
    def arity(self) -> int:
        """How many generics it declares."""
        return len(self.unit.generics.get(self.symbol.body, ()))

    @property
    def written(self) -> Def:
        """For a method that is only implied by a function, whose first parameter is its receiver: that function."""
        symbol = self.symbol
        return self.unit.defs[self.unit.facts.scopes[symbol.body].symbol] if symbol.owner and symbol.body > 0 else self

    @property
    def home(self) -> str:
        """The name of the type or namespace that it is a member of."""
        holder = self if self.symbol.owner is not None else self.holder
        return (extended_name(holder.symbol) or holder.symbol.name) if holder else ""

    @property
    def key(self) -> str:
        """The name by which it is found."""
        symbol = self.symbol
        if self.kind == "constructor" and symbol.name == self.home:
            return CONSTRUCTORS
        return symbol.name or ("()" if "call" in symbol.modifiers else "")

    @property
    def holder(self) -> Def | None:
        """The definition directly around it."""
        scopes, scope = self.unit.facts.scopes, self.symbol.scope
        while scope and scopes[scope].symbol < 0:
            scope = scopes[scope].parent
        return self.unit.defs[scopes[scope].symbol] if scope else None


def _is_getter(symbol: Symbol) -> bool:
    return "get" in symbol.modifiers or any(decorator.endswith(_GETTERS) for decorator in symbol.decorators)


class Unit:
    def __init__(self, path: str, language: Language, facts: Facts) -> None:
        self.path = path
        self.language = language
        self.facts = facts
        self.defs = [Def(self, index, symbol) for index, symbol in enumerate(facts.symbols)]
        self.declared: dict[int, dict[str, list[Def]]] = {0: {}}
        """For each scope, its names. A type's scope also has the properties that its methods assign."""
        self.parameters: dict[int, list[Def]] = {}
        self.generics: dict[int, list[Def]] = {}
        self.extensions: dict[str, list[Def]] = {}
        """By the name of the type that they add to."""
        self.imported: dict[int, dict[str, list[Import]]] = {}
        """For each scope, its imports by alias; wildcards are under `*`."""
        for definition in self.defs:
            self._file(definition)
        for imported in facts.imports:
            if "include" not in imported.modifiers and (alias := "*" if imported.name == "*" else imported.alias):
                self.imported.setdefault(imported.scope, {}).setdefault(alias, []).append(imported)
        self.guessed_imports = [imported for imported in facts.imports if "guessed" in imported.modifiers]

    def _file(self, definition: Def) -> None:
        symbol = definition.symbol
        if symbol.kind == "parameter":
            self.parameters.setdefault(symbol.scope, []).append(definition)
        elif symbol.kind == "generic" and symbol.name not in self.declared.get(symbol.scope, ()):
            self.generics.setdefault(symbol.scope, []).append(definition)
        if symbol.name and symbol.owner is None and not symbol.modifiers and symbol.kind not in _FILED_APART:
            self.declared.setdefault(symbol.scope, {}).setdefault(symbol.name, []).append(definition)
            return
        scopes = [symbol.scope]
        if symbol.owner is not None or symbol.kind == "macro":
            self.extensions.setdefault(filed_under(symbol), []).append(definition)
            if symbol.owner is not None or not self.language.includes:  # A preprocessor's macro is a name like others.
                return
            scopes = [0]
        if symbol.modifiers and ("assigned" in symbol.modifiers or "field" in symbol.modifiers):
            owners = [owner.symbol.body for owner in self.around(symbol.scope) if owner.kind in TYPE_KINDS][:1]
            scopes = owners if "assigned" in symbol.modifiers else scopes + owners
        if name := symbol.name if symbol.name and symbol.kind != "constructor" else definition.key:
            for scope in scopes:
                self.declared.setdefault(scope, {}).setdefault(name, []).append(definition)

    def around(self, scope: int) -> Iterator[Def]:
        """The definitions that enclose a scope, innermost first."""
        scopes = self.facts.scopes
        while scope:
            if scopes[scope].symbol >= 0:
                yield self.defs[scopes[scope].symbol]
            scope = scopes[scope].parent

    @cached_property
    def uses(self) -> dict[int, tuple[int, int] | Def]:
        """Where each lambda or object literal stands: a call and a position in it, or the symbol that gets it."""
        return self._places_of(Defined)

    @cached_property
    def places(self) -> dict[int, tuple[int, int] | Def]:
        """The same for the result of each call."""
        return self._places_of(Result)

    def _places_of(self, form: type[Defined | Result]) -> dict[int, tuple[int, int] | Def]:
        def key(value: Defined | Result) -> int:
            return value.symbol if isinstance(value, Defined) else value.call

        found: dict[int, tuple[int, int] | Def] = {}
        for definition in self.defs:
            for value in definition.symbol.values:
                if isinstance(value, form):
                    found[key(value)] = definition
        for index, call in enumerate(self.facts.calls):
            for position, argument in enumerate(call.arguments):
                if isinstance(argument, form):
                    found[key(argument)] = (index, position)
        return found

    @cached_property
    def entities(self) -> dict[int, str]:
        """The qualified name of each symbol that is an entity: one that has a name, and is not local."""
        names: dict[int, str] = {}
        scopes, assigned = self.facts.scopes, set()
        qualifiers = [""]
        for scope in scopes[1:]:
            own = _own_name(self.facts.symbols[scope.symbol]) if scope.symbol >= 0 else ""
            qualifiers.append(f"{qualifiers[scope.parent]}{own}." if own else qualifiers[scope.parent])
        for definition in self.defs:
            symbol = definition.symbol
            if symbol.kind in LOCAL_KINDS or not (symbol.name or symbol.owner) or "implied" in symbol.modifiers:
                continue
            place = symbol.scope
            if "assigned" in symbol.modifiers:
                owner = next((outer for outer in self.around(place) if outer.kind in TYPE_KINDS), None)
                if owner is None or (owner, symbol.name) in assigned:
                    continue
                assigned.add((owner, symbol.name))
                place = owner.symbol.body
            elif (
                symbol.kind == "property"
                and (outer := definition.holder)
                and not (outer.symbol.name or outer.symbol.owner)
            ):
                continue  # The keys of object literals would outnumber everything else.
            names[definition.index] = qualifiers[place] + _own_name(symbol)
        return names

    @cached_property
    def entity_ids(self) -> dict[int, str]:
        """`path::Qualified.name`, which edits elsewhere leave alone; the second of one name ends in `#2`."""
        ids: dict[int, str] = {}
        seen: dict[str, int] = {}
        for index, name in self.entities.items():
            count = seen[name] = seen.get(name, 0) + 1
            ids[index] = f"{self.path}::{name}" if count == 1 else f"{self.path}::{name}#{count}"
        return ids

    @cached_property
    def scope_entities(self) -> list[str]:
        """For each scope, the id of the nearest entity around it. That of the file is its path."""
        ids, entities = self.entity_ids, [self.path]
        for scope in self.facts.scopes[1:]:
            entities.append(ids.get(scope.symbol) or entities[scope.parent])
        return entities


def _own_name(symbol: Symbol) -> str:
    """`Type.method` for a method that is declared apart from its type."""
    return symbol.name if symbol.owner is None else ".".join(filter(None, (extended_name(symbol), symbol.name)))


def is_callable(definition: Def) -> bool:
    return definition.kind in CALLABLE_KINDS


def is_static(definition: Def) -> bool:
    return "static" in definition.symbol.modifiers


def is_injected(function: Def) -> bool:
    """Whether pytest fills its parameters, each from the fixture of that name."""
    return function.unit.language.self_parameter and (function.symbol.name.startswith("test") or is_fixture(function))


def is_fixture(function: Def) -> bool:
    return any(decorator.partition("(")[0].endswith("fixture") for decorator in function.symbol.decorators)


def is_type(definition: Def) -> bool:
    return definition.kind in TYPE_KINDS or definition.kind in ("generic", "namespace")
