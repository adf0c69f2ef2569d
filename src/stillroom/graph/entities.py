"""The entities of a file, and their edges other than calls."""

from collections.abc import Iterator

from stillroom.graph.resolve import Resolver
from stillroom.graph.resolve.names import Want
from stillroom.graph.resolve.unit import Def, Unit, is_callable
from stillroom.graph.resolve.values import Module, Named, Object, Value
from stillroom.graph.tables import Row
from stillroom.syntax.facts import TYPE_KINDS, Expr, Member, dotted, parts_of


def entity_rows(resolver: Resolver, unit: Unit) -> Iterator[Row]:
    path, ids = unit.path, unit.entity_ids
    yield path, path, path.rpartition("/")[2], path, "module", 1, unit.facts.scopes[0].end_line, None, "", "", "", "", 0
    for index, qualified_name in unit.entities.items():
        definition = unit.defs[index]
        symbol = definition.symbol
        parent = unit.scope_entities[symbol.scope]
        if (symbol.owner is not None and symbol.kind != "extension") or "assigned" in symbol.modifiers:
            owner = resolver.members.self_at(unit, definition.header_scope)
            parent = (type(owner) is Object and _id(owner.type)) or parent
        yield (
            *(ids[index], path, symbol.name or qualified_name, qualified_name, definition.kind, symbol.line),
            *(symbol.end_line or symbol.line, parent, symbol.signature, symbol.doc, " ".join(symbol.modifiers)),
            *("\n".join(symbol.decorators), len(definition.parameters)),
        )


def relation_rows(resolver: Resolver, unit: Unit) -> Iterator[Row]:
    found: dict[tuple[str, str, str], int] = {}
    for source, target, kind, line in (*_structure(resolver, unit), *_references(resolver, unit)):
        if (target_id := _id(target)) and target_id != source:
            found.setdefault((source, target_id, kind), line)
    return ((unit.path, line, *edge) for edge, line in found.items())


def import_rows(resolver: Resolver, unit: Unit) -> Iterator[Row]:
    for imported in unit.facts.imports:
        if imported.module and "implied" not in imported.modifiers:
            source = resolver.names.source(unit, imported)
            target_file = _imported_file(resolver, source, resolver.names.target(unit, imported))
            nested = any(map(is_callable, unit.around(imported.scope)))
            details = imported.module, imported.name, imported.alias, target_file, " ".join(imported.modifiers)
            yield unit.path, imported.line, *details, nested


def _imported_file(resolver: Resolver, source: Value, target: Value) -> str | None:
    """The file that an import names; where it names a package of many, the one that defines what it takes."""
    for found in (target, source):
        files = resolver.index.modules(found.family).files.get(found.key, []) if type(found) is Module else []
        if len(files) == 1 or (files and type(target) is not Named):
            return min(files, key=lambda path: "test" in path.rpartition("/")[2])
    if type(target) is Named:
        return target.defs[0].unit.path
    return source.type.unit.path if type(source) is Object else None


def _id(definition: Def) -> str | None:
    return definition.unit.entity_ids.get(definition.index)


def _structure(resolver: Resolver, unit: Unit) -> Iterator[tuple[str, Def, str, int]]:
    members = resolver.members
    for definition in unit.defs:
        symbol = definition.symbol
        if symbol.kind in TYPE_KINDS and symbol.kind != "alias":
            source = unit.scope_entities[symbol.body]
            own = members.self_of(definition)
            if symbol.kind == "extension" and type(own) is Object:
                yield source, own.type, "extends", symbol.line
                source = _id(own.type) or source
            for base in members.supertypes(definition) if symbol.kind != "object" or symbol.name else ():
                if type(base) is Object:
                    conforms = base.type.kind == "protocol" and symbol.kind != "protocol"
                    yield source, base.type, "conforms" if conforms else "inherits", symbol.line
        elif symbol.kind == "method" and (source_id := _id(definition)):
            for overridden in _overridden(resolver, definition):
                yield source_id, overridden, "overrides", symbol.line


def _overridden(resolver: Resolver, method: Def) -> Iterator[Def]:
    """The nearest method of this name in each line of descent."""
    members = resolver.members
    own = members.self_at(method.unit, method.header_scope)
    passed: list[Value] = []
    for ancestor in members.lineage(own.type) if type(own) is Object else ():
        if type(ancestor) is Object and Object(ancestor.type) not in passed:
            inherited = [d for d in members.own(ancestor.type).get(method.symbol.name, ()) if d.symbol.kind == "method"]
            if method.unit.language.overloads:
                inherited = resolver.overloads.same_shape(method, inherited)
            if inherited:
                passed += [Object(above.type) for above in members.lineage(ancestor.type) if type(above) is Object]
                yield inherited[-1]


def _references(resolver: Resolver, unit: Unit) -> Iterator[tuple[str, Def, str, int]]:
    """Types that are named in declarations, and entities that are handed on as values."""
    entities, reference = unit.scope_entities, resolver.values.reference
    for definition in unit.defs:
        symbol = definition.symbol
        if symbol.type is not None and "implied" not in symbol.modifiers:
            source = unit.entity_ids.get(definition.index) or entities[symbol.scope]
            for name in _names(symbol.type):
                if type(found := resolver.types.reference(name, unit, definition.header_scope)) is Named:
                    yield source, found.defs[0], "references", symbol.line
    for call in unit.facts.calls:
        for argument in call.arguments:
            if type(argument) in (str, Member) and _may_name_an_entity(argument, unit.declared.get(call.scope, {})):
                found = reference(argument, unit, call.scope, call.at, Want.VALUE)
                if type(found) is Named and found.defs[0].kind not in ("local", "parameter", "property"):
                    yield entities[call.scope], found.defs[0], "references", call.line


def _may_name_an_entity(argument: Expr, nearest: dict[str, list[Def]]) -> bool:
    """Most arguments are the caller's own locals, which need no resolving."""
    if type(argument) is str:
        return argument not in nearest or nearest[argument][0].kind not in ("local", "parameter")
    return type(argument) is Member and type(argument.owner) is str


def _names(expression: Expr) -> Iterator[Expr]:
    if isinstance(expression, str | Member) and dotted(expression):
        yield expression
    else:
        for part in parts_of(expression):
            yield from _names(part)
