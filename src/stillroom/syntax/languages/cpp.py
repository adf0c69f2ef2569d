"""C++."""

from collections.abc import Iterator
from dataclasses import replace

import tree_sitter_cpp
from tree_sitter import Node

from stillroom.syntax import forms
from stillroom.syntax.facts import ROOT, UNWRAPPED, Apply, Expr, Instance, Literal, Member, Part
from stillroom.syntax.forms import children, each, inner, of_type
from stillroom.syntax.language import Captures, Imported
from stillroom.syntax.languages import c
from stillroom.syntax.reader import Reader

_CASTS = (b"static_cast", b"dynamic_cast", b"reinterpret_cast", b"const_cast")


def _namespaces(_reader: Reader, captures: Captures) -> Iterator[Captures]:
    waiting = captures["namespaces"]
    for node in waiting:
        waiting += children(node)
        if node.type == "namespace_identifier":
            yield {"definition.namespace": [node], "name": [node], "until": captures["whole"]}


def _generics(_reader: Reader, captures: Captures) -> Iterator[Captures]:
    """A template's parameters stand before what they belong to."""
    templated = captures["templated"][0]
    declarator = templated.child_by_field_name("declarator")
    opens_scope = c.unwrapped(declarator)[1] if declarator else templated.child_by_field_name("body")
    for parameter in children(captures["generics"][0]) if opens_scope or templated.type == "alias_declaration" else ():
        if parameter.type.endswith("type_parameter_declaration") and (name := of_type("type_identifier")(parameter)):
            yield {"binding.generic": [parameter], "name": [name], "inside": [templated]}


def _access(reader: Reader, captures: Captures) -> Iterator[Captures]:
    """It holds for the members after it."""
    label = captures["access"][0]
    member = label.next_named_sibling if label.parent and label.parent.type == "field_declaration_list" else None
    while member and member.type != label.type:
        yield {f"attribute.{reader.text(label)}": [member]}
        member = member.next_named_sibling


def _read_import(reader: Reader, captures: Captures) -> Iterator[Imported]:
    statement = captures["import"][0]
    if "module" in captures:
        yield from c.read_include(reader, captures)
        return
    path = reader.text(children(statement)[-1]).lstrip(":")
    module, _, name = path.rpartition("::")
    if alias := statement.child_by_field_name("name"):
        yield Imported(module or ROOT, name, reader.text(alias))
    elif statement.children[1].type == "namespace":
        yield Imported(path, "*", "")
    else:
        yield Imported(module or ROOT, name, name)


def _qualified(reader: Reader, node: Node) -> Expr:
    """The grammar nests `a::b::c` to the right."""
    found: Expr = None
    while node.type == "qualified_identifier":
        scope = node.child_by_field_name("scope")
        found = _step(reader, found, scope) if scope else ROOT
        node = node.named_children[-1]
    return _step(reader, found, node)


def _step(reader: Reader, owner: Expr, node: Node) -> Expr:
    name = node.child_by_field_name("name") or node
    types = node.child_by_field_name("arguments")
    arguments = reader.exprs(types.named_children) if types else ()
    reader.last_name = name
    named = Member(owner, reader.text(name)) if owner else reader.text(name)
    return Apply(named, arguments) if types else named


def _field(reader: Reader, node: Node) -> Expr:
    owner, operator = reader.expr(node.child_by_field_name("argument")), node.child_by_field_name("operator")
    is_pointer = operator and operator.type == "->" and owner != "this"
    return _step(reader, Part(owner, UNWRAPPED) if is_pointer or owner is None else owner, node.named_children[-1])


_function_call = forms.call(inner("function"), "arguments")


def _call(reader: Reader, node: Node) -> Expr:
    function = node.named_children[0]
    if function.type == "template_function" and reader.source.startswith(_CASTS, node.start_byte):
        return Instance(reader.expr(children(function.named_children[-1])[0]))
    return _function_call(reader, node)


def _initializer(reader: Reader, node: Node) -> Expr:
    """Only that of a base class is a call by that name."""
    name = reader.text(node.named_children[0]).rpartition("::")[2]
    return _base_call(reader, node) if name[:1].isupper() and not name.endswith("_") else None


def _declared_type(reader: Reader, node: Node) -> Expr:
    return reader.expr(node.parent.child_by_field_name("type")) if node.parent else None


_base_call = forms.call(inner(), -1, "new")

LANGUAGE = replace(
    c.DIALECTS["h"],
    dialect=None,
    grammar=tree_sitter_cpp.language,
    query="c.scm cpp.scm",
    extra_patterns="",
    refiners={**c.LANGUAGE.refiners, "namespaces": _namespaces, "generics": _generics, "access": _access},
    forms={
        **c.LANGUAGE.forms,
        **each(forms.name, "this namespace_identifier"),
        "class_specifier": c.LANGUAGE.forms["struct_specifier"],
        "qualified_identifier": _qualified,
        **each(lambda reader, node: _step(reader, None, node), "template_type template_function template_method"),
        "field_expression": _field,
        "pointer_expression": forms.part("argument", UNWRAPPED),
        "call_expression": _call,
        "new_expression": forms.call(inner("type"), "arguments", "new"),
        "field_initializer": _initializer,
        "init_declarator": forms.call(_declared_type, "value", "new"),
        "function_declarator": forms.call(_declared_type, "parameters", "new"),
        "parameter_declaration": inner("type"),
        "dependent_type": inner(),
        "lambda_expression": forms.defined,
        "raw_string_literal": forms.constant(Literal("string")),
    },
    read_import=_read_import,
)
