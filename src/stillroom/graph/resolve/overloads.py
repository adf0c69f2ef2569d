"""Which of several functions of one name a call means, by its labels and the types of its arguments."""

from __future__ import annotations

import re
from collections.abc import Sequence

from stillroom.graph.resolve.generics import is_open
from stillroom.graph.resolve.memo import Collaborator
from stillroom.graph.resolve.names import Want
from stillroom.graph.resolve.types import says_nothing
from stillroom.graph.resolve.unit import Def, Unit
from stillroom.graph.resolve.values import NULL, Named, Object, Outside, Signature, Union, Value
from stillroom.syntax.facts import EXPECTED, LIST, TUPLE, Apply, Call, Defined, Member, Result

EXACT, RELATED, CONVERTIBLE, ANYTHING, UNKNOWN, UNLIKELY, IMPOSSIBLE = 10.0, 8.0, 5.0, 2.0, 1.0, -5.0, -100.0
_TOP_TYPES = frozenset({"object", "any", "anyobject", "unknown"})
# Each widens to those after it.
_NUMBERS = ("byte", "short", "char", "int", "long", "float", "double", "number")
_SPELLINGS = {"integer": "int", "character": "char", "bool": "boolean", "str": "string", "array": LIST}
_FINAL = frozenset({*_NUMBERS[:-1], "boolean", "string", "class", LIST})
_NUMERIC_CONSTANT = re.compile(r"(Byte|Short|Integer|Long|Float|Double|Int)\.\w+")
_STANDARD_SUPERTYPES = {
    "string": ("charsequence", "comparable", "serializable", "stringprotocol"),
    "char*": ("char", "string_view", "string"),
    "class": ("type",),
    LIST: ("sequence", "collection", "set", "iterable", "ienumerable"),
    "list": ("collection", "iterable", "ienumerable"),
    "set": ("collection", "iterable"),
    "writer": ("appendable", "closeable"),
    "stringbuilder": ("appendable", "charsequence"),
    "exception": ("throwable",),
    "error": ("throwable",),
}


