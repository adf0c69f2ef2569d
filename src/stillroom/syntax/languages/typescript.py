"""TypeScript and JavaScript, with JSX and the script blocks of Vue and Svelte files."""

import re
from collections.abc import Iterator
from dataclasses import replace

import tree_sitter_typescript
from tree_sitter import Node

from stillroom.syntax import forms
from stillroom.syntax.doctypes import add_documented_types
from stillroom.syntax.facts import AWAITED, ELEMENT, LIST, TUPLE, TYPE_OF, Apply, Expr, Instance, Member, Part
from stillroom.syntax.forms import children, each, inner, of_type, through
from stillroom.syntax.language import Captures, Imported, Language
from stillroom.syntax.languages import prototypes
from stillroom.syntax.languages.node_modules import NodeModules
from stillroom.syntax.reader import Reader
from stillroom.syntax.redact import blanked

_SCRIPT_BLOCK = re.compile(
    rb"<!--.*?-->|<script\b(?:\"[^\"]*\"|'[^']*'|[^>\"'])*>(.*?)</script", re.DOTALL | re.IGNORECASE
)
_UNENDED_SIGNATURE = re.compile(rb"([\w>\]})][ \t]*\n(?:[ \t]*(?:/[/*][^\n]*|\*[^\n]*)?\n)*[ \t]*)[ \t]<")
_IMPORTED_TYPE = re.compile(rb"(?<=typeof )import\(['\"][^\n)]*\)|\bimport\(['\"][^\n)]*\)(?=\.[A-Z])")


def _mended(source: bytes) -> Iterator[bytes]:
    """Valid TypeScript that the grammar trips over is rewritten to something of the same length that it reads."""
    yield source
    source = _UNENDED_SIGNATURE.sub(rb"\1;<", source.replace(b"export type *", b"export      *"))
    yield _IMPORTED_TYPE.sub(lambda found: b"_" * len(found[0]), source)


def _only_scripts(source: bytes) -> Iterator[bytes]:
    kept = bytearray(blanked(source))
    for block in _SCRIPT_BLOCK.finditer(source):
        if block[1]:
            kept[block.start(1) : block.end(1)] = block[1]
    yield bytes(kept)


def _read_import(reader: Reader, captures: Captures) -> Iterator[Imported]:
    statement = captures["import"][0]
    clause = of_type("import_clause", "import_require_clause")(statement) or statement
    source = statement.child_by_field_name("source") or clause.child_by_field_name("source")
    module = reader.text(source)[1:-1] if source else ""
    modifiers = tuple(token.type for token in statement.children if token.type in ("type", "export"))
    parts = [part for part in children(clause) if part != source]
    if not parts:
        yield Imported(module, "*" if "export" in modifiers else "", "", modifiers)
    for part in parts:
        if part.type == "identifier":
            yield Imported(module, "default", reader.text(part), modifiers)
        elif part.type in ("namespace_import", "namespace_export"):
            yield Imported(module, "", reader.text(part).split()[-1], modifiers)
        elif part.type in ("named_imports", "export_clause"):
            for specifier in children(part):
                names = [reader.text(name) for name in children(specifier)] or ["default"]
                inline = ("inline-type",) if specifier.children[0].type == "type" else ()
                yield Imported(module, names[0], names[-1], modifiers + inline)


_plain_call = forms.call(inner("function"), "arguments", type_arguments="type_arguments")
_awaited_call = forms.call(
    lambda reader, node: reader.expr(children(node.children[0])[0]), "arguments", type_arguments="type_arguments"
)


def _call(reader: Reader, node: Node) -> Expr:
    """`require("x")` and `import("x")` are imports, and stand for their module."""
    if not reader.source.startswith((b"require(", b"import(", b"await "), node.start_byte):
        return _plain_call(reader, node)
    if node.children[0].type == "await_expression":  # The grammar reads `await f<T>()` as `(await f)<T>()`.
        return Part(_awaited_call(reader, node), AWAITED)
    callee, arguments = node.child_by_field_name("function"), children(node.child_by_field_name("arguments"))
    if callee is None or callee.named_child_count or not arguments or arguments[0].type != "string":
        return _plain_call(reader, node)
    alias = reader.text(arguments[0])
    if node.id not in reader.read_calls:
        reader.read_calls[node.id] = alias
        # It can stand for the module's default export, and so must mention it.
        reader.add_import(node, Imported(alias[1:-1], "", alias, ("dynamic", reader.text(callee), "default")))
    return alias


_component = forms.call(inner("name"), None, "element")


def _call_or_object(reader: Reader, node: Node) -> Expr:
    """`Object.create(…)` makes an object that can be given methods, as a literal does."""
    result = _call(reader, node)
    return forms.defined(reader, node) or result


def _element(reader: Reader, node: Node) -> Expr:
    name = node.child_by_field_name("name")
    is_component = name and (name.type == "member_expression" or reader.text(name)[0].isupper())
    return _component(reader, node) if is_component else None


def _extends(reader: Reader, node: Node) -> Expr:
    base, arguments = reader.expr(node.child_by_field_name("value")), node.child_by_field_name("type_arguments")
    return Apply(base, reader.exprs(arguments.named_children)) if arguments else base


