"""Go."""

import re
from collections.abc import Iterator
from functools import cached_property
from posixpath import basename, dirname, join

import tree_sitter_go
from tree_sitter import Node

from stillroom.syntax import forms
from stillroom.syntax.facts import ELEMENT, LIST, MAP, TUPLE, Apply, Expr, FunctionType, Instance, Part
from stillroom.syntax.forms import children, container, each, inner
from stillroom.syntax.language import Captures, Imported, Language, captured_import
from stillroom.syntax.modules import Modules
from stillroom.syntax.reader import Reader

_NOT_THE_NAME = re.compile(r"[/.]v\d+$|[.-]go$")
_OTHER_SYSTEM = re.compile(
    r"_(aix|android|darwin|dragonfly|freebsd|illumos|ios|js|netbsd|openbsd|plan9|solaris|wasip1|windows|zos)[._]"
)
_USUAL_TAG = re.compile(r"linux|unix|amd64|gc|go1\.\d+")
_BRACKETED = re.compile(r"\(([^()]*)\)")
_MAX_CONSTRAINT = 500


class GoModules(Modules):
    """A package's key is its folder; an external test package stands apart."""

    def of(self, path: str) -> str:
        return dirname(path) + (" test" if self.layout.declared[path].endswith("_test") else "")

    def locate(self, importer: str, module: str) -> str | None:
        for prefix, folder in self._roots:
            if f"{module}/".startswith(prefix):
                key = join(folder, module[len(prefix) :]).rstrip("/")
                return key if key in self.files else None
        return None

    def name(self, module: str) -> str:
        return next((name for path in self.files[module] if (name := self.layout.declared[path]) != "main"), "")

    @cached_property
    def files(self) -> dict[str, list[str]]:
        """Those that are named for another system come last, so that a name means Linux's version."""
        files = super().files
        return {key: sorted(files[key], key=lambda path: bool(_OTHER_SYSTEM.search(basename(path)))) for key in files}

    @cached_property
    def _roots(self) -> list[tuple[str, str]]:
        return sorted(((f"{module.name}/", module.folder) for module in self.packages("go")), reverse=True)


def _read_import(reader: Reader, captures: Captures) -> Iterator[Imported]:
    for module, _, alias, _ in captured_import(reader, captures):
        if alias == ".":
            yield Imported(module, "*", "")
        elif alias:
            yield Imported(module, "", alias.strip("_"), ("aliased",))
        else:
            yield Imported(
                module, "", _NOT_THE_NAME.sub("", module).rpartition("/")[2].removeprefix("go-"), ("guessed",)
            )


def _if_left_out(reader: Reader, captures: Captures) -> list[Captures]:
    """Keeps the mark on a file that a plain build for Linux leaves out."""
    constraint = reader.captured_text(captures, "constraint")[:_MAX_CONSTRAINT].removeprefix("//go:build")
    return [] if _holds(constraint) else [captures]


def _repeated_types(_reader: Reader, captures: Captures) -> Iterator[Captures]:
    """A constant with no value has the type of the last one with a value."""
    declared = None
    for spec in children(captures["constants"][0]):
        if spec.child_by_field_name("value"):
            declared = spec.child_by_field_name("type")
        elif declared:
            yield from ({"binding.variable": [spec], "name": [name], "type": [declared]} for name in children(spec))


def _holds(constraint: str) -> bool:
    while _BRACKETED.search(constraint):
        constraint = _BRACKETED.sub(lambda inside: "linux" if _holds(inside[1]) else "!linux", constraint)
    return any(
        all(bool(_USUAL_TAG.fullmatch(tag.strip("! \r"))) != tag.count("!") % 2 for tag in option.split("&&"))
        for option in constraint.split("||")
    )


def _types(reader: Reader, parameters: Node | None) -> tuple[Expr, ...]:
    return tuple(
        reader.expr(parameter.child_by_field_name("type"))
        for parameter in children(parameters)
        for _ in parameter.children_by_field_name("name") or [parameter]
    )


def _results(reader: Reader, node: Node) -> Expr:
    types = _types(reader, node)
    return types[0] if len(types) == 1 else Apply(TUPLE, types)


def _function_type(reader: Reader, node: Node) -> Expr:
    returns = reader.expr(node.child_by_field_name("result"))
    return FunctionType(_types(reader, node.child_by_field_name("parameters")), returns)


def _unary(reader: Reader, node: Node) -> Expr:
    operand = reader.expr(node.child_by_field_name("operand"))
    return Part(operand, ELEMENT) if reader.source.startswith(b"<-", node.start_byte) else operand


def _conversion(reader: Reader, node: Node) -> Expr:
    """The grammar reads `f[T](x)` as a conversion, though it is more often a call."""
    if known := reader.read_calls.get(node.id):
        return known
    target = reader.expr(type_node := node.child_by_field_name("type"))
    if type_node is None or type_node.type != "generic_type":
        return Instance(target)
    return reader.add_call(node, target, reader.last_name, node.children_by_field_name("operand"))


def _index(reader: Reader, node: Node) -> Expr:
    index = reader.expr(node.child_by_field_name("index"))
    return Apply(reader.expr(node.child_by_field_name("operand")), (index,))


LANGUAGE = Language(
    family="go",
    grammar=tree_sitter_go.language,
    query="go.scm",
    forms={
        **each(forms.name, "identifier type_identifier field_identifier package_identifier"),
        "selector_expression": forms.member("operand", "field"),
        "qualified_type": forms.member("package", "name"),
        "call_expression": forms.call(inner("function"), "arguments", type_arguments="type_arguments"),
        "generic_type": forms.generic("type", "type_arguments"),
        "index_expression": _index,
        "slice_expression": inner("operand"),
        "unary_expression": _unary,
        "binary_expression": forms.operation(),
        **each(forms.instance("type"), "composite_literal type_assertion_expression"),
        "type_conversion_expression": _conversion,
        **each(inner(), "pointer_type parenthesized_expression parenthesized_type type_elem type_constraint"),
        **each(container(LIST, "element"), "slice_type array_type implicit_length_array_type"),
        "channel_type": container("chan", "value"),
        "map_type": container(MAP, "key", "value"),
        "function_type": _function_type,
        "parameter_list": _results,
        "expression_list": forms.tuple_,
        **each(forms.defined, "func_literal struct_type interface_type"),
        **each(forms.string, "interpreted_string_literal raw_string_literal"),
        **each(forms.number, "int_literal float_literal"),
        **each(forms.boolean, "true false"),
        "nil": forms.null,
    },
    arguments={"variadic_argument": forms.spread},
    patterns={"expression_list": forms.positions},
    refiners={"constraint": _if_left_out, "constants": _repeated_types},
    read_import=_read_import,
    modules=GoModules,
    generic_calls=False,
    self_names=frozenset(),
    super_names=frozenset(),
    intrinsics={"new": "instance", "make": "instance", "append": "argument", "sync.OnceValue": "argument"},
)
