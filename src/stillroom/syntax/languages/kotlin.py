"""Kotlin. A companion object's members are static members of its class."""

import re
from collections.abc import Iterator

import tree_sitter_kotlin
from tree_sitter import Node

from stillroom.syntax import forms
from stillroom.syntax.facts import Apply, Expr, FunctionType, Instance, Literal, Member, Result
from stillroom.syntax.forms import children, each, inner, of_type
from stillroom.syntax.language import Captures, Imported, Language
from stillroom.syntax.languages import java
from stillroom.syntax.modules import DeclaredModules
from stillroom.syntax.reader import Reader
from stillroom.syntax.redact import blanked

_TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type", "non_nullable_type")
_KEYWORD_VALUES: dict[str, Expr] = {
    "null": Literal("null"),
    "true": Literal("boolean", "true"),
    "false": Literal("boolean", "false"),
}
_CONSTRUCTOR_BELOW = re.compile(rb"(\bclass \w+(?:<[^\n]*>)?)(\n(?:[ \t]*[@/*][^\n]*\n)*[@\w \t]*\bconstructor)\(")
_ANNOTATED_ACCESSOR = re.compile(rb"@[\w.]+(?:\([^\n()]*\))?(?=\s+[gs]et\()")
_KEYWORD_AS_NAME = re.compile(rb"\b(?:by|final|open|inner|sealed|operator|external|where)(?=[.)]| = )")
_MEMBER_ON_ONE_LINE = re.compile(
    rb"(\b(?:class|object|interface)\b[^\n{]{0,200}\{[^\n{]{0,80}\b(?:fun|va[lr]) [^\n]{0,200}[^;\s]) \}"
)


def _mended(source: bytes) -> Iterator[bytes]:
    """Valid code that the grammar trips over is rewritten to something of the same length that it reads."""
    yield source
    source = _CONSTRUCTOR_BELOW.sub(lambda found: found[1] + b"(" + blanked(found[2]), source)
    source = _ANNOTATED_ACCESSOR.sub(lambda found: blanked(found[0]), source)
    source = _KEYWORD_AS_NAME.sub(lambda found: found[0].upper(), source)
    yield _MEMBER_ON_ONE_LINE.sub(rb"\1;}", source)


def _header(node: Node, name_types: tuple[str, ...]) -> Captures:
    """The grammar gives these parts no fields: a type is the receiver before the name, and the result after it."""
    found: Captures = {}
    for child in children(node):
        if child.type in name_types and "name" not in found:
            found["name"] = [child]
        elif child.type in _TYPES:
            found["type" if "name" in found else "owner"] = [child]
    return found


def _function(_reader: Reader, captures: Captures) -> Iterator[Captures]:
    node = captures["function"][0]
    found = {"definition.function": [node], **_header(node, ("identifier",))}
    if (body := node.children[-1]).type == "function_body":
        found |= {"body": [body], "value": children(body)} if body.children[0].type == "=" else {"body": [body]}
    yield found


def _property(_reader: Reader, captures: Captures) -> Iterator[Captures]:
    node = captures["property"][0]
    found = _header(node, ("variable_declaration", "multi_variable_declaration"))
    if found["name"][0].type == "variable_declaration":
        found |= _header(found["name"][0], ("identifier",))
    getter = of_type("getter")(node)
    body = getter and of_type("function_body")(getter)
    if value := _default(node) or of_type("property_delegate")(node) or (body and _default(body)):
        found["value"] = [value]
    is_scope = getter and ("owner" in found or "value" not in found)
    yield {"definition.property" if is_scope else "binding.variable": [node], **found}


def _default(node: Node) -> Node | None:
    sign = next((child for child in node.children if child.type == "="), None)
    value = sign and sign.next_named_sibling
    while value and value.is_extra:
        value = value.next_named_sibling
    return value


def _parameter(reader: Reader, captures: Captures) -> Iterator[Captures]:
    node = captures["parameter"][0]
    found = {"binding.parameter": [node], **_header(node, ("identifier",))}
    if node.type == "class_parameter":
        found["modifier.field"] = [node]
    if _default(node) or ((following := node.next_sibling) and following.type == "="):
        found["modifier.optional"] = [node]
    if b"vararg " in reader.source[max(0, node.start_byte - len("vararg ")) : found["name"][0].start_byte]:
        found["modifier.variadic"] = [node]
    yield found


def _inherited(_reader: Reader, captures: Captures) -> Iterator[Captures]:
    node = captures["inherited"][0]
    if node.parent and node.parent.parent and node.parent.parent.type != "companion_object":
        named = children(node)[-1]
        yield {"supertype": [named if named.type in _TYPES else children(named)[0]]}


def _identifier(reader: Reader, node: Node) -> Expr:
    reader.last_name, name = node, reader.text(node)
    return _KEYWORD_VALUES.get(name) or name.strip("`")


def _user_type(reader: Reader, node: Node) -> Expr:
    found: Expr = None
    for child in children(node):
        if child.type == "type_arguments":
            found = Apply(found, reader.exprs(child.named_children))
        elif child.type == "identifier" and (name := reader.text(child)) != "Companion":
            found, reader.last_name = Member(found, name) if found else name, child
    return found


def _navigation(reader: Reader, node: Node) -> Expr:
    owner, name = _operand(reader, node.named_children[0]), node.named_children[-1]
    reader.last_name, text = name, reader.text(name).strip("`")
    return owner if text in ("Companion", "class") else Member(owner, text)


def _operand(reader: Reader, node: Node) -> Expr:
    """The grammar hangs the call in `!f(x)` or `a < f(x)` on all that stands before it."""
    while node.type in ("binary_expression", "infix_expression", "range_expression"):
        node = children(node)[-1]
    return reader.expr(node)


