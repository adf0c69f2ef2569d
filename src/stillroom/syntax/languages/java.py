"""Java."""

from collections.abc import Iterator

import tree_sitter_java
from tree_sitter import Node

from stillroom.syntax import forms
from stillroom.syntax.facts import ELEMENT, LIST, Apply, Expr, Instance, Literal, Operation
from stillroom.syntax.forms import each, inner
from stillroom.syntax.language import Captures, Imported, Language
from stillroom.syntax.modules import DeclaredModules
from stillroom.syntax.reader import Reader


def read_import(reader: Reader, captures: Captures) -> Iterator[Imported]:
    path = reader.captured_text(captures, "module")
    module, _, name = path.rpartition(".")
    alias = reader.captured_text(captures, "alias") or name
    yield Imported(path, "*", "") if "everything" in captures else Imported(module, name, alias)


def _type_name(reader: Reader, node: Node) -> Expr:
    name = forms.name(reader, node)
    return None if name == "var" else name


def _dimensions(reader: Reader, node: Node) -> Expr:
    """`byte data[]`, where the type stands before the name."""
    return _array(reader, node.parent) if node.parent else None


_array = forms.container(LIST, "type")
_member = forms.member(0, -1)
_constructed = forms.call(inner("type"), "arguments", "new")
_body = forms.of_type("class_body")


def _creation(reader: Reader, node: Node) -> Expr:
    result = _constructed(reader, node)
    return forms.defined(reader, body) if (body := _body(node)) else result


LANGUAGE = Language(
    family="jvm",
    grammar=tree_sitter_java.language,
    query="java.scm",
    forms={
        **each(forms.name, "identifier this super integral_type floating_point_type boolean_type void_type"),
        "type_identifier": _type_name,
        "field_access": forms.member("object", "field"),
        "scoped_identifier": forms.member("scope", "name"),
        "scoped_type_identifier": _member,
        "method_reference": lambda reader, node: Operation("::", _member(reader, node), None),
        "method_invocation": forms.call(forms.member("object", "name"), "arguments"),
        "object_creation_expression": _creation,
        "explicit_constructor_invocation": forms.call(inner("constructor"), "arguments", "new"),
        "generic_type": forms.generic(0, -1),
        "array_type": forms.container(LIST, "element"),
        "array_creation_expression": lambda reader, node: Instance(_array(reader, node)),
        "dimensions": _dimensions,
        "array_access": forms.part("array", ELEMENT),
        "class_literal": lambda reader, node: Instance(Apply("Class", reader.exprs(node.named_children))),
        "cast_expression": forms.instance("type"),
        "ternary_expression": forms.either("consequence", "alternative"),
        "binary_expression": forms.operation(),
        "assignment_expression": inner("left"),
        "unary_expression": inner("operand"),
        "instanceof_expression": forms.constant(Literal("boolean")),
        "catch_type": forms.either(),
        **each(inner(-1), "parenthesized_expression wildcard annotated_type update_expression"),
        "lambda_expression": forms.defined,
        "string_literal": forms.string,
        "character_literal": forms.constant(Instance("char")),
        **each(forms.number, "decimal_integer_literal hex_integer_literal octal_integer_literal"),
        **each(forms.number, "binary_integer_literal decimal_floating_point_literal"),
        **each(forms.boolean, "true false"),
        "null_literal": forms.null,
    },
    read_import=read_import,
    modifiers=frozenset({"public", "protected", "private", "static", "final", "abstract", "synchronized", "default"}),
    modules=DeclaredModules,
    separator=".",
    qualified_names=True,
    implicit_self=True,
    methods_apart=True,
    overloads=True,
    calls_constructors=True,
    gives_receiver="valueOf|clone",
    literal_types={"string": "String", "boolean": "boolean"},
    intrinsics={
        "java.util.Objects.requireNonNull": "argument",
        "java.util.Collections.unmodifiableList": "argument",
        **dict.fromkeys(("java.util.Optional.of", "java.util.Optional.ofNullable"), "wrapped"),
        **dict.fromkeys(("java.util.Arrays.asList", "java.util.Arrays.stream", "java.util.stream.Stream.of"), "listed"),
        **dict.fromkeys(("java.util.List.of", "java.util.Set.of", "java.util.Collections.singletonList"), "listed"),
    },
)
