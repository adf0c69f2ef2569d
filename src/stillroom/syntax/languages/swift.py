"""Swift."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import tree_sitter_swift
from tree_sitter import Node

from stillroom.source.paths import folders_above
from stillroom.syntax import forms
from stillroom.syntax.facts import EXPECTED, LIST, MAP, Apply, Expr, FunctionType, Instance, Literal, Member, Result
from stillroom.syntax.forms import children, each, inner, of_type
from stillroom.syntax.language import Captures, Language
from stillroom.syntax.modules import Modules
from stillroom.syntax.reader import Reader


class SwiftModules(Modules):
    """A SwiftPM target is a module, by its folder. All other files, such as an Xcode project's, make up one more."""

    def of(self, path: str) -> str:
        return next((folder for folder in folders_above(path) if folder in self._targets.values()), "")

    def locate(self, importer: str, module: str) -> str | None:
        folder = self._targets.get(module.partition(".")[0])
        return folder if folder in self.files else None

    @cached_property
    def _targets(self) -> dict[str, str]:
        return {target.name: target.folder for target in self.packages("swift")}


# As patterns, these two would take most of the time in which the query is compiled.
def _property(_reader: Reader, captures: Captures) -> Iterator[Captures]:
    node = captures["property"][0]
    for name in node.children_by_field_name("name"):
        found = _declared(name)
        yield {"definition.property" if "body" in found else "binding.variable": [node], **found}


def _conditions(_reader: Reader, captures: Captures) -> Iterator[Captures]:
    for name in captures["conditions"][0].children_by_field_name("bound_identifier"):
        if "value" in (found := _declared(name)):
            yield {"binding.local": [name], **found}


def _declared(name: Node) -> Captures:
    found, following = {"name": [name]}, name.next_sibling
    if following and following.type == "type_annotation":
        found["type"], following = [following], following.next_sibling
    if following and following.type == "=" and (value := following.next_sibling):
        found["value"] = [value]
    elif following and following.type == "computed_property":
        found["body"] = [following]
    return found


def _user_type(reader: Reader, node: Node) -> Expr:
    found: Expr = None
    for child in node.named_children:
        if child.type == "type_arguments":
            found = Apply(found, reader.exprs(child.named_children))
        elif (name := reader.text(child)) not in ("Type", "Protocol") or not found:
            found, reader.last_name = Member(found, name) if found else name, child
    return found


def _navigation(reader: Reader, node: Node) -> Expr:
    owner, suffix = reader.expr(node.named_children[0]), node.named_children[-1].named_children[-1]
    reader.last_name, name = suffix, reader.text(suffix)
    return owner if name == "self" else Member(owner, name)


def _prefixed(reader: Reader, node: Node) -> Expr:
    operand = reader.expr(node.named_children[-1])
    # `.name` is a member of whatever type its place asks for.
    return (
        Member(EXPECTED, operand)
        if reader.source[node.start_byte] == ord(".") and isinstance(operand, str)
        else operand
    )


def _call(reader: Reader, node: Node) -> Expr:
    if known := reader.read_calls.get(node.id):
        return known
    target, suffix = node.named_children[0], node.named_children[-1]
    # The grammar hangs the call in `a + f(x)` on the whole sum.
    while (right := target.child_by_field_name("rhs") or target.child_by_field_name("if_nil")) is not None:
        target = right
    callee, name = reader.expr(target), reader.last_name
    listed = of_type("value_arguments")(suffix)
    if listed and reader.source[listed.start_byte] == ord("["):
        return Apply(callee, (None,))
    closures = [child for child in suffix.named_children if child.type == "lambda_literal"]
    if type(callee) is Result and not listed:  # It also takes a trailing closure for a call of its own.
        call = reader.facts.calls[callee.call]
        call.arguments += reader.exprs(closures)
        call.labels += ("",) * len(closures) if call.labels else ()
        reader.read_calls[node.id] = callee
        return callee
    return None if callee == "defer" else reader.add_call(node, callee, name, [*children(listed), *closures])


