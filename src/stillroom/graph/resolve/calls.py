"""Where a call goes, and what it gives back."""

from __future__ import annotations

from collections.abc import Sequence

import msgspec

from stillroom.graph.resolve.generics import Bindings, is_open
from stillroom.graph.resolve.memo import Collaborator
from stillroom.graph.resolve.names import Want
from stillroom.graph.resolve.types import with_arity
from stillroom.graph.resolve.unit import CONSTRUCTORS, Def, Unit, is_callable, is_type
from stillroom.graph.resolve.values import (
    SELF,
    Module,
    Named,
    Object,
    Outside,
    Union,
    Value,
    as_instance,
    as_static,
    options_of,
)
from stillroom.syntax.facts import EXPECTED, LOCAL_KINDS, Apply, Call, Defined, Expr, Member, dotted

CONFIDENCE = {"name": 1.0, "receiver": 0.95, "value": 0.9, "overload": 0.9, "union": 0.7, "closest overload": 0.6}
"""By the reason for a target. Nothing is ever matched by its bare name."""


class Target(msgspec.Struct, frozen=True, gc=False):
    callee: Value = None
    """What is called: functions, a type, a signature, or something outside."""
    function: Def | None = None
    """Whose parameters and result apply."""
    definition: Def | None = None
    """Where the edge goes."""
    reason: str = ""


_UNKNOWN = Target()
_OWN_CONSTRUCTORS = ("this", "super", "base")
# Methods that compilers write, which give an object of their own type.
_DERIVED = frozenset({"clone", "default", "to_owned", "copy"})


def _is_out_of_reach(reference: Value, callee: Expr) -> bool:
    """`.success(…)` or `Result.success(…)` is asked of a type, so an instance's property is not meant."""
    assert type(reference) is Named
    is_on_type = reference.receiver != as_instance(reference.receiver) or dotted(callee).startswith(EXPECTED)
    return is_on_type and not {"static", "case"} & set(reference.defs[0].symbol.modifiers)


def _is_required(variable: Def) -> bool:
    """Whether it only holds an import, which an expression names by its quoted path."""
    return any(dotted(value).startswith(("'", '"')) for value in variable.symbol.values)


