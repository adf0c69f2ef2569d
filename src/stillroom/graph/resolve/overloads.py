"""Which of several functions of one name a call means, by its labels and the types of its arguments."""

from __future__ import annotations

from collections.abc import Sequence

from stillroom.graph.resolve.fit import ANYTHING, EXACT, IMPOSSIBLE, UNKNOWN, Argument, Fit
from stillroom.graph.resolve.generics import is_open
from stillroom.graph.resolve.linkage import is_signature
from stillroom.graph.resolve.memo import Collaborator
from stillroom.graph.resolve.names import Want
from stillroom.graph.resolve.platforms import platform_for
from stillroom.graph.resolve.unit import Def, Unit
from stillroom.graph.resolve.values import Named, Object, Outside, Value
from stillroom.syntax.facts import EXPECTED, TUPLE, Apply, Call, Defined, Member, Result

MAX_COMPARED = 200


class Overloads(Collaborator):
    def choose(self, candidates: Sequence[Def], unit: Unit, call: Call) -> tuple[Def | None, bool]:
        """The best fit, if any fits, and whether it stands clear of the rest."""
        language = candidates[0].unit.language
        if language.self_parameter and not is_signature(candidates[0]):
            return candidates[0], True
        fitting = self.once((*candidates, _shape(call)), self._fitting, candidates, call)
        if not fitting:
            # Where overloads are inherited, one that does not fit means that the real one is outside.
            return (None, False) if language.overloads else (candidates[0], True)
        if len(fitting) > MAX_COMPARED:
            return fitting[0][0], False
        if language.labels_select and len(fitting) > 1:
            fitting = [entry for entry in fitting if self._has_members(entry[1], unit, call)] or fitting
        is_sure = language.converts_arguments or not language.overloads
        if len(fitting) == 1 and (is_sure or not self._may_inherit_more(fitting[0][0])):
            return fitting[0][0], True
        fit = Fit(self.resolver, platform_for(unit.path))
        values = [fit.argument(argument, unit, call) for argument in call.arguments]
        key = (*[d for d, _ in fitting], _shape(call), fit.platform, *values)
        return self.once(key, self._best, fit, fitting, values) or (None, False)

    def _fitting(self, candidates: Sequence[Def], call: Call) -> list[tuple[Def, list[Def | None]]]:
        return [(d, parameters) for d in candidates if (parameters := self.match(d, call)) is not None]

    def _has_members(self, parameters: list[Def | None], unit: Unit, call: Call) -> bool:
        """Whether each argument such as `.bytes(1)` is a member of its parameter's type."""
        for position, argument in enumerate(call.arguments):
            named = unit.facts.calls[argument.call].callee if type(argument) is Result else argument
            if type(named) is Member and named.owner == EXPECTED:
                member = self.resolver.members.of(self.accepted(parameters, position), named.name, Want.VALUE, unit)
                if type(member) is not Named:
                    return False
        return True

    def _best(
        self, fit: Fit, fitting: list[tuple[Def, list[Def | None]]], values: list[Argument]
    ) -> tuple[Def | None, bool]:
        scored = [(self._score(fit, d, parameters, values), d) for d, parameters in fitting]
        best, chosen = max(scored, key=lambda entry: entry[0])
        if best < IMPOSSIBLE / 2 and (len(fitting) == 1 or (fit.platform and self._may_inherit_more(chosen))):
            return None, False
        rivals = [d for score, d in scored if score == best and d.holder is chosen.holder]
        return chosen, len(rivals) == 1 or not chosen.unit.language.overloads

    def match(self, function: Def, call: Call) -> list[Def | None] | None:
        """The parameter that each argument goes to; none if the call does not fit."""
        language, waiting = function.unit.language, list(function.parameters)
        if language.self_parameter and function.kind == "method" and "@staticmethod" not in function.symbol.decorators:
            waiting = waiting[1:]
        matched: list[Def | None] = []
        for position, argument in enumerate(call.arguments):
            label = call.labels[position] if call.labels else ""
            if label == "*":
                return matched + [None] * (len(call.arguments) - position)
            if language.labels_select:
                parameter = _next_labelled(waiting, label, type(argument) is Defined, matched)
            elif label:
                parameter = next((d for d in waiting if d.symbol.name.lstrip("$") == label), None) or _variadic(
                    waiting[-1:]
                )
            elif waiting and language.trailing_lambdas and position == len(call.arguments) - 1:
                parameter = waiting[-1 if type(argument) is Defined and _can_be_left_out(waiting[0]) else 0]
            else:
                parameter = waiting[0] if waiting else None
            if parameter is None:
                return None if language.overloads or label else matched + [None] * (len(call.arguments) - position)
            if parameter in waiting and (language.labels_select or not _variadic([parameter])):
                waiting.remove(parameter)
            matched.append(parameter)
        for parameter in waiting:
            declared = parameter.symbol.type
            if "list" in parameter.symbol.modifiers and type(declared) is Apply and declared.base == TUPLE:
                if matched.count(parameter) != len(declared.arguments):
                    return None
            elif not _can_be_left_out(parameter):
                return None
        return matched

    def accepted(self, parameters: list[Def | None], position: int) -> Value:
        """The type of the argument at a position, given each argument's parameter."""
        parameter = parameters[position]
        return self.accepted_by(parameter, position - parameters.index(parameter)) if parameter else None

    def accepted_by(self, parameter: Def, nth: int = 0) -> Value:
        """The type of one argument for this parameter, which is its `nth` if it is variadic."""
        declared = self.resolver.types.declared(parameter)
        if _variadic([parameter]) and type(declared) is Outside and declared.arguments:
            return declared.arguments[min(nth, len(declared.arguments) - 1)]
        return declared

    def same_shape(self, method: Def, inherited: list[Def]) -> list[Def]:
        """Those that a method could override: with its labels, and its parameter types where they are not generic."""
        fit = Fit(self.resolver, None)

        def agrees(own: Def, other: Def) -> bool:
            if method.unit.language.labels_select and _label(own) != _label(other):
                return False
            wanted = self.accepted_by(other)
            return is_open(wanted) or fit.of(self.accepted_by(own), wanted) in (EXACT, UNKNOWN, ANYTHING)

        same_arity = (other for other in inherited if len(other.parameters) == len(method.parameters))
        return [other for other in same_arity if all(map(agrees, method.parameters, other.parameters))]

    def _may_inherit_more(self, function: Def) -> bool:
        own = self.once((function, "owner"), self.resolver.members.self_at, function.unit, function.header_scope)
        return type(own) is not Object or any(type(base) is Outside for base in self.resolver.members.lineage(own.type))

    def _score(self, fit: Fit, function: Def, parameters: list[Def | None], values: list[Argument]) -> float:
        fits = [fit.of(value, self.accepted(parameters, position)) for position, value in enumerate(values)]
        variadic = _variadic(function.parameters)
        if variadic and fit.platform and parameters.count(variadic) == 1:
            # An array can stand for all the arguments.
            whole = fit.of(values[-1], self.resolver.types.declared(variadic))
            if whole > max(fits[-1], UNKNOWN):
                fits[-1], variadic = whole, None
        # With all else equal, the one that needs no default and no variadic wins.
        return sum(fits) - 0.01 * abs(len(function.parameters) - len(values)) - 0.5 * bool(variadic)


