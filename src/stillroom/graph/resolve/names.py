"""What a name refers to: through scopes, imports and modules."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Sequence
from typing import ClassVar

from stillroom.graph.resolve.memo import Collaborator
from stillroom.graph.resolve.unit import Def, Unit, is_callable, is_type
from stillroom.graph.resolve.values import SELF, Module, Named, Object, Outside, Value, as_static
from stillroom.syntax.facts import LOCAL_KINDS, ROOT, TYPE_KINDS, Import, names_in
from stillroom.syntax.modules import shared_depth

END = 1 << 60


class Want:
    """One name can be a type, a value and a method at once; its place in the code says which is meant."""

    VALUE: ClassVar[Want]
    TYPE: ClassVar[Want]
    CALLEE: ClassVar[Want]


Want.VALUE, Want.TYPE, Want.CALLEE = Want(), Want(), Want()  # An enum's members are several times slower to reach.

MAX_ASSIGNMENTS = 100


def fitting(defs: Sequence[Def], want: Want) -> list[Def]:
    """Those of one name's definitions that can stand in this place."""
    if not defs:
        return []
    language = defs[0].unit.language
    if want is Want.TYPE:
        # Where types are values, an alias is a variable.
        return [d for d in defs if is_type(d)] or [
            d for d in defs if language.types_are_values and d.kind != "parameter"
        ]
    if language.methods_apart:
        found = [d for d in defs if (is_callable(d) and not d.symbol.supertypes) == (want is Want.CALLEE)]
        # Another language of the family may create an object by calling its class.
        return found or [d for d in defs if d.kind == "class" and language.calls_constructors and d.holder is None]
    if len(defs) == 1:
        return [*defs]
    if (language.fields_apart or language.labels_select) and want is Want.VALUE:
        defs = [d for d in defs if not is_callable(d)] or defs
    if (
        want is Want.CALLEE
        and (language.overloads or language.fields_apart)
        and (callables := [d for d in defs if is_callable(d)])
    ):
        return callables
    return [d for d in defs if d.kind not in ("protocol", "alias", "namespace")] or [*defs]