def _argument(reader: Reader, node: Node) -> tuple[str, Node | None]:
    label = node.child_by_field_name("name")
    return reader.text(label).strip("`") if label else "", node.child_by_field_name("value")


def _function_type(reader: Reader, node: Node) -> Expr:
    parts = children(node)
    parameters = children(parts[0]) if parts[0].type == "tuple_type" else parts[:1]
    return FunctionType(reader.exprs(parameters), reader.expr(parts[-1]))


def _pattern(reader: Reader, node: Node, value: Expr) -> Iterable[tuple[Node, Expr]]:
    """The names that a pattern binds. What a case carries is not followed, but its names still hide outer ones."""
    parts = [child for child in children(node) if child.type != "value_binding_pattern"]
    inside = [child for child in parts if child.type == "pattern"]
    if inside and parts[-1].type == "user_type":
        return [(inside[0], Instance(reader.expr(parts[-1])))]
    if inside and len(inside) == len(parts):
        return forms.positions(reader, node, value) if len(parts) > 1 else [(inside[0], value)]
    is_case = b"." in reader.source[node.start_byte : parts[-1].start_byte] if parts else True
    return [(child, None) for child in inside] or ([] if is_case else [(parts[0], value)])


LANGUAGE = Language(
    family="swift",
    grammar=tree_sitter_swift.language,
    query="swift.scm",
    refiners={"property": _property, "conditions": _conditions},
    forms={
        **each(forms.name, "simple_identifier type_identifier self_expression super_expression"),
        "user_type": _user_type,
        "navigation_expression": _navigation,
        "prefix_expression": _prefixed,
        **each(_call, "call_expression constructor_expression macro_invocation"),
        **each(inner(-1), "try_expression await_expression type_annotation tuple_type_item inheritance_specifier"),
        **each(inner(-1), "existential_type opaque_type control_transfer_statement"),
        **each(inner(), "optional_type postfix_expression metatype"),
        "as_expression": forms.instance(-1),
        "array_type": forms.container(LIST),
        "dictionary_type": forms.container(MAP),
        **each(forms.tuple_, "tuple_type tuple_expression"),
        "function_type": _function_type,
        **each(forms.either(), "protocol_composition_type nil_coalescing_expression"),
        "ternary_expression": forms.either(1, 2),
        "lambda_literal": forms.defined,
        "array_literal": forms.sequence,
        "dictionary_literal": forms.constant(Apply(MAP, ())),
        **each(forms.string, "line_string_literal multi_line_string_literal raw_string_literal"),
        **each(forms.number, "integer_literal real_literal hex_literal oct_literal bin_literal"),
        "boolean_literal": forms.boolean,
        "nil_literal": forms.null,
        **each(forms.constant(Literal("boolean")), "equality_expression comparison_expression check_expression"),
    },
    arguments={"value_argument": _argument},
    patterns={"pattern": _pattern, "switch_pattern": forms.all_of},
    modifiers=frozenset(
        {"public", "open", "internal", "private", "fileprivate", "private(set)", "static", "final", "override"}
        | {"mutating", "convenience", "required", "lazy", "weak", "nonisolated", "actor", "let", "var"}
    ),
    modules=SwiftModules,
    self_names=frozenset({"self"}),
    implicit_self=True,
    overloads=True,
    labels_select=True,
    calls_constructors=True,
    constructor="init",
    constructs_by_call=True,
    call_member="callAsFunction",
    implicit_parameter="$0",
    literal_types={
        "string": "String",
        "template": "String",
        "boolean": "Bool",
        "int": "Int",
        "double": "Double",
        LIST: "Array",
        MAP: "Dictionary",
    },
    transparent=frozenset({"Optional"}),
    intrinsics={"XCTUnwrap": "argument", "require": "argument", "Array": "items", "Set": "items"},
)