def _shape(call: Call) -> tuple[object, ...]:
    """All that decides which parameter each argument goes to."""
    return call.labels, *[type(argument) is Defined for argument in call.arguments]


def _variadic(parameters: Sequence[Def]) -> Def | None:
    for parameter in parameters:
        if "variadic" in parameter.symbol.modifiers:
            return parameter
    return None


def _label(parameter: Def) -> str:
    return parameter.symbol.label or parameter.symbol.name


def _can_be_left_out(parameter: Def) -> bool:
    return "optional" in parameter.symbol.modifiers or "variadic" in parameter.symbol.modifiers


def _next_labelled(waiting: list[Def], label: str, is_lambda: bool, matched: list[Def | None]) -> Def | None:
    """Labelled arguments come in the parameters' order, past those with defaults; a trailing lambda drops its label."""
    if not label and matched and matched[-1] and _variadic([matched[-1]]) and not is_lambda:
        return matched[-1]
    for position, parameter in enumerate(waiting):
        is_last_chance = position == len(waiting) - 1 or not _can_be_left_out(parameter)
        takes_lambda = is_lambda and not label and (is_last_chance or "closure" in parameter.symbol.modifiers)
        if (label or "_") == _label(parameter) or takes_lambda:
            del waiting[:position]
            return parameter
        if not _can_be_left_out(parameter):
            return None
    return None
