"""The members of a type: its own, those of its extensions, and those that it inherits."""

from __future__ import annotations

from stillroom.graph.resolve.memo import Collaborator
from stillroom.graph.resolve.names import Want, fitting
from stillroom.graph.resolve.platforms import platform_for
from stillroom.graph.resolve.unit import Def, Unit, is_callable, is_static
from stillroom.graph.resolve.values import (
    Module,
    Named,
    Object,
    Outside,
    Union,
    Value,
    as_instance,
    as_static,
    options_of,
    union,
)
from stillroom.syntax.facts import TYPE_KINDS, Part

MAX_OUTSIDE_NAME = 160
MAX_LINEAGE = 64
Table = dict[str, list[Def]]


class Members(Collaborator):
    def of(self, value: Value, name: str, want: Want, user: Unit) -> Value:
        """What `value.name` refers to."""
        if type(value) is Object:
            if value.static and name in ("this", "prototype"):
                return self.self_of(value.type)
            static = value.static if want is Want.CALLEE and user.language.statics_apart else None
            found = self.once((value.type, name, want, static), self._inherited, value.type, name, want, static)
            if type(found) is tuple:
                is_namespace = value.type.kind == "namespace" and user.language.includes
                return self.resolver.linkage.seen_from(user, Named(found)) if is_namespace else Named(found, value)
            if type(found) is Outside:
                base = self.resolver.generics.applied(found, value)
                return self._of_outside(base, name, want, user) if type(base) is Outside else None
            return self._fallback(value, name, want)
        if type(value) is Outside:
            return self._of_outside(value, name, want, user)
        if type(value) is Module:
            return self.resolver.names.in_module(value, name, want)
        if type(value) is Union:
            options = [self.of(option, name, want, user) for option in value.options]
            return union([option for option in options if type(option) is not Outside] or options[:1]) or options[0]
        return None

    def own(self, owner: Def) -> Table:
        """What a type declares, in all its parts and extensions."""
        table = self.once((owner, "own"), self._own, owner)
        return self._table([owner]) if table is None else table

    def parts(self, owner: Def) -> list[Def]:
        return self.once((owner, "parts"), self._parts, owner) or [owner]

    def canonical(self, owner: Def) -> Def:
        """The first part of a type that is declared in several."""
        return self._same_named(owner)[0] if owner.unit.language.merges_types else owner

    def lineage(self, owner: Def) -> list[Value]:
        """All the supertypes, nearest first, in terms of the type's own generics."""
        return self.once((owner, "lineage"), self._lineage, owner) or []

    def supertypes(self, part: Def) -> list[Value]:
        """The supertypes that one part of a type names."""
        symbol, resolver = part.symbol, self.resolver
        if part.kind == "generic":
            return list(options_of(resolver.types.bound(part)))
        if part.kind == "object" and not part.unit.language.implicit_self:  # An object literal spreads values.
            named = [resolver.values.of(base, part.unit, symbol.scope, symbol.at) for base in symbol.supertypes]
        else:
            named = [resolver.types.of(base, part.unit, symbol.body) for base in symbol.supertypes]
        return [option for base in named for option in options_of(base) if option]

    def self_of(self, owner: Def) -> Value:
        """The type of `self` inside a type's body or an extension."""
        if owner.symbol.owner is not None:
            return self.once((owner, "self"), self._extended, owner)
        owner = self.canonical(owner)
        generics = self.resolver.generics.declared_by(owner)
        return Object(owner, tuple(map(Object, generics))) if generics else Object(owner)

    def self_at(self, unit: Unit, scope: int) -> Value:
        inner, language = None, unit.language
        for outer in unit.around(scope):
            if language.receiver_lambdas and (receiver := self.resolver.generics.lambda_receiver(outer)):
                return receiver
            # An arrow function in an object literal keeps the `this` from around the literal.
            is_transparent = outer.kind == "object" and not unit.language.implicit_self
            if is_transparent and inner and inner.kind == "method" and "variable" not in inner.symbol.modifiers:
                # A literal is an instance of the type that its place asks for.
                expected = self.resolver.generics.expected(outer) if outer.symbol.owner is None else None
                return union([*(o for o in options_of(expected) if type(o) is Object), self.self_of(outer)])
            if (outer.kind in TYPE_KINDS and not is_transparent) or outer.symbol.owner is not None:
                in_instance = inner is not None and inner.kind != "lambda" and not is_static(inner)
                is_type_itself = language.statics_apart and not in_instance and not is_callable(outer)
                return as_static(self.self_of(outer)) if is_type_itself else self.self_of(outer)
            inner = outer
        return None

    def super_at(self, unit: Unit, scope: int) -> Value:
        own = self.self_at(unit, scope)
        if type(own) is not Object:
            return None
        if unit.language.statics_apart:
            # A mixin can come before the base class, and any part of the type may name either.
            above = [base for base in self.lineage(own.type) if type(base) is not Object or not base.static]
            return Union(tuple(map(as_static if own.static else as_instance, above))) if above else None
        bases = [base for part in self.parts(own.type) if part.symbol.owner is None for base in self.supertypes(part)]
        # An interface may be listed before the base class.
        bases.sort(key=lambda base: type(base) is Object and base.type.kind == "protocol")
        # Of several bases, one from outside can only be assumed to have a member that ours lack.
        return (
            Union(tuple(self.lineage(own.type)))
            if len(bases) > 1 and unit.language.self_parameter
            else next(iter(bases), None)
        )

    def outside_extensions(self, family: str, outside: Outside) -> list[Def]:
        if family not in self.resolver.index.extended_families:
            return []
        candidates = self.resolver.index.extensions(family, outside.short_name)
        return [extension for extension in candidates if type(self.self_of(extension)) is Outside]

    def _own(self, owner: Def) -> Table:
        return self._table(self.parts(owner))

    def _extended(self, extension: Def) -> Value:
        scope = (
            extension.symbol.scope
            if extension.kind == "extension" and extension.unit.language.implicit_self
            else extension.header_scope
        )
        extended = self.resolver.types.of(extension.symbol.owner, extension.unit, scope)
        return self.self_of(extended.type) if type(extended) is Object and not extended.arguments else extended

    def _same_named(self, owner: Def) -> list[Def]:
        return self.once((owner, "same named"), self._siblings, owner) or [owner]

    def _siblings(self, owner: Def) -> list[Def]:
        name, holder, index = owner.symbol.name, owner.holder, self.resolver.index
        if holder is None:
            module = self.resolver.names.own_module(owner.unit)
            siblings = index.declared_in(module.family, module.key).get(name, [])
        elif holder.kind in TYPE_KINDS or holder.kind == "namespace":
            siblings = [
                d
                for part in self._same_named(holder)
                for d in part.unit.declared.get(part.symbol.body, {}).get(name, ())
            ]
        else:
            siblings = []
        parts = [d for d in siblings if d.kind in TYPE_KINDS or d.kind == "namespace"]
        if marks := owner.unit.language.part_modifiers:
            parts = [
                d
                for d in parts
                if d.kind == "namespace" or (d.arity == owner.arity and not set(marks).isdisjoint(d.symbol.modifiers))
            ]
            parts.sort(key=lambda d: marks[0] not in d.symbol.modifiers)
        return sorted(parts, key=lambda d: "reopened" in d.symbol.modifiers) if owner in parts else [owner]

    def _parts(self, owner: Def) -> list[Def]:
        parts = self._same_named(owner) if owner.unit.language.merges_types else [owner]
        if owner.symbol.name:
            # An extension is filed under the name that it writes, which may be that of an alias beside the type.
            aliases = self.once((owner.unit, "aliases"), self._aliases, owner.unit) or ()
            names = dict.fromkeys((owner.symbol.name, *aliases))
            extensions = [d for name in names for d in self.resolver.index.extensions(owner.unit.language.family, name)]
        else:  # An object literal can be given more members beside it.
            extensions = [d for defs in owner.unit.extensions.values() for d in defs if type(d.symbol.owner) is Part]
        for extension in extensions:
            extended = self.self_of(extension)
            if type(extended) is Object and extended.type in parts:
                parts = [*parts, extension]
        return parts

    @staticmethod
    def _aliases(unit: Unit) -> list[str]:
        return [d.symbol.name for d in unit.defs if d.kind == "alias"] if unit.language.implicit_self else []

    @staticmethod
    def _table(parts: list[Def]) -> Table:
        if len(parts) == 1 and not is_callable(parts[0]) and parts[0].kind != "property":
            return parts[0].unit.declared.get(parts[0].symbol.body, {})
        table: Table = {}
        for part in parts:
            is_member = part.symbol.owner is not None and part.kind != "extension"
            declared = {part.key: [part]} if is_member else part.unit.declared.get(part.symbol.body, {})
            for name, defs in declared.items():
                table.setdefault(name, []).extend(d for d in defs if d.kind != "generic" or part is parts[0])
        return table

    def _lineage(self, owner: Def) -> list[Value]:
        found: dict[object, Value] = {}
        bases = [base for part in self.parts(owner) if part.kind in _HAS_BASES for base in self.supertypes(part)]
        for base in bases:
            above = self.lineage(base.type) if type(base) is Object else []
            for ancestor in (
                base,
                *(self.resolver.generics.applied(further, base, inherited=False) for further in above),
            ):
                # A base that several share comes after all of them, as in C3.
                key = ancestor.type if type(ancestor) is Object else ancestor
                found.pop(key, None)
                found[key] = ancestor
        found.pop(owner, None)
        return list(found.values())[:MAX_LINEAGE]

    def _inherited(self, owner: Def, name: str, want: Want, static: bool | None) -> tuple[Def, ...] | Outside | None:
        """The definitions, or else the base from outside that may have them. `static` picks one of two sides."""
        language = owner.unit.language
        found = fitting(self.own(owner).get(name, ()), want)
        if static is not None:
            # A module's own instance methods can be called on it, once it has extended itself.
            found = _on_side(found, static) or (found if static and "module" in owner.symbol.modifiers else [])
        if found and not _looks_further(found):
            return tuple(found)
        outside, is_standard = None, False
        for ancestor in self.lineage(owner):
            if type(ancestor) is Object:
                if is_standard and ancestor.type.kind == "protocol" and not self._is_standard(ancestor, name, owner):
                    continue  # It only repeats what a standard type before it has.
                table = self.own(ancestor.type)
            elif type(ancestor) is Outside:
                table = self._table(self.outside_extensions(language.family, ancestor))
                is_standard = is_standard or self._is_standard(ancestor, name, owner)
                outside = outside or (ancestor if ancestor.short_name not in _EMPTY_BASES else None)
            elif type(ancestor) is Module:  # Spread into an object literal.
                exported = self.resolver.names.in_module(ancestor, name, want)
                table = {name: [*exported.defs]} if type(exported) is Named else {}
            else:
                continue
            inherited = [d for d in fitting(table.get(name, ()), want) if d.kind != "generic"]
            if static is not None and type(ancestor) is Object and ancestor.static:  # A mixin for the type itself.
                inherited = _on_side(inherited, False) if static else []
            elif static is not None:
                inherited = _on_side(inherited, static)
            found += inherited
            if found and not _looks_further(found):
                break
        return tuple(found) or outside

    def _is_standard(self, ancestor: Value, name: str, owner: Def) -> bool:
        """Whether it is, or descends from, a standard type with a member of this name."""
        platform = platform_for(owner.unit.path)
        bases = self.lineage(ancestor.type) if type(ancestor) is Object else [ancestor]
        return platform is not None and any(
            type(base) is Outside and platform.member(base.name, name) for base in bases
        )

    def _fallback(self, value: Object, name: str, want: Want) -> Value:
        """A smart pointer has the members of what it points to."""
        language = value.type.unit.language
        if not language.target_member or name == language.target_member:
            return None
        pointed = self.resolver.types.of_reference(self.of(value, language.target_member, Want.TYPE, value.type.unit))
        pointed = self.resolver.generics.applied(pointed, value)
        return self.once((value, name, want, "pointed"), self.of, pointed, name, want, value.type.unit)

    def _of_outside(self, value: Outside, name: str, want: Want, user: Unit) -> Value:
        language = user.language
        if extensions := self.outside_extensions(language.family, value):
            table = self.once((language.family, value.short_name, "own"), self._table, extensions) or {}
            if defs := fitting(table.get(name, ()), want):
                return Named(tuple(defs), value)
        qualified = f"{value.name}.{name}"
        if language.qualified_names and not value.instance:
            key = self.resolver.index.modules(language.family).locate(user.path, qualified)
            if key is not None:
                return Module(language.family, key)
        return Outside(
            qualified if len(qualified) < MAX_OUTSIDE_NAME else f"().{name}", owner=value if value.arguments else None
        )


_HAS_BASES = TYPE_KINDS | {"generic"}
_EMPTY_BASES = frozenset({"object", "Object", "Generic", "Protocol", "ABC", "Any"})


def _on_side(defs: list[Def], static: bool) -> list[Def]:
    """Of methods, those of the type or those of its instances."""
    return [d for d in defs if is_static(d) == static]


def _looks_further(found: list[Def]) -> bool:
    """Overloads may be inherited, and so may the declared type of a property that is only assigned."""
    if is_callable(found[0]):
        return found[0].unit.language.overloads and found[0].kind != "constructor"
    return found[0].kind == "property" and all(d.symbol.type is None for d in found)
