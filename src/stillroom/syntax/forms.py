"""Building blocks with which a language says what its expression nodes mean."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from stillroom.syntax import facts
from stillroom.syntax.facts import Apply, Defined, Either, Expr, Instance, Literal, Member, Operation, Part
from stillroom.syntax.redact import string_shape

if TYPE_CHECKING:
    from tree_sitter import Node

    from stillroom.syntax.language import Argument, Form, Pattern
    from stillroom.syntax.reader import Reader

Step = str | int | Callable[["Node"], "Node | None"]
"""The way from a node to one child: a field's name, a position among the named children, or a function."""

_DOLLAR_NAME = re.compile(rb"(?<!\\)\$[A-Za-z_]")
_MAX_TUPLE_ITEMS = 8
_MAX_NUMBER_LENGTH = 12


def pick(step: Step) -> Callable[[Node], Node | None]:
    if isinstance(step, str):
        return lambda node: node.child_by_field_name(step)
    if isinstance(step, int):
        return lambda node: found[step] if -len(found := children(node)) <= step < len(found) else None
    return step


def of_type(*types: str) -> Callable[[Node], Node | None]:
    return lambda node: next((child for child in node.named_children if child.type in types), None)


def children(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def each(form: Form, node_types: str) -> dict[str, Form]:
    return dict.fromkeys(node_types.split(), form)


def name(reader: Reader, node: Node) -> Expr:
    reader.last_name = node
    return reader.source[node.start_byte : node.end_byte].decode()


def constant(value: Expr) -> Form:
    return lambda _reader, _node: value


def defined(reader: Reader, node: Node) -> Expr:
    symbol = reader.defined.get(node.id)
    return None if symbol is None else Defined(symbol)


def string(reader: Reader, node: Node) -> Expr:
    return _string_literal(reader.source[node.start_byte : node.end_byte])


@lru_cache(maxsize=4096)
def _string_literal(written: bytes) -> Literal:
    text = written.decode()
    content = text.lstrip("bfruBFRU@$#")
    quotes = 3 if len(content) >= 6 and content[0] == content[1] == content[2] else 1
    prefix = text[: len(text) - len(content)]
    has_values = "${" in content or "\\(" in content or "#{" in content or (prefix and set(prefix) & {"f", "F", "$"})
    return Literal("template" if has_values else "string", string_shape(content.rstrip("#")[quotes:-quotes]))


def dollar_string(reader: Reader, node: Node) -> Expr:
    """A string in which `$name` is a value."""
    literal = string(reader, node)
    if type(literal) is Literal and _DOLLAR_NAME.search(reader.source, node.start_byte, node.end_byte):
        return Literal("template", literal.text)
    return literal


def number(reader: Reader, node: Node) -> Expr:
    return Literal("number", reader.text(node)[:_MAX_NUMBER_LENGTH])


def boolean(reader: Reader, node: Node) -> Expr:
    return Literal("boolean", reader.text(node))


null = constant(Literal("null"))


def inner(step: Step = 0) -> Form:
    """Brackets, pointers and the like, which change nothing about what can be called."""
    if isinstance(step, str):
        return lambda reader, node: reader.expr(node.child_by_field_name(step))
    child = pick(step)
    return lambda reader, node: reader.expr(child(node))


def member(owner: Step, attribute: Step) -> Form:
    owner_of, attribute_of = pick(owner), pick(attribute)

    def form(reader: Reader, node: Node) -> Expr:
        owner_node, name_node = owner_of(node), attribute_of(node)
        if name_node is None:
            return None
        value = reader.expr(owner_node)
        reader.last_name = name_node
        text = reader.source[name_node.start_byte : name_node.end_byte].decode()
        return text if owner_node is None else Member(value, text)

    return form


def call(callee: Form, arguments: Step | None, kind: str = "call", type_arguments: Step | None = None) -> Form:
    """`callee` reads the called expression from the call's node, and `arguments` leads to the list's node."""
    arguments_of = pick(arguments) if arguments is not None else None
    type_arguments_of = pick(type_arguments) if type_arguments is not None else None

    def form(reader: Reader, node: Node) -> Expr:
        if known := reader.read_calls.get(node.id):
            return known
        called = callee(reader, node)
        name_node = reader.last_name
        if type_arguments_of and (types := type_arguments_of(node)):
            called = Apply(called, reader.exprs(types.named_children))
        listed = arguments_of(node) if arguments_of else None
        return reader.add_call(node, called, name_node, listed.named_children if listed else (), kind)

    return form


def generic(base: Step, arguments: Step) -> Form:
    """`base<arguments>`, where `arguments` leads to the list's node."""
    base_of, arguments_of = pick(base), pick(arguments)

    def form(reader: Reader, node: Node) -> Expr:
        listed = reader.exprs(child for child in children(arguments_of(node)) if child.type != "lifetime")
        return Apply(reader.expr(base_of(node)), listed)

    return form


def container(base: str, *steps: Step) -> Form:
    """An array, map or tuple type: of the children that the steps lead to, or of all."""
    parts = [pick(step) for step in steps]
    return lambda reader, node: Apply(
        base, tuple([reader.expr(part(node)) for part in parts]) if parts else reader.exprs(node.named_children)
    )


def sequence(reader: Reader, node: Node) -> Expr:
    """A list literal, whose first item stands for all."""
    return Apply(facts.LIST, reader.exprs(node.named_children[:1]))


def tuple_(reader: Reader, node: Node) -> Expr:
    items = reader.exprs(node.named_children[:_MAX_TUPLE_ITEMS])
    return items[0] if len(items) == 1 else Apply(facts.TUPLE, items)


def part(step: Step, how: str) -> Form:
    child = pick(step)
    return lambda reader, node: Part(reader.expr(child(node)), how)


def instance(step: Step) -> Form:
    child = pick(step)
    return lambda reader, node: Instance(reader.expr(child(node)))


def either(*steps: Step) -> Form:
    parts = [pick(step) for step in steps]
    return lambda reader, node: Either(
        tuple([reader.expr(part(node)) for part in parts]) if parts else reader.exprs(node.named_children)
    )


def operation(*choosing: str) -> Form:
    """A binary expression. The `choosing` operators give one of their operands."""

    def form(reader: Reader, node: Node) -> Expr:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        sign = node.child_by_field_name("operator")
        operator = reader.text(sign) if sign else ""
        # A long chain nests to the left; its first operands say nothing that the last ones do not.
        if (
            left
            and left.type == node.type
            and (deeper := left.child_by_field_name("left"))
            and deeper.type == node.type
        ):
            left = left.child_by_field_name("right")
        operands = reader.expr(left), reader.expr(right)
        return Either(operands) if operator in choosing else Operation(operator, *operands)

    return form


def dotted_path(text: str, separator: str) -> Expr:
    """A qualified name as a chain of members; a leading separator starts from the global namespace."""
    first, *rest = text.split(separator)
    path: Expr = first or facts.ROOT
    for step in rest:
        path = Member(path, step)
    return path


def labelled(label: Step, value: Step) -> Argument:
    label_of, value_of = pick(label), pick(value)
    return lambda reader, node: (reader.text(found) if (found := label_of(node)) else "", value_of(node))


def spread(_reader: Reader, _node: Node) -> tuple[str, None]:
    return "*", None


def positions(_reader: Reader, node: Node, value: Expr) -> Iterator[tuple[Node, Expr]]:
    """`(a, b) = value`."""
    parts = children(node)
    for position, child in enumerate(parts):
        yield child, Part(value, position) if len(parts) > 1 else value


def through(step: Step, keeps_value: bool = True) -> Pattern:
    child = pick(step)

    def pattern(_reader: Reader, node: Node, value: Expr) -> Iterable[tuple[Node | None, Expr]]:
        return [(child(node), value if keeps_value else None)]

    return pattern


def all_of(_reader: Reader, node: Node, value: Expr) -> Iterable[tuple[Node, Expr]]:
    """A pattern whose parts each take the whole value."""
    return [(child, value) for child in children(node)]


def field(key: Step, target: Step) -> Pattern:
    """`{key: target} = value`; with no target the key itself is bound."""
    key_of, target_of = pick(key), pick(target)

    def pattern(reader: Reader, node: Node, value: Expr) -> Iterable[tuple[Node | None, Expr]]:
        key_node = key_of(node)
        return [(target_of(node) or key_node, Member(value, reader.text(key_node)))] if key_node else []

    return pattern


def array_positions(_reader: Reader, node: Node, value: Expr) -> Iterator[tuple[Node, Expr]]:
    """`[a, , b] = value`, where a position can be left empty."""
    position = 0
    for child in node.children:
        position += child.type == ","
        if child.is_named and not child.is_extra:
            yield child, Part(value, position)