class Names(Collaborator):
    def lookup(self, unit: Unit, scope: int, at: int, name: str, want: Want) -> Value:
        """`at` is the position of the use, which tells apart the locals of one name."""
        scopes, language = unit.facts.scopes, unit.language
        start, deferred, is_nested = scope, language.hoists, False
        while scope:
            entry = scopes[scope]
            declared = unit.declared.get(scope)
            if entry.symbol >= 0 and entry.kind in TYPE_KINDS:
                if language.statics_apart and want is Want.CALLEE:
                    found = (
                        None
                        if is_nested
                        else self._member(self.resolver.members.self_at(unit, start), unit, name, want)
                    )
                    is_nested = True
                elif language.implicit_self or (declared and name in declared):
                    found = self._in_type(unit.defs[entry.symbol], name, want, scope == start)
                else:
                    found = None
                if found:
                    return found
            elif (
                declared
                and name in declared
                and (defs := _visible(fitting(_near(declared[name], at), want), at, deferred))
            ):
                is_part = entry.kind == "namespace" and language.includes
                return (is_part and self._in_namespace(unit.defs[entry.symbol], name, want)) or Named(defs)
            elif (entry.kind == "namespace" and (found := self._in_namespace(unit.defs[entry.symbol], name, want))) or (
                language.implicit_self
                and entry.symbol >= 0
                and (found := self._of_receiver(unit.defs[entry.symbol], name, want))
            ):
                return found
            if scope in unit.imported and (found := self._from_imports(unit, scope, name, want)):
                return found
            scope = entry.parent
        found = self.once_a_file((unit, name, want), self._in_file, unit, name, want)
        if type(found) is Named and len(found.defs) > 1 and found.defs[0].unit is unit and not language.includes:
            # A function runs after the whole file has.
            at = END if start else at
            return Named(_visible(_near(found.defs, at), at, True) or found.defs)
        if type(found) is Outside and found.name == name:
            return self._keyword(unit, start, name) or found
        return found

    def in_module(self, module: Module, name: str, want: Want) -> Value:
        return self.once((module, name, want), self._exported, module, name, want)

    def from_root(self, unit: Unit, name: str, want: Want) -> Value:
        """A name in the global namespace."""
        root = Module(unit.language.family, "")
        return self.resolver.linkage.seen_from(unit, self.in_module(root, name, want)) or Outside(name)

    def target(self, unit: Unit, imported: Import, want: Want = Want.VALUE) -> Value:
        """What an import binds."""
        if imported.module == ROOT:
            return self.from_root(unit, imported.name, want)
        if not imported.module:
            return self.lookup(unit, imported.scope, END, imported.name, want) if imported.name else None
        source = self.source(unit, imported)
        if imported.name in ("", "*") or (imported.name == "default" and type(source) is Outside):
            return source
        found = self.resolver.members.of(source, imported.name, want, unit)
        return source if found is None and imported.name == "default" else found

    def source(self, unit: Unit, imported: Import) -> Value:
        """The module, or the type or namespace inside one, that an import takes from."""
        return self.once((unit, imported.module, imported.scope, None), self._source, unit, imported)

    def _source(self, unit: Unit, imported: Import) -> Value:
        language = unit.language
        modules = self.resolver.index.modules(language.family)
        parts = imported.module.split(language.separator) if language.separator else [imported.module]
        found: Value = None
        if language.lexical_imports and parts[0] != imported.alias and "include" not in imported.modifiers:
            found, length = self._start_of_path(unit, imported.scope, parts[0]), 1
        if found is None:
            for length in range(len(parts), 0, -1):
                if (key := modules.locate(unit.path, language.separator.join(parts[:length]))) is not None:
                    found = Module(language.family, key)
                    break
        for part in parts[length:] if found else ():
            found = self.resolver.members.of(self.resolver.values.of_reference(found), part, Want.TYPE, unit)
        if found is None and not imported.module.startswith("."):
            return Outside(".".join(parts))
        return self.resolver.values.of_reference(found)

    def _start_of_path(self, unit: Unit, scope: int, name: str) -> Value:
        """A module outranks what wildcards bring. Asking them first would make each depend on all the others."""
        if unit.language.qualified_names and not (
            scope or name in unit.declared[0] or name in unit.imported.get(0, ())
        ):
            family = unit.language.family
            if (key := self.resolver.index.modules(family).locate(unit.path, name)) is not None:
                return Module(family, key)
        return self.lookup(unit, scope, END, name, Want.TYPE)

    def _in_type(self, owner: Def, name: str, want: Want, directly: bool) -> Value:
        language = owner.unit.language
        own = owner.unit.declared.get(owner.symbol.body, {}).get(name, ())
        if own and (visible := [d for d in own if d.kind == "generic" or (directly and language.self_parameter)]):
            return Named(tuple(visible))
        if not language.implicit_self or owner.kind == "alias":
            return None
        if directly and want is Want.TYPE and name in _header_names(owner):
            # Its supertypes cannot come from among what it inherits.
            nested = fitting(own, want) if owner.kind != "extension" else None
            return Named(tuple(nested)) if nested else None
        return self.once((owner, name, want, "implicit"), self._implicit_member, owner, name, want)

    def _of_receiver(self, function: Def, name: str, want: Want) -> Value:
        """A function that is declared apart from its type still has that type's members in scope."""
        if function.symbol.owner is None:
            receiver = function.unit.language.receiver_lambdas and self.resolver.generics.lambda_receiver(function)
            return self._member(receiver, function.unit, name, want) if receiver and want is not Want.TYPE else None
        if want is Want.TYPE and name in _header_names(function):
            return None
        return self._implicit_member(function, name, want)

    def _implicit_member(self, owner: Def, name: str, want: Want) -> Value:
        return self._member(self.resolver.members.self_of(owner), owner.unit, name, want)

    def _member(self, receiver: Value, unit: Unit, name: str, want: Want) -> Value:
        found = self.resolver.members.of(receiver, name, want, unit)
        # What answers a message is never reached by its name alone.
        return found if type(found) is Named and "message" not in found.defs[0].symbol.modifiers else None

    def _in_namespace(self, namespace: Def, name: str, want: Want) -> Value:
        unit = namespace.unit
        if name == unit.language.parent_module:
            outer = namespace.holder
            return Object(outer, (), True) if outer else self.own_module(unit)
        if unit.language.merges_types and (parts := self.resolver.members.own(namespace).get(name)):
            return self.resolver.linkage.seen_from(unit, Named(tuple(defs))) if (defs := fitting(parts, want)) else None
        return None

    def own_module(self, unit: Unit) -> Module:
        return Module(unit.language.family, self.resolver.index.modules(unit.language.family).of(unit.path))

    def _in_file(self, unit: Unit, name: str, want: Want) -> Value:
        index, family = self.resolver.index, unit.language.family
        modules, own = index.modules(family), self.own_module(unit)
        namesakes = index.declared_in(family, own.key).get(name)
        in_module = self.resolver.linkage.reachable(fitting(namesakes, want), unit) if namesakes else ()
        if in_module and in_module[0].unit is unit:
            return Named(in_module)
        if found := self._from_imports(unit, 0, name, want, wildcards=not in_module):
            return found
        if in_module:
            return Named(in_module)
        if (host := modules.host(unit.path)) and (found := self._from_imports(index.unit(host), 0, name, want)):
            return found
        for key in (own.key, *modules.ambient(unit.path)) if unit.language.nested_namespaces else ():
            if found := self.in_module(Module(family, key), name, want):
                return found
        if name.endswith("!"):
            return self._macro(unit, name)
        if unit.language.qualified_names and (located := modules.locate(unit.path, name)) is not None:
            return Module(family, located)
        for imported in unit.guessed_imports:
            source = self.source(unit, imported)
            if type(source) is Module and modules.name(source.key) == name:
                return source
        return Outside(name)

    def _macro(self, unit: Unit, name: str) -> Value:
        imported = self._from_imports(unit, 0, name[:-1], Want.TYPE, wildcards=False)
        modules = self.resolver.index.modules(unit.language.family)
        if type(imported) is Outside and modules.locate(unit.path, imported.name.partition(".")[0]) is None:
            return Outside(f"{imported.name}!")
        defs = self.resolver.linkage.reachable(self.resolver.index.extensions(unit.language.family, name), unit)
        # A macro is seen in and below its folder, in all its crate once exported, and elsewhere by an import.
        usable = [
            d
            for d in defs
            if imported
            or shared_depth(d.unit.path, unit.path) >= d.unit.path.count("/")
            or (d.symbol.decorators and modules.root(d.unit.path) == modules.root(unit.path))
        ]
        return Named(tuple(usable[:1])) if usable else Outside(name)

    def _keyword(self, unit: Unit, scope: int, name: str) -> Value:
        language = unit.language
        if name in language.self_names:
            return self.resolver.members.self_at(unit, scope)
        if name == language.own_module_name:
            return self.own_module(unit)
        if name in language.super_names:
            return self.resolver.members.super_at(unit, scope)
        return as_static(self.resolver.members.self_at(unit, scope)) if name == SELF.name else None

    def _from_imports(self, unit: Unit, scope: int, name: str, want: Want, wildcards: bool = True) -> Value:
        imports = unit.imported.get(scope, {})
        if name not in imports and "*" not in imports:
            return None
        named = [imported for imported in imports.get(name, ()) if "export" not in imported.modifiers]
        everything = [imported for imported in imports.get("*", ()) if "export" not in imported.modifiers]
        return self._first_of(unit, named, everything if wildcards else [], name, want)

    def _first_of(self, unit: Unit, named: list[Import], wildcards: list[Import], name: str, want: Want) -> Value:
        if named:
            targets = [
                self.once_a_file((unit, id(imported), want), self.target, unit, imported, want) for imported in named
            ]
            # What is imported but cannot be found is still not something else of that name.
            missing = None if unit.language.methods_apart else Outside(f"{named[0].module}.{named[0].name}")
            return next(filter(None, targets), missing)
        for imported in wildcards:
            if unit.language.lexical_imports and imported.module.partition(unit.language.separator)[0] == name:
                continue  # An import cannot bring the start of its own path.
            source = self.source(unit, imported)
            if type(source) is not Outside and f"hide:{name}" not in imported.modifiers:
                found = self.resolver.members.of(source, name, want, unit)
                if type(found) is Module and unit.language.qualified_names and not unit.language.reexports:
                    continue  # A wildcard brings a package's types, and not the packages inside it.
                if found and (type(source) is Module or type(found) is Named):
                    return found
        return None

    def _exported(self, module: Module, name: str, want: Want) -> Value:
        index = self.resolver.index
        if name.endswith("!"):
            return self._macro(index.unit(module.key), name)
        units = index.units_in(module.family, module.key)
        language = units[0].language if units else None
        declared = index.declared_in(module.family, module.key)
        defs = declared.get(name, [])
        if language and language.exports:
            defs = [d for d in defs if language.exports in d.symbol.modifiers]
            if name == "default":
                defs += [d for found in declared.values() for d in found if "default" in d.symbol.modifiers]
        if defs := fitting(defs, want):
            return Named(tuple(defs))
        child = index.modules(module.family).child(module.key, name)
        if child is not None and want is Want.TYPE:
            return Module(module.family, child)
        for unit in units if language and (language.reexports or language.export_statements) else ():
            named, wildcards = (
                [i for i in unit.imported.get(0, {}).get(key, ()) if unit.language.reexports or "export" in i.modifiers]
                for key in (name, "*")
            )
            if child is not None:
                # `from . import child` names the child, and a wildcard never hides it.
                named, wildcards = [i for i in named if self.source(unit, i) != module], []
            if found := self._first_of(unit, named, wildcards, name, want):
                return found
        if child is not None:
            return Module(module.family, child)
        if language and language.exports and name != "default" and "default" in declared:
            # CommonJS exports one object, whose members are then imported by name.
            whole = self.resolver.values.of_reference(self.in_module(module, "default", Want.VALUE))
            return self.resolver.members.of(whole, name, want, units[0])
        return None


