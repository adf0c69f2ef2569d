"""What other files can observe of a file, name by name and free of positions."""

from dataclasses import dataclass, field

from stillroom.graph.resolve.names import END
from stillroom.graph.resolve.unit import Def, Unit, is_callable, is_injected
from stillroom.syntax.facts import (
    LOCAL_KINDS,
    TYPE_KINDS,
    Apply,
    Defined,
    Expr,
    Literal,
    Member,
    Operation,
    Part,
    Result,
    extended_name,
    filed_under,
    parts_of,
)

# The resolver asks for these by itself, so the code that depends on them names only their type.
_IMPLICIT_MEMBERS = frozenset(
    {"()", "next", "iterator", "Target", "initialize", "call", "invoke", "operator->", "operator[]"}
)


@dataclass
class Entry:
    shape: list[object] = field(default_factory=list)
    """Equal for two versions of a file only if the name resolves alike in both."""
    mentions: set[str] = field(default_factory=set)
    """The names that its meaning depends on."""


def outline(unit: Unit) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    for definition in unit.defs:
        symbol = definition.symbol
        if symbol.kind not in LOCAL_KINDS or "field" in symbol.modifiers:
            is_default = "default" in symbol.modifiers and unit.language.exports
            names = (
                symbol.name or extended_name(symbol),
                filed_under(symbol) * (symbol.kind == "macro"),
                "default" if is_default else "",
            )
            for name in filter(None, (*names, extended_name(symbol) if _is_implicit(definition) else "")):
                _Describer(unit, entries.setdefault(name, Entry())).definition(definition)
    for imported in unit.facts.imports:
        entry = entries.setdefault("*" if imported.name == "*" else imported.alias, Entry())
        entry.shape.append((imported.module, imported.name, imported.modifiers, unit.scope_entities[imported.scope]))
        if "default" in imported.modifiers:
            entry.mentions.add("default")
        entry.mentions.update(imported.module.replace("::", ".").split("."), [imported.name])
    entries.pop("", None)
    return entries


def _is_implicit(member: Def) -> bool:
    name = member.symbol.name or "()"
    is_special = name in _IMPLICIT_MEMBERS or name.startswith("__") or name.isdecimal()
    return is_special or member.kind in ("constructor", "generic")


class _Describer:
    def __init__(self, unit: Unit, entry: Entry) -> None:
        self._unit = unit
        self._add = entry.shape.append
        self._mentions = entry.mentions
        self._seen: dict[object, int] = {}

    def definition(self, definition: Def) -> None:
        if self._again(definition):
            return
        unit, symbol = self._unit, definition.symbol
        self._add((symbol.name, symbol.kind, symbol.label, symbol.modifiers, symbol.decorators))
        self._add((unit.entity_ids.get(definition.index), unit.scope_entities[symbol.scope]))
        at = END if symbol.body >= 0 else symbol.at - 1
        for expressions in ((symbol.type, symbol.owner), symbol.supertypes, symbol.values):
            self._add(len(expressions))
            for expression in expressions:
                self._expression(expression, definition.header_scope, at)
        inside = [member for defs in unit.declared.get(symbol.body, {}).values() for member in defs]
        if is_callable(definition):
            inside = [*definition.parameters, *(member for member in inside if member.kind == "generic")]
        elif symbol.kind != "protocol" and symbol.name:
            inside = [member for member in inside if _is_implicit(member)]
        for member in inside:
            self.definition(member)
        if holder := definition.holder:
            self._context(definition, holder)

    def _context(self, definition: Def, holder: Def) -> None:
        """What a symbol takes from its surroundings: `self`, or the types expected of the lambda that it is in."""
        if holder.kind in TYPE_KINDS and (holder.symbol.name or holder.symbol.owner):
            self._add(holder.symbol.name)
            self._expression(holder.symbol.owner, holder.symbol.scope, END)
        elif definition.kind == "parameter" or not holder.symbol.name:
            self._add((holder.symbol.decorators, [parameter is definition for parameter in holder.parameters]))
            if is_injected(holder):
                self._mentions.add(definition.symbol.name)
            use = self._unit.uses.get(holder.index)
            if isinstance(use, tuple):
                self._expression(Result(use[0]), 0, 0)
            elif use or holder.symbol.supertypes or not holder.symbol.name:
                self.definition(use or holder)

    def _expression(self, expression: Expr, scope: int, at: int) -> None:
        match expression:
            case str():
                self._name(expression, scope, at)
            case Member(_, name):
                self._mentions.add(name)
                self._add(name)
            case Result(index) if not self._again(index):
                call = self._unit.facts.calls[index]
                self._add((call.kind, call.labels, len(call.arguments)))
                for part in (call.callee, *call.arguments):
                    self._expression(part, call.scope, call.at)
            case Defined(index):
                self.definition(self._unit.defs[index])
            case Literal(kind, text):
                self._add((kind, text if kind == "number" else ""))
            case Part(_, detail) | Operation(detail, _, _):
                self._add(detail)
            case Apply(_, arguments):
                self._add(len(arguments))
        self._add(type(expression))
        for part in parts_of(expression):
            self._expression(part, scope, at)

    def _name(self, name: str, scope: int, at: int) -> None:
        unit, is_local = self._unit, False
        self._add(name)
        while scope >= 0:
            found = unit.declared.get(scope, {}).get(name, ())
            for definition in found:
                is_live = definition.symbol.at <= at, at < definition.symbol.until
                self._add(is_live if len(found) > 1 or definition.kind == "local" else None)
                if definition.kind in LOCAL_KINDS:
                    is_local = is_local or unit.language.hoists or definition.kind == "parameter"
                    self.definition(definition)
            scope = unit.facts.scopes[scope].parent
        if not is_local:
            self._mentions.add(name)

    def _again(self, key: object) -> bool:
        if key in self._seen:
            self._add(self._seen[key])
            return True
        self._seen[key] = len(self._seen)
        return False
