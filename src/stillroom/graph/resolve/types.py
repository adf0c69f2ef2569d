"""What a type expression stands for: the value that an instance of it would be."""

from __future__ import annotations

from stillroom.graph.resolve.memo import Collaborator
from stillroom.graph.resolve.names import END, Want
from stillroom.graph.resolve.unit import Def, Unit, is_type
from stillroom.graph.resolve.values import (
    NULL,
    SELF,
    Named,
    Object,
    Outside,
    Signature,
    Value,
    as_instance,
    as_static,
    union,
)
from stillroom.syntax.facts import (
    LIST,
    PROTOCOL,
    ROOT,
    TYPE_OF,
    Apply,
    Defined,
    Either,
    Expr,
    FunctionType,
    Literal,
    Member,
    Part,
    Result,
    dotted,
)

_ANYTHING = frozenset({"Any", "any", "unknown", "dynamic", "id", "auto", "mixed"})


class Types(Collaborator):
    def of(self, expression: Expr, unit: Unit, scope: int) -> Value:
        resolver = self.resolver
        match expression:
            case "Self":
                return SELF
            case str():
                return self.of_reference(with_arity(resolver.names.lookup(unit, scope, END, expression, Want.TYPE), 0))
            case Member():
                return self.of_reference(self.reference(expression, unit, scope))
            case Apply(base, arguments):
                return self.applied(
                    with_arity(self.reference(base, unit, scope), len(arguments)), arguments, unit, scope
                )
            case Either(options):
                return union(self.of(option, unit, scope) for option in options)
            case FunctionType(parameters, returns, receiver):
                accepted = tuple([self.of(one, unit, scope) for one in parameters])
                return Signature(accepted, self.of(returns, unit, scope), self.of(receiver, unit, scope))
            case Defined(symbol):
                return as_instance(resolver.values.of_definition(unit.defs[symbol]))
            case Part(value, how) if how == TYPE_OF:
                return resolver.values.of(value, unit, scope, END)
            case Part(name, how) if how == PROTOCOL:
                found = self.reference(name, unit, scope)
                protocols = [d for d in found.defs if d.kind == PROTOCOL] if type(found) is Named else []
                return Object(protocols[0]) if protocols else Outside(dotted(name), (), True)
            case Result() | Literal():
                return as_instance(resolver.values.of(expression, unit, scope, END))
        return None

    def reference(self, expression: Expr, unit: Unit, scope: int) -> Value:
        """What a type's name refers to, before aliases are followed."""
        resolver = self.resolver
        if isinstance(expression, str):
            if not expression[0].isalpha() and expression[0] not in "_$\"'":
                return Outside(unit.language.literal_types.get(expression, expression))
            return resolver.names.lookup(unit, scope, END, expression, Want.TYPE)
        if type(expression) is Member and expression.owner == ROOT:
            return resolver.names.from_root(unit, expression.name, Want.TYPE)
        if type(expression) is Member:
            owner = resolver.values.of_reference(self.reference(expression.owner, unit, scope))
            return resolver.members.of(owner, expression.name, Want.TYPE, unit)
        return self.of(expression, unit, scope)

    def of_reference(self, reference: Value) -> Value:
        if type(reference) is Named:
            definition = reference.defs[0]
            if definition.kind == "alias":
                return self.declared(definition)
            if is_type(definition):
                return Object(self.resolver.members.canonical(definition))
            return as_instance(self.resolver.values.exported_by(self.resolver.values.of_reference(reference)))
        if type(reference) is Outside and reference.short_name == SELF.name:
            return SELF
        return as_instance(reference)

    def declared(self, definition: Def) -> Value:
        """The type that a symbol declares, or the result that a callable does."""
        return self.once((definition, "declared"), self._declared, definition)

    def _declared(self, definition: Def) -> Value:
        declared = self.of(definition.symbol.type, definition.unit, definition.header_scope)
        modifiers = definition.symbol.modifiers
        if "variadic" in modifiers and "list" not in modifiers:
            return Outside(definition.unit.language.literal_types.get(LIST, LIST), (declared,), True)
        return declared

    def bound(self, generic: Def) -> Value:
        """What a generic is known to be, whatever it stands for."""
        symbol, unit = generic.symbol, generic.unit
        if symbol.type is None and symbol.values and type(result := symbol.values[0]) is Result:
            call = unit.facts.calls[result.call]  # `TypeVar("T", bound=Base)`
            return self.of(call.arguments[call.labels.index("bound")], unit, 0) if "bound" in call.labels else None
        # A `where` clause declares it again, with more bounds.
        return union(map(self.declared, unit.declared.get(symbol.scope, {}).get(symbol.name, ())))

    def applied(self, reference: Value, arguments: tuple[Expr, ...], unit: Unit, scope: int) -> Value:
        """A generic type with its arguments."""
        values = tuple([self.of(argument, unit, scope) for argument in arguments])
        base = self.of_reference(reference)
        generics = self.resolver.generics
        if type(reference) is Named and reference.defs[0].kind == "alias":
            return generics.substitute(base, dict(zip(generics.declared_by(reference.defs[0]), values, strict=False)))
        if type(base) is Object:
            return Object(base.type, values)
        if type(base) is not Outside:
            return base
        name = base.short_name
        if values and name in unit.language.transparent:
            return values[0]
        if values and name in ("type", "Type") and unit.language.self_parameter:
            return as_static(values[0])
        if name == "Union":
            return union(values)
        if name == "Callable" and len(values) == 2:
            return Signature(values[0].arguments if type(values[0]) is Outside else (), values[1])
        if name in ("ReturnType", "InstanceType") and values:
            return self.resolver.calls.plain_result(values[0])
        return Outside(base.name, values, True)


def with_arity(reference: Value, count: int) -> Value:
    """Types of one name can differ in how many generics they take."""
    if type(reference) is not Named or len(reference.defs) == 1 or not reference.defs[0].unit.language.overloads:
        return reference
    defs = [d for d in reference.defs if d.arity == count]
    return Named(tuple(defs), reference.receiver) if defs else reference


def says_nothing(value: Value) -> bool:
    return value is None or value == NULL or (type(value) is Outside and value.short_name in _ANYTHING)