def _cast(reader: Reader, node: Node) -> Expr:
    value, *wanted = children(node)
    return Instance(reader.expr(wanted[0])) if wanted else reader.expr(value)  # `as const` has no type.


def _subscript(reader: Reader, node: Node) -> Expr:
    target, index = children(node)[0], children(node)[-1]
    key = reader.text(index)
    if key[:1] in ("'", '"') and key[1:-1].isidentifier():
        return Member(reader.expr(target), key[1:-1])
    return Part(reader.expr(target), int(key) if key.isdecimal() and len(key) == 1 else ELEMENT)


def _lookup_type(reader: Reader, node: Node) -> Expr:
    found = _subscript(reader, node)
    if type(found) is Member:
        return Part(Member(Instance(found.owner), found.name), TYPE_OF)
    return Part(Part(Instance(found.of), found.how), TYPE_OF) if type(found) is Part else None


def _shorthand(reader: Reader, node: Node, value: Expr) -> list[tuple[Node, Expr]]:
    return [(node, Member(value, reader.text(node)))]


LANGUAGE = Language(
    family="javascript",
    # The TSX grammar reads JavaScript too, Flow's annotations included.
    grammar=tree_sitter_typescript.language_tsx,
    query="typescript.scm",
    extra_patterns="[(jsx_opening_element) (jsx_self_closing_element)] @call",
    forms={
        **each(forms.name, "identifier type_identifier shorthand_property_identifier this super predefined_type"),
        "this_type": forms.constant("Self"),
        **each(forms.member("object", "property"), "member_expression nested_identifier"),
        "nested_type_identifier": forms.member("module", "name"),
        "call_expression": _call,
        "new_expression": forms.call(inner("constructor"), "arguments", "new", "type_arguments"),
        **each(_element, "jsx_opening_element jsx_self_closing_element"),
        "generic_type": forms.generic("name", "type_arguments"),
        "extends_clause": _extends,
        "as_expression": _cast,
        "subscript_expression": _subscript,
        "lookup_type": _lookup_type,
        "type_query": forms.part(0, TYPE_OF),
        "await_expression": forms.part(0, AWAITED),
        **each(inner(), "parenthesized_expression non_null_expression satisfies_expression type_annotation"),
        **each(
            inner(), "parenthesized_type constraint default_type readonly_type literal_type instantiation_expression"
        ),
        "assignment_expression": inner("right"),
        "augmented_assignment_expression": forms.either("left", "right"),
        "sequence_expression": inner(-1),
        **each(forms.either(), "union_type intersection_type"),
        **each(forms.either("consequence", "alternative"), "ternary_expression conditional_type"),
        "binary_expression": forms.operation("||", "??", "&&"),
        "array_type": forms.container(LIST, 0),
        "tuple_type": forms.container(TUPLE),
        "array": forms.sequence,
        **each(forms.defined, "arrow_function function_expression generator_function class object object_type"),
        "function_type": forms.defined,
        **each(forms.string, "string template_string"),
        "regex": forms.constant(Instance("RegExp")),
        "number": forms.number,
        **each(forms.boolean, "true false"),
        **each(forms.null, "null undefined"),
    },
    arguments={"spread_element": forms.spread},
    patterns={
        "object_pattern": forms.all_of,
        "array_pattern": forms.array_positions,
        "pair_pattern": forms.field("key", "value"),
        "shorthand_property_identifier_pattern": _shorthand,
        "assignment_pattern": through("left"),
        "object_assignment_pattern": through("left"),
        "rest_pattern": through(0, keeps_value=False),
    },
    read_import=_read_import,
    modifiers=frozenset({"async", "static", "private", "protected", "public", "readonly", "abstract", "get", "set"}),
    modules=NodeModules,
    exports="export",
    export_statements=True,
    own_module_name="exports",
    hoists=True,
    types_are_values=True,
    merges_types=True,
    constructor="constructor",
    literal_types={"string": "string", "template": "string", LIST: "Array"},
    transparent=frozenset({"Readonly", "Partial", "Required", "NonNullable", "Omit", "Pick", "Awaited", "ThisType"}),
    intrinsics={
        **dict.fromkeys(("Object.assign", "Object.freeze", "Promise.resolve", "structuredClone"), "argument"),
        **dict.fromkeys(("Array.from", "Object.values"), "items"),
    },
)
_TYPESCRIPT = replace(LANGUAGE, grammar=tree_sitter_typescript.language_typescript, extra_patterns="", prepare=_mended)
_COMPONENT = replace(_TYPESCRIPT, prepare=_only_scripts)
_PROTOTYPES = replace(
    LANGUAGE,
    query="prototypes.scm typescript.scm",
    refiners=prototypes.REFINERS,
    finishers=(add_documented_types, prototypes.hoist_assignments),
    forms={**LANGUAGE.forms, **prototypes.FORMS, "call_expression": _call_or_object},
)
DIALECTS = {
    **dict.fromkeys(("ts", "mts", "cts"), _TYPESCRIPT),
    **dict.fromkeys(("js", "cjs", "mjs"), _PROTOTYPES),
    **dict.fromkeys(("vue", "svelte"), _COMPONENT),
}