def _call(reader: Reader, node: Node) -> Expr:
    if known := reader.read_calls.get(node.id):
        return known
    target, *rest = children(node)
    callee, name = _operand(reader, target), reader.last_name
    parts = {part.type: part for part in rest}
    lambdas = children(parts.get("annotated_lambda"))[-1:]
    if type(callee) is Result and target.type == node.type and "value_arguments" not in parts:
        call = reader.facts.calls[callee.call]  # It takes a trailing lambda for a call of its own.
        call.arguments += reader.exprs(lambdas)
        call.labels += ("",) * len(lambdas) if call.labels else ()
        reader.read_calls[node.id] = callee
        return callee
    if "type_arguments" in parts:
        callee = Apply(callee, reader.exprs(parts["type_arguments"].named_children))
    return reader.add_call(node, callee, name, [*children(parts.get("value_arguments")), *lambdas])


def _infix(reader: Reader, node: Node) -> Expr:
    left, name, right = children(node)
    known = reader.read_calls.get(node.id)
    return known or reader.add_call(node, Member(reader.expr(left), reader.text(name)), name, [right])


def _delegate(reader: Reader, node: Node) -> Expr:
    """`by lazy { x }` holds what `x` is."""
    call = children(node)[0]
    block = of_type("annotated_lambda")(call) if reader.source.startswith(b"lazy", call.start_byte) else None
    return reader.expr(last[0]) if block and (last := children(children(block)[-1])[-1:]) else None


def _argument(reader: Reader, node: Node) -> tuple[str, Node | None]:
    parts = children(node)
    if parts[-1].type == "spread_expression":
        return "*", None
    return reader.text(parts[-2]) if len(parts) > 1 and parts[-2].type == "identifier" else "", parts[-1]


def _function_type(reader: Reader, node: Node) -> Expr:
    *before, parameters, returns = children(node)
    receiver = reader.expr(before[-1]) if before else None
    return FunctionType(reader.exprs(parameters.named_children), reader.expr(returns), receiver)


def _keyword(reader: Reader, node: Node) -> Expr:
    """`this@Outer` is an object of that type."""
    word, _, label = reader.text(node).partition("@")
    reader.last_name = node
    return (Instance(label) if label[0].isupper() else None) if label else word.partition("<")[0]


def _read_import(reader: Reader, captures: Captures) -> Iterator[Imported]:
    for module, name, alias, modifiers in java.read_import(reader, captures):
        yield Imported(module.removesuffix(".Companion"), name, alias, modifiers)


LANGUAGE = Language(
    family="jvm",
    grammar=tree_sitter_kotlin.language,
    query="kotlin.scm",
    prepare=_mended,
    refiners={"function": _function, "property": _property, "parameter": _parameter, "inherited": _inherited},
    forms={
        "identifier": _identifier,
        **each(_keyword, "this_expression super_expression"),
        **each(forms.name, "this super"),
        "user_type": _user_type,
        "navigation_expression": _navigation,
        "callable_reference": inner(-1),
        "call_expression": _call,
        "infix_expression": _infix,
        "constructor_invocation": forms.call(inner(), -1, "new"),
        "constructor_delegation_call": forms.call(inner(lambda node: node.child(0)), -1, "new"),
        "property_delegate": _delegate,
        "function_type": _function_type,
        **each(inner(-1), "nullable_type parenthesized_type type_projection parameter parenthesized_expression"),
        **each(inner(-1), "unary_expression annotated_expression block when_entry"),
        "as_expression": forms.instance("right"),
        "index_expression": lambda reader, node: Apply(reader.expr(node.named_children[0]), (None,)),
        "binary_expression": forms.operation("?:"),
        "if_expression": forms.either(1, 2),
        "when_expression": forms.either(1, -1),
        **each(forms.constant(Literal("boolean")), "is_expression in_expression"),
        **each(forms.defined, "lambda_literal anonymous_function object_literal"),
        **each(forms.dollar_string, "string_literal multiline_string_literal"),
        **each(forms.number, "number_literal float_literal"),
        "character_literal": forms.constant(Instance("Char")),
    },
    arguments={"value_argument": _argument},
    patterns={"variable_declaration": forms.through(0), "multi_variable_declaration": forms.positions},
    read_import=_read_import,
    modifiers=frozenset(
        {"public", "internal", "protected", "private", "open", "abstract", "sealed", "data", "override", "suspend"}
        | {"inline", "operator", "infix", "lateinit", "const", "val", "var", "expect", "actual"}
    ),
    modules=DeclaredModules,
    separator=".",
    qualified_names=True,
    implicit_self=True,
    fields_apart=True,
    overloads=True,
    trailing_lambdas=True,
    receiver_lambdas=True,
    merges_types=True,
    part_modifiers=("expect", "actual"),
    calls_constructors=True,
    constructs_by_call=True,
    call_member="invoke",
    implicit_parameter="it",
    passes_receiver={
        **dict.fromkeys(("let", "also", "use", "takeIf", "takeUnless"), "parameter"),
        **dict.fromkeys(("apply", "run", "with"), "this"),
    },
    gives_receiver="apply|also|takeIf|takeUnless",
    literal_types={
        **dict.fromkeys(("string", "template"), "String"),
        **{kind: kind.title() for kind in ("boolean", "int", "long", "float", "double")},
    },
    intrinsics={
        **dict.fromkeys(("requireNotNull", "checkNotNull"), "argument"),
        **dict.fromkeys(("listOf", "mutableListOf", "setOf", "mutableSetOf", "arrayOf", "emptyList"), "wrapped"),
    },
)
