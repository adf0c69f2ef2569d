"""C, and what C++ and Objective-C share with it. Pointers and arrays count as what they hold."""

import re
from collections.abc import Iterator
from dataclasses import replace
from posixpath import basename, dirname, join, normpath

import tree_sitter_c
from tree_sitter import Node

from stillroom.syntax import forms
from stillroom.syntax.facts import INDEXED, UNWRAPPED, Expr, Instance
from stillroom.syntax.forms import children, each, inner
from stillroom.syntax.language import Captures, Imported, Language
from stillroom.syntax.languages import language_for
from stillroom.syntax.languages.preprocessor import is_conditional, rewritings
from stillroom.syntax.modules import IncludedModules
from stillroom.syntax.reader import Reader

_OBJECTIVE_C = re.compile(rb"^[ \t]*(?:@(?:interface|protocol|class|import)\b|#[ \t]*import\b)", re.MULTILINE)
_CPP = re.compile(
    rb"^[ \t]*(?:namespace\b[\w :]*\s*\{|template[ \t]*<|class \w[^;\n]*(?:[{;]|\n\s*[{:])"
    rb"|using \w[^\n]*;|(?:public|private):)"
    rb"|\w::\w+[*&<]|\bstd::|^#[ \t]*include[ \t]*<\w+>",
    re.MULTILINE,
)
_SYSTEM_FOLDERS = ("sys", "net", "netinet", "arpa", "linux", "asm", "mach")


class CModules(IncludedModules):
    def locate(self, importer: str, module: str) -> str | None:
        path = module.strip("<>")
        beside = normpath(join(dirname(importer), path))
        if path == module:
            return beside if beside in self.layout.declared else self.ending_in(importer, path.lstrip("./"))
        # `<time.h>` is not just any file of that name; and a framework's headers lie anywhere in its folder.
        folder = dirname(path)
        if not folder or folder in _SYSTEM_FOLDERS:
            return self.ending_in(importer, f"include/{path}") or super().locate(importer, path)
        loose = self.ending_in(importer, basename(path))
        return self.ending_in(importer, path) or (
            loose if re.search(rf"/{re.escape(folder)}[/.]", f"/{loose}") else None
        )


def read_include(reader: Reader, captures: Captures) -> Iterator[Imported]:
    yield Imported(reader.captured_text(captures, "module").strip('"'), "*", "", ("include",))


def unwrapped(declarator: Node) -> tuple[Node | None, Node | None]:
    """The name inside a declarator, and the function declarator directly around it if that is what it declares."""
    node: Node | None = declarator
    function = None
    while node and node.type.endswith("declarator"):
        if node.type == "function_declarator":
            function = node
        elif node.type.endswith(("pointer_declarator", "reference_declarator")):
            function = None
        inside = node.child_by_field_name("declarator")
        node = inside or (parts[-1] if (parts := children(node)) and "abstract" not in node.type else None)
    return node, function


def split_name(name: Node) -> Captures:
    """`A::B::name<T>` is `name`, owned by `B`."""
    found: Captures = {}
    while inside := name.child_by_field_name("name"):
        if scope := name.child_by_field_name("scope"):
            found["owner"] = [scope]
        name = inside
    return found | {"name": [name]}


def _declarator(reader: Reader, captures: Captures) -> Iterator[Captures]:
    declarator, whole = captures.pop("declarator")[0], captures.pop("whole")[0]
    name, function = unwrapped(declarator)
    if name is None:
        return
    found = captures | split_name(name)
    is_body = whole.type == "function_definition"
    parent = whole.parent.type if whole.parent else ""
    in_code = parent in ("compound_statement", "case_statement")
    if function is None or (in_code and not is_body):
        if function and function == declarator and "type" in found and reader.language.calls_constructors:
            yield {"call": [function]}  # `Lock lock(mutex);` looks like a prototype.
        value = declarator.child_by_field_name("value") if declarator.type == "init_declarator" else None
        if not is_body and "owner" not in found and (function is None or reader.language.calls_constructors):
            yield {"binding.variable": [whole], **found, **({"value": [value]} if value else {})}
        return
    text = reader.text(found["name"][0])
    if (
        "type" not in found
        and text.isupper()
        and text.isidentifier()
        and "owner" not in found
        and "field" not in parent
    ):
        # `TEST(Suite, name) { … }` defines something, but not `TEST`.
        yield from [_defined_by_macro(reader, whole, function)] if is_body else []
        return
    kind = (
        "constructor"
        if "type" not in found and text.isidentifier() and reader.language.calls_constructors
        else "function"
    )
    found |= {"qualified": [name]} if "owner" in found else {}
    yield {f"definition.{kind}": [whole], **found, **({} if is_body else {"modifier.prototype": []})}