class Overloads(Collaborator):
    def choose(self, candidates: Sequence[Def], unit: Unit, call: Call) -> tuple[Def | None, bool]:
        """The best fit, if any fits, and whether it stands clear of the rest."""
        language = candidates[0].unit.language
        if language.self_parameter and not any("overload" in "".join(d.symbol.decorators) for d in candidates):
            return candidates[0], True
        fitting = self.once((*candidates, _shape(call)), self._fitting, candidates, call)
        if not fitting:
            # Where overloads are inherited, one that does not fit means that the real one is outside.
            return (None, False) if language.overloads else (candidates[0], True)
        if language.labels_select and len(fitting) > 1:
            fitting = [entry for entry in fitting if self._has_members(entry[1], unit, call)] or fitting
        is_sure = language.converts_arguments or not language.overloads
        if len(fitting) == 1 and (is_sure or not self._may_inherit_more(fitting[0][0])):
            return fitting[0][0], True
        values = [self.resolver.values.of(argument, unit, call.scope, call.at) for argument in call.arguments]
        # Any two lambdas with as many parameters fit alike.
        kinds = [len(value.defs[0].parameters) if type(value) is Named else value for value in values]
        return self.once((*[d for d, _ in fitting], _shape(call), "best", *kinds), self._best, fitting, values) or (
            None,
            False,
        )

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

    def _best(self, fitting: list[tuple[Def, list[Def | None]]], values: list[Value]) -> tuple[Def | None, bool]:
        scored = [(self._score(d, parameters, values), d) for d, parameters in fitting]
        best, chosen = max(scored, key=lambda entry: entry[0])
        if best < IMPOSSIBLE / 2 and len(fitting) == 1:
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

        def agrees(own: Def, other: Def) -> bool:
            if method.unit.language.labels_select and _label(own) != _label(other):
                return False
            wanted = self.accepted_by(other)
            return is_open(wanted) or self._fit(self.accepted_by(own), wanted) in (EXACT, UNKNOWN, ANYTHING)

        same_arity = (other for other in inherited if len(other.parameters) == len(method.parameters))
        return [other for other in same_arity if all(map(agrees, method.parameters, other.parameters))]

    def _may_inherit_more(self, function: Def) -> bool:
        own = self.once((function, "owner"), self.resolver.members.self_at, function.unit, function.header_scope)
        return type(own) is not Object or any(type(base) is Outside for base in self.resolver.members.lineage(own.type))

    def _score(self, function: Def, parameters: list[Def | None], values: list[Value]) -> float:
        fits = (self._fit(value, self.accepted(parameters, position)) for position, value in enumerate(values))
        # With all else equal, the one that needs no default and no variadic wins.
        return (
            sum(fits) - 0.01 * abs(len(function.parameters) - len(values)) - 0.5 * bool(_variadic(function.parameters))
        )

    def _fit(self, value: Value, wanted: Value) -> float:
        if type(wanted) is Union:
            return max(self._fit(value, option) for option in wanted.options)
        if type(value) is Union:
            return min(self._fit(option, wanted) for option in value.options)
        if value == NULL:
            if type(wanted) is Outside and wanted.name in (*_NUMBERS, "boolean"):
                return UNLIKELY
            return (
                0
                if type(wanted) is Signature or (type(wanted) is Outside and _plain(wanted) in _TOP_TYPES)
                else UNKNOWN
            )
        if type(value) is Outside and not value.instance and (constant := _NUMERIC_CONSTANT.fullmatch(value.name)):
            value = Outside(_plain(Outside(constant[1])), (), True)
        if says_nothing(value) or wanted is None or (type(value) is Outside and not _is_known_type(value)):
            # What is unknown is likelier to need the overload that takes anything, and is seldom a function.
            if type(wanted) is Signature and wanted.parameters:
                return UNKNOWN / 2
            return ANYTHING if type(wanted) is Outside and _plain(wanted) in _TOP_TYPES else UNKNOWN
        if type(wanted) is Object and wanted.type.kind == "generic":
            bound = self.resolver.types.bound(wanted.type)
            is_excluded = type(bound) is not Object and self._fit(value, bound) == IMPOSSIBLE
            return UNLIKELY if is_excluded else ANYTHING
        if type(wanted) is Outside and _plain(wanted) in _TOP_TYPES:
            return ANYTHING
        if type(value) is Named or type(value) is Signature:
            return self._fit_function(value, wanted)
        if type(wanted) is Signature and not wanted.parameters:  # An autoclosure.
            return self._fit(value, wanted.returns)
        if type(value) is Object:
            return self._fit_object(value, wanted)
        if type(value) is Outside and type(wanted) is Outside:
            return _fit_outside(value, wanted)
        if type(wanted) is Object and not wanted.type.unit.language.overloads:
            return UNKNOWN
        if type(value) is Outside and type(wanted) is Object and wanted.type.kind == "protocol":
            members = self.resolver.members
            extensions = members.outside_extensions(wanted.type.unit.language.family, value)
            return RELATED if any(wanted in members.supertypes(extension) for extension in extensions) else UNLIKELY
        return IMPOSSIBLE

    def _fit_function(self, value: Named | Signature, wanted: Value) -> float:
        signature = self.resolver.generics.signature(wanted)
        if signature is None:
            return (
                UNLIKELY
                if type(wanted) is Object or (type(wanted) is Outside and _plain(wanted) in _FINAL)
                else UNKNOWN
            )
        given = len(value.parameters if type(value) is Signature else value.defs[0].parameters)  # type: ignore[union-attr]
        return EXACT if given == len(signature.parameters) else CONVERTIBLE

    def _fit_object(self, value: Object, wanted: Value) -> float:
        lineage = self.resolver.members.lineage(value.type)
        if value.static:
            return RELATED if type(wanted) is Object and wanted.static else UNKNOWN
        for distance, ancestor in enumerate((value, *lineage)):
            if type(ancestor) is Object and type(wanted) is Object and ancestor.type is wanted.type:
                return EXACT - distance / 10
            if type(ancestor) is Outside and type(wanted) is Outside and _fit_outside(ancestor, wanted) > UNKNOWN:
                return RELATED - distance / 10
        if not value.type.unit.language.overloads:
            return UNKNOWN  # Structural typing.
        is_open_ended = type(wanted) is Outside and _plain(wanted) not in _FINAL
        return UNLIKELY if is_open_ended or value.type.kind == "generic" else IMPOSSIBLE


def _shape(call: Call) -> tuple[object, ...]:
    """All that decides which parameter each argument goes to."""
    return call.labels, *[type(argument) is Defined for argument in call.arguments]


def _fit_outside(value: Outside, wanted: Outside) -> float:
    given, needed = _plain(value), _plain(wanted)
    if given == needed:
        return EXACT if value.short_name == wanted.short_name else RELATED
    if given in _NUMBERS and needed in _NUMBERS:
        steps = _NUMBERS.index(needed) - _NUMBERS.index(given)
        is_boxed = value.short_name[0].isupper() != wanted.short_name[0].isupper()
        return CONVERTIBLE - steps / 10 - is_boxed if steps > 0 else UNLIKELY
    if needed == "number" and given.startswith(("big", "atomic")):
        return CONVERTIBLE
    # Standard libraries name a subtype after its base: StringReader, ArrayList, IOException.
    if given.endswith(needed) and needed not in _FINAL:
        return RELATED
    for name, bases in _STANDARD_SUPERTYPES.items():
        if given.endswith(name) and needed in bases:
            return CONVERTIBLE - bases.index(needed) / 100
    return UNLIKELY if given in _FINAL or needed in _FINAL else 0


def _plain(value: Outside) -> str:
    name = value.short_name.lower()
    return _SPELLINGS.get(name, name)


def _is_known_type(value: Outside) -> bool:
    return value.instance and ")" not in value.name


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
