"""PHP. A variable keeps its `$`, so it hides no function or class; a property has none."""

from collections.abc import Iterable, Iterator

import tree_sitter_php
from tree_sitter import Node

from stillroom.syntax import forms
from stillroom.syntax.doctypes import add_documented_types
from stillroom.syntax.facts import LIST, ROOT, Apply, Expr, Member
from stillroom.syntax.forms import children, each, inner, of_type
from stillroom.syntax.language import Captures, Imported, Language
from stillroom.syntax.modules import DeclaredModules
from stillroom.syntax.reader import Reader


class PhpModules(DeclaredModules):
    def locate(self, importer: str, module: str) -> str | None:
        return super().locate(importer, module.replace("\\", "."))

    def ambient(self, path: str) -> Iterable[str]:
        return [*self.filled_by(path)[1:], ""]


def _read_import(reader: Reader, captures: Captures) -> Iterator[Imported]:
    statement = captures["import"][0]
    prefix = of_type("namespace_name")(statement)
    for clause in children(statement.child_by_field_name("body") or statement):
        if names := [reader.text(name) for name in children(clause)]:
            path = f"{reader.text(prefix)}\\{names[0]}" if prefix else names[0]
            module, _, name = path.lstrip("\\").rpartition("\\")
            yield Imported(module or ROOT, name, names[1] if len(names) > 1 else name)


def _name(reader: Reader, node: Node) -> Expr:
    reader.last_name, text = node, reader.text(node)
    return "Self" if text in ("self", "static") else forms.dotted_path(text, "\\")


def _member(reader: Reader, node: Node) -> Expr:
    parts = [part for part in children(node) if part.type != "arguments"]
    owner, name = reader.expr(parts[0]), reader.text(parts[-1])
    reader.last_name = parts[-1]
    if node.type == "scoped_property_access_expression":
        return Member(owner, name.lstrip("$"))
    # `$x->$name` and `$x->{…}` are decided at run time.
    return (owner if name == "class" else Member(owner, name)) if parts[-1].type == "name" else None


def _function(reader: Reader, node: Node) -> Expr:
    callee = node.named_children[0]
    called = reader.expr(callee)
    return called if callee.type in ("name", "qualified_name") else Member(called, "__invoke")


_constructed = forms.call(inner(), of_type("arguments"), "new")


def _creation(reader: Reader, node: Node) -> Expr:
    anonymous = of_type("anonymous_class")(node)
    return forms.instance(0)(reader, node) if anonymous else _constructed(reader, node)


def _argument(reader: Reader, node: Node) -> tuple[str, Node | None]:
    label, value = node.child_by_field_name("name"), children(node)[-1]
    return ("*", None) if value.type == "variadic_unpacking" else (reader.text(label) if label else "", value)


LANGUAGE = Language(
    family="php",
    grammar=tree_sitter_php.language_php,
    query="php.scm",
    finishers=(add_documented_types,),
    forms={
        **each(forms.name, "variable_name primitive_type"),
        **each(_name, "name qualified_name relative_scope"),
        **each(_member, "member_access_expression nullsafe_member_access_expression"),
        **each(_member, "class_constant_access_expression scoped_property_access_expression"),
        "function_call_expression": forms.call(_function, "arguments"),
        **each(forms.call(_member, "arguments"), "member_call_expression nullsafe_member_call_expression"),
        "scoped_call_expression": forms.call(_member, "arguments"),
        "object_creation_expression": _creation,
        **each(inner(-1), "named_type optional_type parenthesized_expression clone_expression assignment_expression"),
        "array_element_initializer": inner(-1),
        **each(forms.either(), "union_type intersection_type type_list"),
        "subscript_expression": lambda reader, node: Apply(reader.expr(node.named_children[0]), (None,)),
        "conditional_expression": forms.either(-2, -1),
        "binary_expression": forms.operation("??"),
        "array_creation_expression": forms.sequence,
        **each(forms.defined, "anonymous_function arrow_function anonymous_class"),
        "string": forms.string,
        "encapsed_string": forms.dollar_string,
        **each(forms.number, "integer float"),
        "boolean": forms.boolean,
        "null": forms.null,
    },
    arguments={"argument": _argument},
    patterns={"list_literal": forms.positions, "by_ref": forms.through(0)},
    read_import=_read_import,
    modifiers=frozenset({"public", "protected", "private", "static", "final", "abstract", "readonly"}),
    modules=PhpModules,
    separator="\\",
    qualified_names=True,
    nested_namespaces=True,
    self_names=frozenset({"$this"}),
    super_names=frozenset({"parent"}),
    hoists=True,
    methods_apart=True,
    types_are_values=True,
    constructor="__construct",
    generic_calls=False,
    literal_types={LIST: "array"},
)
