"""What standard libraries do with the types that are put into them. Their containers are much alike everywhere."""

from __future__ import annotations

import re

from stillroom.graph.resolve.memo import Collaborator
from stillroom.graph.resolve.names import Want
from stillroom.graph.resolve.platforms import platform_for
from stillroom.graph.resolve.unit import Unit
from stillroom.graph.resolve.values import (
    Named,
    Object,
    Outside,
    Signature,
    Union,
    Value,
    as_instance,
    as_static,
    union,
)
from stillroom.syntax.facts import (
    AWAITED,
    ELEMENT,
    ENTERED,
    INDEXED,
    KEY,
    LIST,
    MAP,
    TUPLE,
    UNWRAPPED,
    Apply,
    Call,
    Member,
)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.replace("_", "").split())


_FUTURES = _words("promise promiselike awaitable coroutine future task valuetask futureor")
_OPTIONALS = _words("option optional result unique_ptr shared_ptr")
_PYTHON_MAPS = _words("dict defaultdict ordereddict mapping mutablemapping")
_TUPLES = _words(f"{TUPLE} tuple pair entry keyvaluepair")
_KEYED = _words("chan seq seq2")
_GIVES_ONE = _words(
    "get getordefault setdefault computeifabsent pop popleft poll peek shift at find firstordefault single elementat "
    "first last front back remove removefirst removelast next unwrap expect unwrap_or unwrap_or_else unwrap_or_default "
    "orelse orelseget orelsethrow getvalue value or_insert or_insert_with or_default borrow borrow_mut getormut result"
)
_GIVES_SAME = _words(
    "filter where iter iter_mut into_iter iterator stream clone cloned copied copy sorted sort reversed reverse rev "
    "slice splice orderby orderbydescending aslist asenumerable tomutablelist "
    "sublist concat skip take limit distinct tolist toarray to_vec as_slice as_ref as_mut as_deref peekable ok ok_or "
    "ok_or_else map_err context with_context or or_else findfirst dropfirst droplast prefix drain catch finally lazy"
)
_GIVES_OPTIONAL = _words("get get_mut first last next pop find peek remove lock read write upgrade")
_MAPS_EACH = _words("map then select compactmap mapnotnull thenapply")
_FLATTENS = _words("flatmap and_then filter_map find_map selectmany thencompose")
_FOLDS = _words("reduce fold aggregate")
_COMPARES = _words("sort sorted sort_by tosorted max min max_by min_by")
_CONSUMERS = _words("consumer biconsumer predicate bipredicate action comparator unaryoperator")
_PRODUCERS = _words("function bifunction supplier callable func")
_FACTORIES = frozenset({"valueOf", "of", "parse", "now"})
_PLAIN_RESULT = re.compile(
    r"(?P<string>to(Lower|Upper)?(Case|String)|getName|get\w*(String|Message)|substring|trim|replace(All)?|format|repeat)"
    r"|(?P<int>size|length|ordinal|hashCode|compareTo|(lastI|i)ndexOf|intValue|parseInt|get\w*(Int|Count|Size))"
    r"|(?P<long>longValue|parseLong|get\w*Long|currentTimeMillis|nanoTime)|(?P<double>doubleValue|parseDouble)"
    r"|(?P<float>floatValue|parseFloat)|(?P<boolean>(is|has)[A-Z]\w*|equals|contains\w*|booleanValue)|(?P<Class>getClass)"
)