class Calls(Collaborator):
    def target(self, unit: Unit, index: int) -> Target:
        return self.once_a_file((unit, index), self._target, unit, index) or _UNKNOWN

    def result(self, unit: Unit, index: int) -> Value:
        return self.once_a_file((unit, ~index), self._result, unit, index)

    def plain_result(self, callee: Value) -> Value:
        """What something returns, whatever its arguments."""
        if type(callee) is Named and is_callable(callee.defs[0]):
            return self.resolver.generics.applied(self.resolver.values.returned_by(callee.defs[0]), callee.receiver)
        if type(callee) is Object and callee.static:
            return as_instance(callee)
        signature = self.resolver.generics.signature(callee)
        return signature.returns if signature else None

    def expected_argument(self, unit: Unit, index: int, position: int) -> Value:
        call, target, generics = unit.facts.calls[index], self.target(unit, index), self.resolver.generics
        if target.function is None:
            signature = generics.signature(target.callee)
            return signature.parameters[position] if signature and position < len(signature.parameters) else None
        parameters = self.resolver.overloads.match(target.function, call)
        expected = self.resolver.overloads.accepted(parameters, position) if parameters else None
        if not is_open(expected):
            return expected
        return generics.substitute(expected, self._bindings(unit, call, target, lambdas=False), self._receiver(target))

    def _target(self, unit: Unit, index: int) -> Target:
        resolver, call = self.resolver, unit.facts.calls[index]
        callee = call.callee.base if type(call.callee) is Apply and unit.language.generic_calls else call.callee
        reference = self._callee(callee, unit, index)
        if type(reference) is Outside:
            return self._outside(reference, unit, call)
        reason = "receiver" if type(reference) is Named and reference.receiver else "name"
        if type(reference) is Union:
            reference, reason = reference.options[0], "union"
        if type(reference) is Module:  # CommonJS: the module is a function.
            reference = resolver.names.in_module(reference, "default", Want.CALLEE)
        named = reference.defs[0] if type(reference) is Named else None
        if named and named.kind == "property" and unit.language.labels_select and _is_out_of_reach(reference, callee):
            return _UNKNOWN
        if named and is_callable(named):
            return self._function(reference, unit, call, reason)
        value = resolver.values.exported_by(resolver.values.of_reference(reference))
        if named and _is_required(named):
            if type(value) is Outside:
                return Target(value)
            named = None
        is_stored = named is not None and not is_type(named)
        if type(value) is Object and (value.static or (not is_stored and callee in _OWN_CONSTRUCTORS)):
            found = self._construction(value, unit, call, "value" if is_stored else reason)
        else:
            found = self._indirect(value, unit, call)
        if named and "message" in named.symbol.modifiers:
            return Target(reference, None, named, reason)
        if named and named.kind not in LOCAL_KINDS and (found.definition is None or named.symbol.type is not None):
            # What a property or a variable holds is decided at run time; the call is to it.
            return Target(found.callee, found.function, named, reason) if is_stored or not found.definition else found
        return found

    def _callee(self, callee: Expr, unit: Unit, index: int) -> Value:
        resolver, call, language = self.resolver, unit.facts.calls[index], unit.language
        if type(callee) is Member and callee.owner == EXPECTED:
            if call.kind == "new":
                return as_static(self._expected_result(unit, index)) if index in unit.places else None
            return resolver.members.of(self._expected_result(unit, index), callee.name, Want.CALLEE, unit)
        if call.kind != "new" or callee in _OWN_CONSTRUCTORS:
            return resolver.values.reference(callee, unit, call.scope, call.at, Want.CALLEE)
        if type(callee) is Member and callee.name == "new":  # A type can define its own.
            created = resolver.values.of(callee.owner, unit, call.scope, call.at)
            own = resolver.members.of(created, callee.name, Want.CALLEE, unit)
            return own if type(own) is Named else created
        if language.types_are_values:
            return resolver.values.reference(callee, unit, call.scope, call.at, Want.VALUE)
        arity = len(call.callee.arguments) if type(call.callee) is Apply else 0
        return with_arity(resolver.types.reference(callee, unit, call.scope), arity)

    def _expected_result(self, unit: Unit, index: int) -> Value:
        place = unit.places.get(index) or next(filter(is_callable, unit.around(unit.facts.calls[index].scope)), None)
        if isinstance(place, tuple):
            return self.expected_argument(unit, *place)
        # A call that stands alone is the result of the function around it.
        return self.resolver.types.declared(place) if place else None

    def _outside(self, callee: Outside, unit: Unit, call: Call) -> Target:
        """Unless the repository extends that type with a constructor that fits."""
        if unit.language.calls_constructors and unit.language.constructor:
            added = self.resolver.members.of(as_instance(callee), unit.language.constructor, Want.CALLEE, unit)
            if type(added) is Named and (found := self._function(added, unit, call, "name")).definition:
                return found
        return Target(callee)

    def _function(self, callee: Value, unit: Unit, call: Call, reason: str) -> Target:
        assert type(callee) is Named
        function = callee.defs[0]
        if len(callee.defs) > 1 or function.unit.language.overloads:
            chosen, is_clear = self._choose(callee.defs, unit, call)
            if chosen is None:
                return _UNKNOWN
            function, reason = chosen, reason if is_clear else "closest overload"
        body = self.resolver.linkage.body(function, callee.defs, unit)
        return Target(callee, function, body if function.symbol.name else None, reason)

    def _choose(self, defs: Sequence[Def], unit: Unit, call: Call) -> tuple[Def | None, bool]:
        candidates = self.resolver.linkage.candidates(defs, unit)
        return self.resolver.overloads.choose(candidates, unit, call) if candidates else (None, True)

    def _indirect(self, value: Value, unit: Unit, call: Call) -> Target:
        for option in options_of(value):
            if type(option) is Object and not option.static:
                language = option.type.unit.language
                method = self.resolver.members.of(option, language.call_member or "()", Want.CALLEE, unit)
                if type(method) is Named and is_callable(method.defs[0]):
                    return Target(method, self._function(method, unit, call, "value").function)
            elif type(option) is Named and is_callable(option.defs[0]):
                found = self._function(option, unit, call, "value")
                return found if type(value) is not Union else Target(found.callee, found.function)
        return Target(None if type(value) is Outside and value.instance and not value.arguments else value)

    def _construction(self, created: Object, unit: Unit, call: Call, reason: str) -> Target:
        if created.type.kind == "generic":
            return Target(created)
        members, language = self.resolver.members, created.type.unit.language
        constructors = members.own(created.type).get(CONSTRUCTORS, [])
        if language.constructor:
            inherited = members.of(as_instance(created), language.constructor, Want.CALLEE, unit)
            constructors = [d for d in inherited.defs if is_callable(d)] if type(inherited) is Named else []
        chosen, is_clear = self._choose(constructors, unit, call)
        if chosen and language.calls_constructors:
            body = self.resolver.linkage.body(chosen, constructors, unit)
            return Target(created, chosen, body, reason if is_clear else "closest overload")
        # Of a class that is opened in several places, the part that holds the constructor.
        holder = chosen.holder if chosen else None
        return Target(
            created, chosen, holder if holder and members.canonical(holder) is created.type else created.type, reason
        )

    def _result(self, unit: Unit, index: int) -> Value:
        resolver, call, target = self.resolver, unit.facts.calls[index], self.target(unit, index)
        callee, function = target.callee, target.function
        is_unknown = unit.language.gives_receiver and target.definition is None and function is None
        if is_unknown and (found := resolver.library.universal_result(unit, call)):
            return found
        if type(callee) is Named and function is None and target.definition:  # A message to a property.
            return resolver.values.of_reference(callee)
        if type(callee) is Outside:
            return resolver.library.result(callee, unit, call)
        if type(callee) is Object and callee.static:
            generics = resolver.generics.declared_by(callee.type)
            bindings = self._bindings(unit, call, target) if generics else {}
            return Object(callee.type, tuple(map(bindings.get, generics)) if bindings else callee.arguments)
        if target.definition and "case" in target.definition.symbol.modifiers:
            return callee
        if callee is None and call.name in _DERIVED and type(call.callee) is Member:
            return resolver.values.of(call.callee.owner, unit, call.scope, call.at)
        if callee is None:
            return resolver.library.well_known_result(call.name, unit)
        if function is None:
            return self.plain_result(callee)
        if function.kind == "constructor":
            return as_instance(self._receiver(target))
        returned = resolver.values.returned_by(function)
        if not is_open(returned):
            return returned
        return resolver.generics.substitute(returned, self._bindings(unit, call, target), self._receiver(target))

    def _receiver(self, target: Target) -> Value:
        callee = target.callee
        if type(callee) is Named and isinstance(callee.receiver, Object | Outside):
            return as_instance(callee.receiver)
        if type(callee) is Object:
            return as_instance(callee)
        function = target.function
        return self.resolver.members.self_at(function.unit, function.header_scope) if function else SELF

    def _bindings(self, unit: Unit, call: Call, target: Target, lambdas: bool = True) -> Bindings:
        """What the generics stand for: from the receiver, from explicit type arguments, then from the arguments."""
        resolver, callee, function = self.resolver, target.callee, target.function
        generics = resolver.generics
        receiver = callee.receiver if type(callee) is Named else callee
        bindings = {
            generic: value for generic, value in generics.bindings(receiver).items() if value != Object(generic)
        }
        owner = callee.type if type(callee) is Object else function
        if type(call.callee) is Apply and owner:
            explicit = (resolver.types.of(argument, unit, call.scope) for argument in call.callee.arguments)
            bindings.update(
                (g, value) for g, value in zip(generics.declared_by(owner), explicit, strict=False) if value
            )
        if function is None:
            return bindings
        if (written := function.written) is not function:
            generics.unify(resolver.types.declared(written.parameters[0]), receiver, bindings)
        elif (type(receiver) is Outside or function.symbol.owner) and (
            extension := function if function.symbol.owner else function.holder
        ):
            generics.unify(resolver.members.self_of(extension), receiver, bindings)
        if function.unit.language.self_parameter and function.kind == "method" and function.parameters:
            generics.unify(resolver.types.declared(function.parameters[0]), receiver, bindings)
        parameters = resolver.overloads.match(function, call) or []
        for position, argument in enumerate(call.arguments[: len(parameters)]):
            if lambdas or type(argument) is not Defined:
                accepted = resolver.overloads.accepted(parameters, position)
                if is_open(accepted):
                    generics.unify(accepted, resolver.values.of(argument, unit, call.scope, call.at), bindings)
        return bindings
