"""The value of an expression, a variable or a parameter."""

from __future__ import annotations

from itertools import chain
from posixpath import join

from stillroom.graph.resolve.memo import Collaborator
from stillroom.graph.resolve.names import END, Want
from stillroom.graph.resolve.types import says_nothing
from stillroom.graph.resolve.unit import Def, Unit, is_callable, is_fixture, is_injected, is_type
from stillroom.graph.resolve.values import (
    NULL,
    SELF,
    Module,
    Named,
    Object,
    Outside,
    Union,
    Value,
    as_instance,
    as_static,
    union,
)
from stillroom.source.paths import folders_above
from stillroom.syntax.facts import (
    ENTERED,
    EXPECTED,
    LIST,
    MAP,
    ROOT,
    TUPLE,
    TYPE_KINDS,
    TYPE_OF,
    Apply,
    Defined,
    Either,
    Expr,
    Instance,
    Literal,
    Member,
    Operation,
    Part,
    Result,
)

_COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})
_MAX_ASSIGNMENTS_TRIED = 4
_MAX_FORWARDING_MODULES = 3


class Evaluation(Collaborator):
    def reference(self, expression: Expr, unit: Unit, scope: int, at: int, want: Want) -> Value:
        """What an expression refers to; a variable is not yet replaced by its value."""
        if type(expression) is str:
            return self.resolver.names.lookup(unit, scope, at, expression, want)
        if type(expression) is not Member:
            return self.of(expression, unit, scope, at)
        if (owner := expression.owner) == EXPECTED:
            return None
        if owner == ROOT:
            return self.resolver.names.from_root(unit, expression.name, want)
        return self.resolver.members.of(self.of(owner, unit, scope, at), expression.name, want, unit)

    def of(self, expression: Expr, unit: Unit, scope: int, at: int) -> Value:
        resolver = self.resolver
        if type(expression) is str:
            return self.of_reference(resolver.names.lookup(unit, scope, at, expression, Want.VALUE))
        if type(expression) is Member:
            return self.of_reference(self.reference(expression, unit, scope, at, Want.VALUE))
        if type(expression) is Result:
            return resolver.calls.result(unit, expression.call)
        match expression:
            case Literal(kind, text):
                return _literal(kind, text, unit)
            case Instance(declared):
                return self._with_self(resolver.types.of(declared, unit, scope), unit, scope)
            case Defined(symbol):
                return self.of_definition(unit.defs[symbol])
            case Part(whole, how):
                value = self.of(whole, unit, scope, at)
                return value if how == TYPE_OF else resolver.library.part(value, how, unit)
            case Either(options):
                return union([self.of(option, unit, scope, at) for option in options])
            case Apply(str(base), items) if base in (LIST, MAP, TUPLE):
                values = tuple([self.of(item, unit, scope, at) for item in items])
                return Outside(
                    unit.language.literal_types.get(base, base), values[:1] if base == LIST else values, True
                )
            case Apply(base, arguments):
                return self._subscript(self.of(base, unit, scope, at), arguments, unit, scope)
            case Operation("::", method, _):
                return self.reference(method, unit, scope, at, Want.CALLEE)
            case Operation(operator, left, right):
                if operator in _COMPARISONS:
                    return _literal("boolean", "", unit)
                operands = [self.of(operand, unit, scope, at) for operand in (left, right)]
                string = _literal("string", "", unit)
                return string if operator == "+" and string in operands else operands[0]
        return None

    def of_reference(self, reference: Value) -> Value:
        if type(reference) is Union:
            return union(map(self.of_reference, reference.options))
        if type(reference) is Outside and reference.owner:
            return self.resolver.library.property(reference.owner, reference)
        if type(reference) is not Named:
            return reference
        defs = reference.defs
        if is_callable(defs[0]):
            if defs[0].symbol.supertypes and defs[0].unit.language.methods_apart:
                return self.resolver.generics.expected(defs[0])  # A variable that was declared with a lambda.
            # A message with no arguments can be written as a property.
            return self.resolver.calls.plain_result(reference) if "message" in defs[0].symbol.modifiers else reference
        if len(defs) == 1:
            value = self.of_definition(defs[0])
        else:
            # A declared type outranks what is assigned; of assignments, the first that says anything counts.
            ranked = sorted(defs, key=lambda d: d.symbol.type is None)[:_MAX_ASSIGNMENTS_TRIED]
            value = next((found for d in ranked if (found := self.of_definition(d)) and found != NULL), None)
            if type(value) is not Object and defs[0].kind == "local" and defs[0] is not ranked[0]:
                # But the latest assignment narrows a union.
                value = latest if type(latest := self.of_definition(defs[0])) is Object else value
        return self.resolver.generics.applied(value, reference.receiver) if reference.receiver else value

    def of_definition(self, definition: Def) -> Value:
        if definition.kind in ("parameter", "local"):
            return self.once_a_file(definition, self._of_variable, definition)
        if is_callable(definition):
            return Named((definition,))
        if "case" in definition.symbol.modifiers:
            return self.resolver.members.self_at(definition.unit, definition.symbol.scope)
        if definition.kind == "alias":
            return as_static(self.resolver.types.of_reference(Named((definition,))))
        if is_type(definition):
            return Object(self.resolver.members.canonical(definition), (), definition.kind != "object")
        return self.once(definition, self._of_variable, definition)

    def exported_by(self, value: Value) -> Value:
        """A CommonJS module that is called or inherited from stands for its one export, which may be another module."""
        for _ in range(_MAX_FORWARDING_MODULES):
            if type(value) is Module:
                value = self.of_reference(self.resolver.names.in_module(value, "default", Want.CALLEE))
        return value

    def returned_by(self, function: Def) -> Value:
        return self.once((function, "returns"), self._declared_or_given, function)

    def _declared_or_given(self, definition: Def) -> Value:
        symbol, unit = definition.symbol, definition.unit
        if symbol.type is not None:
            declared = self.resolver.types.declared(definition)
            return self._as_self(declared, definition) if unit.language.self_parameter else declared
        if len(symbol.values) == 1 and symbol.values[0] in ("self", "this", "$this"):
            return SELF if definition.kind == "method" else self.resolver.members.self_at(unit, definition.header_scope)
        at = END if symbol.body >= 0 else symbol.at - 1
        values = [self.of(value, unit, definition.header_scope, at) for value in symbol.values]
        return values[0] if len(values) == 1 else union(values)

    def _as_self(self, declared: Value, definition: Def) -> Value:
        """In `def copy(self: T) -> T`, the generic is a name for `Self`."""
        if type(declared) is not Object or declared.type.kind != "generic":
            return declared
        method = definition.holder if definition.kind == "parameter" else definition
        first = method.parameters[0] if method and method.parameters else None
        if first is None or first.symbol.name not in definition.unit.language.self_names:
            return declared
        is_own = as_instance(self.resolver.types.declared(first)) == as_instance(declared)
        return declared if not is_own else as_static(SELF) if declared.static else SELF

    def _of_variable(self, variable: Def) -> Value:
        symbol, unit, resolver = variable.symbol, variable.unit, self.resolver
        if variable.kind == "parameter" and symbol.type is None and (given := self._undeclared_parameter(variable)):
            return given
        value = self._declared_or_given(variable)
        if type(value) is Outside and value.name == _TYPE_VARIABLE:
            return Object(resolver.generics.type_variable(variable))
        if symbol.type is not None and type(value) is Outside and value.short_name == "TypeAlias" and symbol.values:
            return as_static(resolver.types.of(symbol.values[0], unit, symbol.scope))
        if variable.kind == "parameter" and symbol.type is None and type(value) is not Object:
            return None  # A default such as None or "" says little about what is passed.
        return value if variable.kind == "property" else self._with_self(value, unit, symbol.scope)

    def _undeclared_parameter(self, parameter: Def) -> Value:
        function, unit = parameter.holder, parameter.unit
        if function is None or parameter not in function.parameters:
            return None
        position = function.parameters.index(parameter)
        owner = function.holder
        if is_injected(function) and (position or function.kind != "method"):
            return self._fixture(parameter.symbol.name, function)
        if unit.language.self_parameter and owner and owner.kind in TYPE_KINDS and function.symbol.name:
            decorators = function.symbol.decorators
            if position or "@staticmethod" in decorators or "variadic" in parameter.symbol.modifiers:
                return None
            own = self.resolver.members.self_of(owner)
            return as_static(own) if "@classmethod" in decorators or parameter.symbol.name == "cls" else own
        return self.resolver.generics.lambda_parameter(function, position)

    def _fixture(self, name: str, user: Def) -> Value:
        unit, index = user.unit, self.resolver.index
        family = unit.language.family
        nearby = [unit.declared[scope] for scope in (user.symbol.scope, 0) if scope in unit.declared]
        shared = (index.declared_in(family, join(folder, "conftest")) for folder in folders_above(unit.path))
        found = (d for names in chain(nearby, shared) for d in names.get(name, ()) if d is not user and is_fixture(d))
        fixture = next(found, None)
        if fixture is None:
            return None
        given = self.returned_by(fixture)
        yields = type(given) is Outside and given.short_name.endswith(("Generator", "Iterator"))
        return self.resolver.library.part(given, ENTERED, unit) if yields else given

    def _with_self(self, value: Value, unit: Unit, scope: int) -> Value:
        if type(value) is not Outside or value.name != SELF.name:
            return value
        own = self.resolver.members.self_at(unit, scope)
        return own if value.instance else as_static(own)

    def _subscript(self, base: Value, arguments: tuple[Expr, ...], unit: Unit, scope: int) -> Value:
        if (type(base) is Object and base.static) or (
            type(base) is Outside and not base.instance and ")" not in base.name
        ):
            applied = self.resolver.types.applied(as_instance(base), arguments, unit, scope)
            return None if says_nothing(applied) else as_static(applied)
        if type(base) is Named:
            return base
        index = arguments[0] if arguments else None
        position = int(index.text) if type(index) is Literal and index.text.isdecimal() else None
        return self.resolver.library.item(base, position, unit)


_TYPE_VARIABLE = "type variable"


def _literal(kind: str, text: str, unit: Unit) -> Value:
    if kind == "null":
        return NULL
    if kind == "number":
        lowered = text.lower()
        is_whole = lowered.startswith("0x") or lowered.rstrip("l").replace("_", "").isdecimal()
        kind = (
            ("long" if lowered.endswith("l") else "int") if is_whole else "float" if lowered.endswith("f") else "double"
        )
    return Outside(unit.language.literal_types.get(kind, kind), (), True)