def _near(defs: Sequence[Def], at: int) -> Sequence[Def]:
    """Of a variable that is assigned very often, the assignments just before a use. All of them would be quadratic."""
    if len(defs) <= MAX_ASSIGNMENTS or defs[-1].kind not in ("local", "variable"):
        return defs
    end = max(bisect(defs, at, key=lambda d: d.symbol.at), MAX_ASSIGNMENTS)
    return [defs[0], *defs[end - MAX_ASSIGNMENTS + 1 : end]]  # The first may declare its type.


def _visible(found: Sequence[Def], at: int, hoisted: bool) -> tuple[Def, ...]:
    """Of a scope's definitions of one name, those that a use means: the latest assignment before it comes first."""
    if len(found) == 1 and not (symbol := found[0].symbol).until:
        return (found[0],) if hoisted or symbol.at <= at or symbol.kind != "local" else ()
    defs = tuple([d for d in found if not d.symbol.until or d.symbol.at <= at < d.symbol.until])
    if all(d.kind not in LOCAL_KINDS and d.kind != "variable" for d in defs):
        return defs
    earlier = sorted((d for d in defs if d.symbol.at <= at), key=lambda d: -d.symbol.at)
    if not hoisted:
        return tuple(earlier[:1]) or tuple(d for d in defs if d.kind != "local")
    return tuple(earlier) or defs


def _header_names(owner: Def) -> set[str]:
    return {name for expression in (*owner.symbol.supertypes, owner.symbol.owner) for name in names_in(expression)}