class Library(Collaborator):
    def result(self, callee: Outside, unit: Unit, call: Call) -> Value:
        found, platform = self._by_convention(callee, unit, call), platform_for(unit.path)
        # A chain of calls keeps its name, which rules are about.
        if not platform or type(found) is not Outside or found == _result_of(callee) or call.kind == "new":
            return found
        declared = platform.type_of(callee.name)
        if declared is None or declared.short_name == found.short_name:
            return found
        return declared if any(declared.arguments) else Outside(declared.name, found.arguments, True)

    def _by_convention(self, callee: Outside, unit: Unit, call: Call) -> Value:
        if behaviour := unit.language.intrinsics.get(callee.name):
            return self._intrinsic(behaviour, callee, unit, call)
        if callee.owner and (found := self._of_method(callee.owner, _key(callee), unit, call)):
            return found
        if signature := callee.instance and self.signature(callee):
            return signature.returns
        if call.kind == "new" or (callee.short_name[:1].isupper() and unit.language.constructs_by_call):
            arguments = call.callee.arguments if type(call.callee) is Apply and unit.language.generic_calls else ()
            return (
                self.resolver.types.applied(callee, arguments, unit, call.scope) if arguments else as_instance(callee)
            )
        owner, _, name = callee.name.rpartition(".")
        if unit.language.overloads and name in _FACTORIES and owner.rpartition(".")[2][:1].isupper():
            return Outside(owner, (), True)
        return self.well_known_result(name, unit) or _result_of(callee)

    def passed_to_lambda(self, unit: Unit, index: int, how: str) -> Value:
        """The object that a call such as `x.let { … }` or `with(x) { … }` hands to its lambda in this way."""
        call = unit.facts.calls[index]
        if unit.language.passes_receiver.get(call.name) != how or self.resolver.calls.target(unit, index).function:
            return None
        first = call.arguments[0] if len(call.arguments) > 1 else None
        return self.resolver.values.of(
            call.callee.owner if type(call.callee) is Member else first, unit, call.scope, call.at
        )

    def universal_result(self, unit: Unit, call: Call) -> Value:
        """The result of a method that every object has."""
        language, values = unit.language, self.resolver.values
        if type(call.callee) is Member and re.fullmatch(language.gives_receiver, call.name):
            return as_instance(values.of(call.callee.owner, unit, call.scope, call.at))
        if call.name in language.passes_receiver and call.arguments:
            return self.resolver.calls.plain_result(values.of(call.arguments[-1], unit, call.scope, call.at))
        return None

    @staticmethod
    def well_known_result(name: str, unit: Unit) -> Value:
        """The plain types that methods of these names return everywhere, which is enough to choose an overload."""
        if not unit.language.overloads or not (found := _PLAIN_RESULT.fullmatch(name[:1].lower() + name[1:])):
            return None
        kind = str(found.lastgroup)
        return Outside(unit.language.literal_types.get(kind, kind), (), True)

    def property(self, owner: Outside, member: Outside) -> Value:
        """`items.first`, `pair.0`, `map.values`."""
        name = _key(member)
        if name.isdecimal() or (name in ("key", "value") and _key(owner) in _TUPLES):
            return self.part(owner, int(name) if name.isdecimal() else name == "value", None)
        return self._without_arguments(owner, name, False) or member

    def part(self, whole: Value, how: int | str, unit: Unit | None) -> Value:
        if type(whole) is Union:
            return union([self.part(option, how, unit) for option in whole.options])
        if type(whole) is Object and not whole.static:
            return self._part_of_object(whole, how)
        if how == INDEXED and unit:
            return self.item(whole, None, unit)
        if type(whole) is not Outside or not whole.arguments:
            return whole if how in (AWAITED, ENTERED, UNWRAPPED, 0) else None
        name, arguments = _key(whole), whole.arguments
        if isinstance(how, int):
            if name in _TUPLES:
                return arguments[how] if how < len(arguments) else None
            # Go's `value, ok :=` gives the value itself first.
            return arguments[0] if unit and LIST in unit.language.literal_types else whole if how == 0 else None
        if how == AWAITED:
            return arguments[-1] if name in _FUTURES else whole
        if how == KEY:
            return arguments[0] if _is_map(whole) or name in _KEYED else None
        if how == ELEMENT and name in _KEYED:
            return arguments[-1]
        if how == ELEMENT and _is_map(whole) and name not in _PYTHON_MAPS:
            return arguments[1] if name in (MAP, "record") else Outside(TUPLE, arguments, True)
        return whole if how == UNWRAPPED and name not in _OPTIONALS else arguments[0]

    def item(self, whole: Value, position: int | None, unit: Unit) -> Value:
        """`whole[…]`."""
        if type(whole) is Object:
            method = self.resolver.members.of(whole, "__getitem__", Want.CALLEE, unit)
            if type(method) is Named:
                return self.resolver.calls.plain_result(method) or self.resolver.values.of_reference(method)
            return self.item(self._container_base(whole), position, unit)
        if type(whole) is Outside and whole.arguments:
            if _key(whole) in _TUPLES and position is not None:
                return self.part(whole, position, unit)
            return whole.arguments[1 if _is_map(whole) else 0]
        return None

    def lambda_parameter(self, callee: Outside, position: int, arity: int) -> Value:
        owner, name = callee.owner, _key(callee)
        if owner is None or name in ("catch", "maperr", "orelse", "unwraporelse"):
            return None
        if _is_map(owner) and arity > 1:
            # JavaScript's `forEach` gives the value first, everyone else's the key.
            first_is_value = "." not in owner.name and _key(owner) == "map"
            return owner.arguments[position != first_is_value] if position < 2 else None
        is_item = position == 1 if name in _FOLDS else position == 0 or name in _COMPARES
        return self.part(owner, ELEMENT, None) if is_item else None

    @staticmethod
    def signature(value: Outside) -> Signature | None:
        """The standard interfaces that a lambda can implement."""
        if value.arguments and _key(value) in _PRODUCERS:
            return Signature(value.arguments[:-1], value.arguments[-1])
        return Signature(value.arguments, None) if _key(value) in _CONSUMERS else None

    def _of_method(self, owner: Outside, name: str, unit: Unit, call: Call) -> Value:
        if (name in _MAPS_EACH or name in _FLATTENS) and call.arguments:
            function = self.resolver.values.of(call.arguments[-1], unit, call.scope, call.at)
            mapped = self.resolver.calls.plain_result(function)
            if type(mapped) is Outside and mapped.arguments and (name in _FLATTENS or _key(mapped) in _FUTURES):
                mapped = mapped.arguments[0]
            return Outside(owner.name, (mapped,), True)
        if (signature := self.signature(owner)) and name in ("apply", "get", "call", "invoke"):
            return signature.returns
        return self._without_arguments(owner, name, unit.language.explicit_optionals)

    def _without_arguments(self, owner: Outside, name: str, explicit_optionals: bool) -> Value:
        arguments, is_map = owner.arguments, _is_map(owner)
        if is_map and name in ("keys", "keyset", "values", "valuesmut", "intovalues", "items", "entries", "entryset"):
            item = (
                arguments[0] if "key" in name else arguments[1] if "values" in name else Outside(TUPLE, arguments, True)
            )
            return Outside(LIST, (item,), True)
        if name in ("enumerate", "enumerated", "entries"):
            return Outside(LIST, (Outside(TUPLE, (None, self.part(owner, ELEMENT, None)), True),), True)
        one = arguments[-1] if is_map or _key(owner) in _TUPLES else arguments[0]
        if name == "getkey":
            return arguments[0]
        if explicit_optionals and name in _GIVES_OPTIONAL:
            return Outside("Option", (one,), True)
        if name in _GIVES_ONE:
            return one
        return as_instance(owner) if name in _GIVES_SAME or name in ("values", "entry") else None

    def _intrinsic(self, behaviour: str, callee: Outside, unit: Unit, call: Call) -> Value:
        resolver = self.resolver
        if behaviour == "super":
            return resolver.members.super_at(unit, call.scope)
        if behaviour == "type variable":
            return Outside(behaviour)
        if type(call.callee) is Apply and behaviour in ("wrapped", "made"):
            held = resolver.types.of(call.callee.arguments[0], unit, call.scope) if call.callee.arguments else None
            return Outside(LIST if behaviour == "wrapped" else "std.unique_ptr", (held,), True)
        if not call.arguments:
            return as_instance(callee)
        if behaviour == "instance":
            return resolver.types.of(call.arguments[0], unit, call.scope)
        first = resolver.values.of(call.arguments[0], unit, call.scope, call.at)
        match behaviour:
            case "argument":
                return first
            case "type":
                return as_static(first)
            case "wrapped":
                return Outside(LIST, (first,), True)
            case "listed":
                is_array = type(first) is Outside and first.name == LIST
                return _result_of(callee, self.item(first, None, unit) if is_array else first)
            case "optional":
                return Outside("Option", (first,), True)
        element = self.item(first, None, unit) if callee.short_name == "values" else self.part(first, ELEMENT, unit)
        if behaviour == "element":
            return element
        listed = unit.language.literal_types.get(LIST, LIST)
        return Outside(listed, (Outside(TUPLE, (None, element), True) if behaviour == "numbered" else element,), True)

    def _part_of_object(self, whole: Object, how: int | str) -> Value:
        resolver, unit = self.resolver, whole.type.unit
        if how == ENTERED:
            methods = (resolver.members.of(whole, name, Want.CALLEE, unit) for name in ("__enter__", "__aenter__"))
            return next((resolver.calls.plain_result(method) for method in methods if type(method) is Named), whole)
        if how in (ELEMENT, KEY):
            for name in ("__iter__", "iterator", "next"):
                if type(method := resolver.members.of(whole, name, Want.CALLEE, unit)) is Named:
                    iterator = resolver.calls.plain_result(method)
                    return self.part(iterator, ELEMENT, unit) if type(iterator) is Outside else None
            return self.part(self._container_base(whole), how, unit) or self.item(whole, None, unit)
        if how in unit.language.operators:
            operator = resolver.members.of(whole, unit.language.operators[how], Want.CALLEE, unit)
            return resolver.calls.plain_result(operator) if type(operator) is Named else whole
        if isinstance(how, int) and type(field := resolver.members.of(whole, str(how), Want.VALUE, unit)) is Named:
            return resolver.values.of_reference(field)
        return whole if how in (AWAITED, UNWRAPPED) or (how == 0 and LIST not in unit.language.literal_types) else None

    def _container_base(self, value: Object) -> Value:
        bases = (base for base in self.resolver.members.lineage(value.type) if type(base) is Outside and base.arguments)
        base = next((base for base in bases if base.short_name not in ("Generic", "Protocol")), None)
        return self.resolver.generics.applied(base, value)


def _result_of(callee: Outside, *held: Value) -> Outside:
    return Outside(f"{callee.name}()", held, True)


def _key(value: Outside) -> str:
    return value.short_name.lower().replace("_", "")


def _is_map(value: Outside) -> bool:
    return len(value.arguments) == 2 and _key(value).endswith(("map", "dict", "dictionary", "mapping", "record", MAP))