def _defined_by_macro(reader: Reader, whole: Node, header: Node) -> Captures:
    """A test with a fixture, `TEST_F(Fixture, name)`, is a method of it."""
    macro, arguments = header.named_children[0], children(header.child_by_field_name("parameters"))
    found = {"definition.function": [whole], "name": [macro], f"named.{' '.join(reader.text(header).split())}": []}
    has_fixture = reader.text(macro).endswith(("_F", "_P", "_METHOD")) and arguments
    return found | {"owner": arguments[:1]} if has_fixture else found


def _macro(reader: Reader, captures: Captures) -> Iterator[Captures]:
    whole = captures.pop("macro")
    marks: Captures = {"modifier.conditional": []} if is_conditional(reader.source, whole[0].start_byte) else {}
    yield {"definition.macro": whole, **captures, **marks}


def _aliased(reader: Reader, captures: Captures) -> Iterator[Captures]:
    """`typedef struct item item` says nothing new."""
    name, _ = unwrapped(captures.pop("aliased")[0])
    tag = captures["type"][0].child_by_field_name("name") if captures["type"][0].type.endswith("specifier") else None
    if name and not (tag and reader.text(tag) == reader.text(name)):
        has_body = captures["type"][0].child_by_field_name("body") and tag
        # With the name alone for its extent, it does not enclose the struct that it names.
        yield captures | {"name": [name]} | ({"definition.alias": [name]} if has_body else {})


def _record(_reader: Reader, captures: Captures) -> Iterator[Captures]:
    key = next(key for key in captures if key.startswith("definition."))
    whole, found = captures[key], split_name(captures["record"][0]) if "record" in captures else {}
    if owner := found.pop("owner", None):  # `struct Outer::Inner { … }` adds to `Outer`.
        yield {"definition.extension": owner, "owner": owner, "until": whole}
        yield {key: found["name"], "until": whole, **found}
    else:
        yield {key: whole, **found}


def _parameter(reader: Reader, captures: Captures) -> Iterator[Captures]:
    node = captures["parameter"][0]
    declarator = node.child_by_field_name("declarator")
    name = unwrapped(declarator)[0] if declarator else None
    if declarator is None and reader.text(node) == "void":
        return
    found = {"binding.parameter": [node], "type": node.children_by_field_name("type"), "name": [name] if name else []}
    if (word := node.type.partition("_")[0]) in ("optional", "variadic"):
        found[f"modifier.{word}"] = [node]
    yield {key: nodes for key, nodes in found.items() if nodes}


def _specifier(reader: Reader, node: Node) -> Expr:
    name = node.child_by_field_name("name")
    return reader.expr(name) if name else forms.defined(reader, node)


def _header_dialect(source: bytes) -> Language:
    return language_for(".m" if _OBJECTIVE_C.search(source) else ".cpp" if _CPP.search(source) else ".c")


LANGUAGE = Language(
    family="c",
    grammar=tree_sitter_c.language,
    query="c.scm",
    extra_patterns="(variadic_parameter) @binding.parameter @modifier.variadic",
    prepare=rewritings,
    refiners={
        "declarator": _declarator,
        "aliased": _aliased,
        "record": _record,
        "macro": _macro,
        "parameter": _parameter,
    },
    forms={
        **each(forms.name, "identifier type_identifier field_identifier primitive_type"),
        "sized_type_specifier": forms.constant("long"),
        **each(_specifier, "struct_specifier union_specifier enum_specifier"),
        "field_expression": forms.member("argument", "field"),
        "call_expression": forms.call(inner("function"), "arguments"),
        "subscript_expression": forms.part("argument", INDEXED),
        **each(inner("argument"), "pointer_expression unary_expression update_expression"),
        "parenthesized_expression": inner(-1),
        "assignment_expression": inner("left"),
        "type_descriptor": inner("type"),
        **each(forms.instance("type"), "cast_expression compound_literal_expression"),
        "conditional_expression": forms.either("consequence", "alternative"),
        "binary_expression": forms.operation(),
        "concatenated_string": inner(),
        "string_literal": forms.string,
        "char_literal": forms.constant(Instance("char")),
        "number_literal": forms.number,
        **each(forms.boolean, "true false"),
        "null": forms.null,
    },
    read_import=read_include,
    modifiers=frozenset({"static", "inline", "extern", "const", "virtual", "explicit", "constexpr"}),
    modules=CModules,
    includes=True,
    self_names=frozenset(),
    super_names=frozenset(),
    converts_arguments=True,
    operators={UNWRAPPED: "operator->", INDEXED: "operator[]"},
    merges_types=True,
    part_modifiers=("namespace",),
    literal_types={"boolean": "bool", "string": "char*", "template": "char*"},
)
# A header is read as whichever of the three it looks like, and resolved by rules that fit them all.
_HEADER = replace(
    LANGUAGE,
    dialect=_header_dialect,
    separator="::",
    lexical_imports=True,
    self_names=frozenset({"this"}),
    implicit_self=True,
    overloads=True,
    calls_constructors=True,
    intrinsics={
        "std.make_unique": "made",
        "std.make_shared": "made",
        "std.move": "argument",
        "std.forward": "argument",
    },
)
DIALECTS = {"h": _HEADER}
