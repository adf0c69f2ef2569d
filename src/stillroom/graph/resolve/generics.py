"""What generics stand for, at a receiver and at a call; and from that, the parameters of lambdas."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from stillroom.graph.resolve.memo import Collaborator
from stillroom.graph.resolve.names import Want
from stillroom.graph.resolve.unit import Def, is_callable
from stillroom.graph.resolve.values import (
    SELF,
    Closure,
    Named,
    Object,
    Outside,
    Signature,
    Union,
    Value,
    as_instance,
    as_static,
    options_of,
    union,
)

Bindings = dict[Def, Value]
_MAX_DEPTH = 5
_WITH_BODY = frozenset({"default", "static", "private", "variable"})


class Generics(Collaborator):
    def declared_by(self, owner: Def) -> list[Def]:
        generics = owner.unit.generics.get(owner.symbol.body, [])
        if generics or not owner.unit.language.self_parameter or is_callable(owner):
            return generics
        return self.once((owner, "generics"), self._from_supertypes, owner) or []

    def type_variable(self, variable: Def) -> Def:
        """The generic that a variable holding `TypeVar(...)` stands for."""
        generic = self.once((variable, "generic"), Def, variable.unit, variable.index, variable.symbol)
        assert generic is not None
        generic.kind = "generic"
        return generic

    def applied(self, value: Value, receiver: Value, inherited: bool = True) -> Value:
        """A member's type, as seen through one receiver."""
        if not is_open(value):
            return value
        return self.substitute(value, self.bindings(receiver, inherited), as_instance(receiver) if inherited else SELF)

    def bindings(self, receiver: Value, inherited: bool = True) -> Mapping[Def, Value]:
        return self.once((receiver, inherited, "bindings"), self._bindings, receiver, inherited) or {}

    def _bindings(self, receiver: Value, inherited: bool) -> Bindings:
        if type(receiver) is not Object:
            return dict(receiver.bindings) if type(receiver) is Closure else {}
        members = self.resolver.members
        bindings: Bindings = {}
        for holder in (receiver, *(members.lineage(receiver.type) if inherited else ())):
            if type(holder) is Object and holder.arguments:
                arguments = [
                    argument if holder is receiver else self.substitute(argument, bindings)
                    for argument in holder.arguments
                ]
                own = dict(zip(self.declared_by(holder.type), arguments, strict=False))
                for extension in members.parts(holder.type)[1:]:
                    self.unify(members.self_of(extension), Object(holder.type, tuple(arguments)), own)
                bindings = {generic: value for generic, value in own.items() if value} | bindings
        return bindings

    def substitute(
        self, value: Value, bindings: Mapping[Def, Value], own: Value = SELF, depth: int = _MAX_DEPTH
    ) -> Value:
        def each(values: tuple[Value, ...]) -> tuple[Value, ...]:
            return tuple([self.substitute(inner, bindings, own, depth - 1) for inner in values]) if depth else ()

        match value:
            case Object(type_, arguments, static):
                if bound := bindings.get(type_):
                    return as_static(bound) if static else bound
                return Object(type_, each(arguments), static) if arguments else value
            case Outside("Self", _, instance):
                return own if instance else as_static(own)
            case Outside(name, arguments, instance) if arguments:
                return Outside(name, each(arguments), instance)
            case Signature(parameters, returns, receiver):
                return Signature(each(parameters), *(each((returns, receiver)) or (None,)))
            case Union(options):
                return union(each(options))
            case Named(defs, None) if bindings:
                return Named(defs, Closure(tuple(bindings.items())))
        return value

    def unify(self, pattern: Value, value: Value, bindings: Bindings) -> None:
        """Bind the generics in a declared type to the parts of a value that stand in their places."""
        if value is None or not is_open(pattern):
            return
        if type(pattern) is Object and pattern.type.kind == "generic":
            bindings.setdefault(pattern.type, as_instance(value) if pattern.static else value)
        elif type(pattern) is Union:
            for option in pattern.options:
                self.unify(option, value, bindings)
        elif type(value) is Named:
            wanted = self.signature(pattern)
            if wanted and is_open(wanted.returns) and is_callable(value.defs[0]):
                self.unify(wanted.returns, self.resolver.calls.plain_result(value), bindings)
        elif isinstance(pattern, Object | Outside) and isinstance(value, Object | Outside):
            if type(pattern) is Object and type(value) is Object and value.type is not pattern.type:
                inherited = self.bindings(value)
                actual = tuple(inherited.get(generic) for generic in self.declared_by(pattern.type))
            elif type(value) is Object and value.static:
                actual = (as_instance(value),)  # `Foo.self` or `Foo::class` for a `Class<T>`.
            else:
                actual = value.arguments if type(pattern) is type(value) else ()
            for inner_pattern, inner_value in zip(pattern.arguments, actual, strict=False):
                self.unify(inner_pattern, inner_value, bindings)

    def signature(self, value: Value, arity: int = 0) -> Signature | None:
        """A function type, however it is declared: written out, as a call signature, or as a one-method interface."""
        return self.once((value, arity, "signature"), self._signature, value, arity)

    def _signature(self, value: Value, arity: int) -> Signature | None:
        for option in options_of(value):
            if type(option) is Signature:
                return option
            if type(option) is Object:
                for ancestor in self.resolver.members.lineage(option.type):
                    if found := type(ancestor) is not Object and self.signature(self.applied(ancestor, option)):
                        return found
                option = self._sole_method(option)
            if type(option) is Named and is_callable(option.defs[0]):
                function = next((d for d in option.defs if len(d.parameters) >= arity), option.defs[0])
                parameters = tuple(map(self.resolver.types.declared, function.parameters))
                declared = Signature(parameters, self.resolver.types.declared(function))
                applied = self.applied(declared, option.receiver)
                return applied if type(applied) is Signature else None
            if type(option) is Outside and (found := self.resolver.library.signature(option)):
                return found
        return None

    def lambda_parameter(self, function: Def, position: int) -> Value:
        use = function.unit.uses.get(function.index)
        if type(use) is tuple:
            target = self.resolver.calls.target(function.unit, use[0])
            if passed := self.resolver.library.passed_to_lambda(function.unit, use[0], "parameter"):
                return None if position else passed
            if type(target.callee) is Outside:
                return self.resolver.library.lambda_parameter(target.callee, position, len(function.parameters))
        signature = self.signature(self.expected(function), len(function.parameters))
        return signature.parameters[position] if signature and position < len(signature.parameters) else None

    def lambda_receiver(self, function: Def) -> Value:
        """What `this` is inside a lambda, where that is not what it is around it."""
        # One that initialises a typed variable has that variable's name, and its type as a supertype.
        is_lambda = function.kind == "lambda" or (function.symbol.supertypes and is_callable(function))
        return self.once((function, "receiver"), self._lambda_receiver, function) if is_lambda else None

    def _lambda_receiver(self, function: Def) -> Value:
        use = function.unit.uses.get(function.index)
        if type(use) is tuple and (passed := self.resolver.library.passed_to_lambda(function.unit, use[0], "this")):
            return passed
        signature = self.signature(self.expected(function))
        return signature.receiver if signature else None

    def expected(self, definition: Def) -> Value:
        """The type that its place in the code asks of a lambda or an object literal."""
        return self.once((definition, "expected"), self._expected, definition)

    def _expected(self, definition: Def) -> Value:
        unit, symbol, resolver = definition.unit, definition.symbol, self.resolver
        use, holder = unit.uses.get(definition.index), definition.holder
        if is_callable(definition) and symbol.supertypes:
            return resolver.types.of(symbol.supertypes[0], unit, symbol.scope)
        if type(use) is tuple:
            return resolver.calls.expected_argument(unit, *use)
        if isinstance(use, Def) and use.symbol.type is not None:
            return resolver.types.declared(use)
        if isinstance(use, Def) and is_callable(use):
            returning = self.signature(self.expected(use))
            return returning.returns if returning else None
        named = use if isinstance(use, Def) else definition
        if holder and holder.kind == "object":
            return resolver.values.of_reference(
                resolver.members.of(self.expected(holder), named.symbol.name, Want.VALUE, unit)
            )
        if "assigned" in named.symbol.modifiers:
            return resolver.values.of_reference(
                resolver.members.of(resolver.members.self_at(unit, symbol.scope), named.symbol.name, Want.VALUE, unit)
            )
        return None

    def _sole_method(self, value: Object) -> Value:
        members, unit = self.resolver.members, value.type.unit
        if not unit.language.overloads:
            return members.of(value, unit.language.call_member or "()", Want.CALLEE, unit)
        for holder in (value, *members.lineage(value.type)) if value.type.kind == "protocol" else ():
            methods = (d for defs in members.own(holder.type).values() for d in defs) if type(holder) is Object else ()
            if abstract := [d for d in methods if d.kind == "method" and _WITH_BODY.isdisjoint(d.symbol.modifiers)]:
                return Named(tuple(abstract), value) if len(abstract) == 1 else None
        return None

    def _from_supertypes(self, owner: Def) -> list[Def]:
        bases = self.resolver.members.supertypes(owner)
        ordering = [base for base in bases if type(base) is Outside and base.short_name in ("Generic", "Protocol")]
        return list(dict.fromkeys(generic for base in ordering + bases for generic in _generics_in(base)))


def _generics_in(value: Value) -> Iterator[Def]:
    if type(value) is Object and value.type.kind == "generic":
        yield value.type
    elif isinstance(value, Object | Outside):
        for argument in value.arguments:
            yield from _generics_in(argument)


def is_open(value: Value) -> bool:
    """Whether a type mentions a generic, or `Self`."""
    match value:
        case Object(type_, arguments):
            return type_.kind == "generic" or (bool(arguments) and any(map(is_open, arguments)))
        case Outside(name, arguments):
            return name == SELF.name or (bool(arguments) and any(map(is_open, arguments)))
        case Signature(parameters, returns, receiver):
            return is_open(returns) or is_open(receiver) or any(map(is_open, parameters))
        case Union(options):
            return any(map(is_open, options))
        case Named(defs, None):
            return defs[0].kind == "lambda"
    return False
