"""How well an argument suits a parameter's type."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from stillroom.graph.resolve.platforms import VOID, Platform, StandardType
from stillroom.graph.resolve.types import says_nothing
from stillroom.graph.resolve.unit import Def, Unit, is_static
from stillroom.graph.resolve.values import NULL, Named, Object, Outside, Signature, Union, Value
from stillroom.syntax.facts import LIST, Call, Expr, Operation

if TYPE_CHECKING:
    from stillroom.graph.resolve import Resolver

EXACT, RELATED, CONVERTIBLE, ANYTHING, UNKNOWN, UNLIKELY, IMPOSSIBLE = 10.0, 8.0, 5.0, 2.0, 1.0, -5.0, -100.0
UNBOXED = 1.5
"""A box is sooner passed as `Object` than opened."""
_BOXES = {"int": "Integer", "char": "Character"}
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


class Shape(NamedTuple):
    parameters: int
    is_void: bool = False


class Function(NamedTuple):
    """An argument that can be called: in one of these shapes or, if there are none, in an unknown one."""

    shapes: tuple[Shape, ...]


Argument = Value | Function


class Fit:
    """With a platform, what is known of the standard types is exact; without, it is inferred from their names."""

    def __init__(self, resolver: Resolver, platform: Platform | None) -> None:
        self.resolver = resolver
        self.platform = platform

    def argument(self, expression: Expr, unit: Unit, call: Call) -> Argument:
        """Only as much of an argument as decides its fit, so that many calls share one choice."""
        value = self.resolver.values.of(expression, unit, call.scope, call.at)
        is_reference = type(expression) is Operation and expression.operator == "::"
        if type(value) is Named and is_reference:
            on_type = type(value.receiver) is Object and value.receiver.static
            return Function(tuple([self._shape(d, on_type and not is_static(d)) for d in value.defs]))
        if type(value) is Named:
            return Function((self._shape(value.defs[0], False),))
        return Function(()) if is_reference else self._typed(value)

    def of(self, value: Argument, wanted: Value) -> float:
        if type(wanted) is Union:
            return max(self.of(value, option) for option in wanted.options)
        if type(value) is Union:
            return min(self.of(option, wanted) for option in value.options)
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
        is_unknown = value is None or (type(value) is Outside and (says_nothing(value) or not _is_known_type(value)))
        if is_unknown or wanted is None:
            # What is unknown is likelier to need the overload that takes anything, and is seldom a function.
            if type(wanted) is Signature and wanted.parameters:
                return UNKNOWN / 2
            return ANYTHING if type(wanted) is Outside and _plain(wanted) in _TOP_TYPES else UNKNOWN
        if type(wanted) is Object and wanted.type.kind == "generic":
            bound = self.resolver.types.bound(wanted.type)
            if self.platform and bound and (type(bound) is not Object or bound.type.kind != "generic"):
                return self.of(value, bound)
            is_excluded = type(bound) is not Object and self.of(value, bound) == IMPOSSIBLE
            return UNLIKELY if is_excluded else ANYTHING
        if type(wanted) is Outside and _plain(wanted) in _TOP_TYPES:
            return ANYTHING
        if type(value) is Signature:
            value = Function((Shape(len(value.parameters)),))
        if type(value) is Function:
            return self._fit_function(value, wanted)
        if type(wanted) is Signature and not wanted.parameters:  # An autoclosure.
            return self.of(value, wanted.returns)
        if type(value) is Object:
            return self._fit_object(value, wanted)
        if type(value) is Outside and type(wanted) is Outside:
            return self._fit_outside(value, wanted)
        if type(wanted) is Object and not wanted.type.unit.language.overloads:
            return UNKNOWN
        if type(value) is Outside and type(wanted) is Object and wanted.type.kind == "protocol":
            members = self.resolver.members
            extensions = members.outside_extensions(wanted.type.unit.language.family, value)
            return RELATED if any(wanted in members.supertypes(extension) for extension in extensions) else UNLIKELY
        return IMPOSSIBLE

    def _typed(self, value: Value) -> Value:
        if type(value) is Outside and self.platform and not _is_known_type(value):
            return self.platform.type_of(value.name) or value
        return value

    def _shape(self, function: Def, takes_receiver: bool) -> Shape:
        count, symbol = len(function.parameters) + takes_receiver, function.symbol
        if not self.platform:
            return Shape(count)
        if function.kind == "lambda" and (count or not symbol.values):
            # What it gives may depend on its parameters, and their types on the choice that is being made.
            return Shape(count, not symbol.values)
        return Shape(count, self._typed(self.resolver.values.returned_by(function)) == VOID)

    def _standard(self, value: Value) -> StandardType | None:
        return self.platform.types.get(value.name) if self.platform and type(value) is Outside else None

    def _fit_function(self, value: Function, wanted: Value) -> float:
        if standard := self._standard(wanted):
            if not standard.lambda_shape:
                return IMPOSSIBLE
            needed = Shape(int(standard.lambda_shape[0]), standard.lambda_shape.endswith(VOID.name))
        elif signature := self.resolver.generics.signature(wanted):
            needed = Shape(len(signature.parameters), bool(self.platform) and signature.returns == VOID)
        else:
            is_closed = type(wanted) is Object or (type(wanted) is Outside and _plain(wanted) in _FINAL)
            return UNLIKELY if is_closed else UNKNOWN
        shapes = value.shapes or (Shape(needed.parameters),)
        suitable = (s for s in shapes if s.parameters == needed.parameters and s.is_void <= needed.is_void)
        # A result can be dropped, but an overload that takes it is preferred.
        return max((EXACT - (s != needed) for s in suitable), default=UNLIKELY if self.platform else CONVERTIBLE)

    def _fit_outside(self, value: Outside, wanted: Outside) -> float:
        given, needed = self._standard(value), self._standard(wanted)
        if not (given and needed and self.platform):
            is_array = self.platform and LIST in (value.name, wanted.name)
            return IMPOSSIBLE if is_array else _fit_by_name(value, wanted)
        if given.name == needed.name == LIST:
            return self._fit_array(next(iter(value.arguments), None), next(iter(wanted.arguments), None))
        best = EXACT
        if given.is_primitive != needed.is_primitive:
            other = _plain(value) if needed.is_primitive else _BOXES.get(given.name, given.name.title())
            given, best = self.platform.types.get(other, given), UNBOXED if needed.is_primitive else CONVERTIBLE
        return best - given.lineage.index(needed.name) / 10 if needed.name in given.lineage else IMPOSSIBLE

    def _fit_array(self, element: Value, wanted: Value) -> float:
        has_primitives = any(standard and standard.is_primitive for standard in map(self._standard, (element, wanted)))
        if has_primitives and element and wanted and element != wanted:
            return IMPOSSIBLE
        fit = self.of(self._typed(element), wanted)
        return RELATED + fit / 10 if fit >= 0 else fit

    def _fit_object(self, value: Object, wanted: Value) -> float:
        lineage = self.resolver.members.lineage(value.type)
        if value.static:
            return RELATED if type(wanted) is Object and wanted.static else UNKNOWN
        for distance, ancestor in enumerate((value, *lineage)):
            if type(ancestor) is Object and type(wanted) is Object and ancestor.type is wanted.type:
                return EXACT - distance / 10
            if (
                type(ancestor) is Outside
                and type(wanted) is Outside
                and (fit := self._fit_outside(ancestor, wanted)) > UNKNOWN
            ):
                return RELATED - distance / 10 + fit / 100
        if not value.type.unit.language.overloads:
            return UNKNOWN  # Structural typing.
        is_open_ended = type(wanted) is Outside and _plain(wanted) not in _FINAL
        return UNLIKELY if is_open_ended or value.type.kind == "generic" else IMPOSSIBLE


def _fit_by_name(value: Outside, wanted: Outside) -> float:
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
