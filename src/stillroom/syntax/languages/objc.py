"""Objective-C. A method's name is its whole selector; an implementation and a category are extensions."""

from collections.abc import Iterator
from dataclasses import replace

import tree_sitter_objc
from msgspec import structs
from tree_sitter import Node

from stillroom.syntax import forms
from stillroom.syntax.facts import PROTOCOL, TYPE_OF, Apply, Either, Expr, Facts, Member, Part
from stillroom.syntax.forms import children, each, inner, of_type
from stillroom.syntax.language import Captures
from stillroom.syntax.languages import c
from stillroom.syntax.reader import Reader


def _container(_reader: Reader, captures: Captures) -> Iterator[Captures]:
    node = captures["container"][0]
    name = [child for child in children(node) if child.type == "identifier"][:1]
    lists = [child for child in children(node) if child.type in ("protocol_reference_list", "parameterized_arguments")]
    found = {"extends": [*node.children_by_field_name("superclass"), *lists], "body": _after_header(node)}
    if node.type == "protocol_declaration":
        found |= {"definition.protocol": [node], "name": name}
    elif node.type == "class_implementation" or any(token.type == "(" for token in node.children):
        found |= {"definition.extension": [node], "owner": name}
    else:
        found |= {"definition.class": [node], "name": name}
    yield {key: nodes for key, nodes in found.items() if nodes}


def _after_header(node: Node) -> list[Node]:
    name = of_type("identifier")(node) or node
    return [child for child in node.children if child.start_point[0] > name.start_point[0]][:1]


def _selector(reader: Reader, parts: list[Node]) -> str:
    return "".join(reader.text(part) + ":" * _takes_argument(part) for part in parts)


def _takes_argument(part: Node) -> bool:
    return part.next_sibling is not None and part.next_sibling.type in (":", "method_parameter")


def _method(reader: Reader, captures: Captures) -> Iterator[Captures]:
    node = captures["method"][0]
    first, *rest = [child for child in children(node) if child.type == "identifier"] or [node]
    selector = _selector(reader, [first, *filter(_takes_argument, rest)])
    found = {"definition.function": [node], "name": [first], f"named.{selector}": [], "modifier.message": []}
    if result := of_type("method_type")(node):
        found["type"] = [result]
    if reader.source.startswith(b"+", node.start_byte):
        found["modifier.static"] = []
    body = of_type("compound_statement")(node)
    yield found | ({"body": [body]} if body else {"modifier.prototype": []})


def _field(reader: Reader, captures: Captures) -> Iterator[Captures]:
    node = captures["field"][0]
    whole = node.parent or node
    for declarator in children(node):
        if declarator.type == "struct_declarator" and (name := c.unwrapped(declarator)[0]):
            found = {"binding.property": [whole], "name": [name], "type": [node]}
            if whole.type == "property_declaration":
                words = (
                    reader.text(attributes) if (attributes := of_type("property_attributes_declaration")(whole)) else ""
                )
                found |= {
                    f"modifier.{word}": []
                    for word in ("message", *words.strip("()").replace(",", " ").split())
                    if word.isalpha()
                }
            yield found


def _synthesize(facts: Facts) -> None:
    """A property is stored in a variable of its name with an underscore."""
    properties = [symbol for symbol in facts.symbols if symbol.kind == "property" and "message" in symbol.modifiers]
    facts.symbols += [structs.replace(s, name=f"_{s.name}", modifiers=("implied",), doc="") for s in properties]
    for symbol in properties:
        symbol.modifiers += ("static",) if "class" in symbol.modifiers else ()


def _message(reader: Reader, node: Node) -> Expr:
    if known := reader.read_calls.get(node.id):
        return known
    receiver, parts = node.child_by_field_name("receiver"), node.children_by_field_name("method")
    arguments = [child for child in children(node) if child != receiver and child not in parts]
    callee = Member(reader.expr(receiver), _selector(reader, parts))
    if callee.name == "class":
        return "Self" if callee.owner == "self" else callee.owner
    return reader.add_call(node, callee, parts[0] if parts else None, arguments)


def _type(reader: Reader, node: Node) -> Expr:
    """Words such as `nonnull` are taken for types too, and stand before the real one."""
    types = [child for child in children(node) if child.type in reader.language.forms]
    return reader.expr(types[-1]) if types else None


_plain_field = forms.member("argument", "field")


def _dotted(reader: Reader, node: Node) -> Expr:
    found = _plain_field(reader, node)
    return "Self" if found == Member("self", "class") else found


def _type_name(reader: Reader, node: Node) -> Expr:
    name = forms.name(reader, node)
    return "Self" if name == "instancetype" else name


def _protocols(reader: Reader, node: Node) -> Expr:
    return Either(tuple(Part(reader.text(name), PROTOCOL) for name in children(node)))


def _generic(reader: Reader, node: Node) -> Expr:
    base, *arguments = children(node)
    return Apply(reader.expr(base), reader.exprs(arguments))


LANGUAGE = replace(
    c.LANGUAGE,
    grammar=tree_sitter_objc.language,
    query="c.scm objc.scm",
    refiners={**c.LANGUAGE.refiners, "container": _container, "method": _method, "field": _field},
    finishers=(_synthesize,),
    forms={
        **c.LANGUAGE.forms,
        "type_identifier": _type_name,
        "message_expression": _message,
        "method_type": inner(),
        "field_expression": _dotted,
        "typeof_specifier": forms.part(-1, TYPE_OF),
        **each(_type, "type_name struct_declaration typedefed_specifier"),
        **each(_protocols, "protocol_reference_list parameterized_arguments"),
        "generic_specifier": _generic,
        "block_literal": forms.defined,
    },
    self_names=frozenset({"self"}),
    super_names=frozenset({"super"}),
    implicit_self=True,
    statics_apart=True,
    gives_receiver=r"alloc|new|init([A-Z][\w:]*)?|(mutableC|c)opy|self",
    literal_types={"string": "NSString", "boolean": "BOOL"},
)
