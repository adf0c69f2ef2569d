"""Rust."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from posixpath import basename, dirname, join

import tree_sitter_rust
from tree_sitter import Node

from stillroom.source.paths import folders_above
from stillroom.syntax import forms
from stillroom.syntax.facts import (
    AWAITED,
    LIST,
    TUPLE,
    UNWRAPPED,
    Apply,
    Either,
    Expr,
    FunctionType,
    Instance,
    Member,
    Part,
)
from stillroom.syntax.forms import children, each, inner, through
from stillroom.syntax.language import Captures, Imported, Language, captured_import
from stillroom.syntax.modules import Modules
from stillroom.syntax.reader import Reader

_THIS_MODULE = "<self>"
_FOLDERS_OF_CRATES = ("tests", "examples", "benches", "bin")
_ANY_MACRO = re.compile(rb"(?<=\w)(?<!matches)(?<!\bcfg)(?<!\bif)!(?=\()")
_EXPRESSION_MACRO = re.compile(
    rb"\b((?:debug_)?assert(?:_eq|_ne)?|e?print(?:ln)?|write(?:ln)?|format|panic|bail)!(?=\()"
)


def _macros_as_calls(source: bytes) -> Iterator[bytes]:
    """The grammar leaves a macro's arguments unparsed, and with them a third of all calls: make macros calls."""
    with_arrays = source.replace(b"vec![", b"    [")
    yield _ANY_MACRO.sub(b"_", with_arrays)
    yield _EXPRESSION_MACRO.sub(rb"\1_", with_arrays)


class RustModules(Modules):
    def locate(self, importer: str, module: str) -> str | None:
        if module == _THIS_MODULE:
            return importer
        if module == "crate":
            return self.root(importer)
        return self.child(importer, module) or self._libraries.get(module)

    def child(self, module: str, name: str) -> str | None:
        owns_folder = basename(module) == "mod.rs" or self.root(module) == module
        if name == "super":
            folder = dirname(dirname(module)) if basename(module) == "mod.rs" else dirname(module)
            return self._first(f"{folder}.rs", *(join(folder, file) for file in ("mod.rs", "lib.rs", "main.rs")))
        folder = dirname(module) if owns_folder else module.removesuffix(".rs")
        found = self._first(join(folder, f"{name}.rs"), join(folder, name, "mod.rs"))
        return found if found != module and name not in ("lib", "main") else None

    def root(self, path: str) -> str:
        if basename(dirname(path)) in _FOLDERS_OF_CRATES and not self._first(join(dirname(path), "mod.rs")):
            return self._first(join(dirname(path), "main.rs")) or path
        if basename(path) in ("lib.rs", "main.rs"):
            return path
        roots = (join(folder, file) for folder in folders_above(path) for file in ("lib.rs", "main.rs"))
        return self._first(*roots) or path

    def _first(self, *paths: str) -> str | None:
        return next((path for path in paths if path in self.layout.declared), None)

    @cached_property
    def _libraries(self) -> dict[str, str | None]:
        return {
            crate.name.replace("-", "_"): self._first(join(crate.folder, "src/lib.rs"), join(crate.folder, "lib.rs"))
            for crate in self.packages("cargo")
        }


def _read_import(reader: Reader, captures: Captures) -> Iterator[Imported]:
    if "module" in captures:
        yield from captured_import(reader, captures)
        return
    statement = captures["import"][0]
    modifiers = ("public",) if reader.source.startswith(b"pub", statement.start_byte) else ()
    for path, alias in _use_paths(reader, statement.child_by_field_name("argument"), []):
        path = path[:-1] if path[-1] == "self" and len(path) > 1 else path
        *module, name = [_THIS_MODULE if part == "self" else part for part in path]
        alias = "" if name == "*" or alias == "_" else alias or name
        yield Imported("::".join(module), name, alias, modifiers) if module else Imported(name, "", alias, modifiers)


def _use_paths(reader: Reader, node: Node | None, prefix: list[str]) -> Iterator[tuple[list[str], str]]:
    def extended(path: Node | None) -> list[str]:
        return prefix + [part.strip() for part in reader.text(path).split("::") if part] if path else prefix

    if node is None:
        return
    if node.type == "use_list":
        for child in children(node):
            yield from _use_paths(reader, child, prefix)
    elif node.type == "scoped_use_list":
        yield from _use_paths(reader, node.child_by_field_name("list"), extended(node.child_by_field_name("path")))
    elif node.type == "use_as_clause":
        yield extended(children(node)[0]), reader.text(children(node)[-1])
    else:
        yield extended(node), ""


def _path(reader: Reader, node: Node | None) -> Expr:
    if node is None or node.type not in ("scoped_identifier", "scoped_type_identifier"):
        return _THIS_MODULE if node and node.type == "self" else reader.expr(node)
    owner, name = _path(reader, node.child_by_field_name("path")), node.named_children[-1]
    reader.last_name = name
    return Member(owner, reader.text(name)) if owner else reader.text(name)


def _value_path(reader: Reader, node: Node) -> Expr:
    """What stands before `::` is a type or a module, never a variable of the same name."""
    path = _path(reader, node)
    return Member(Instance(path.owner), path.name) if type(path) is Member else path


def _macro_name(reader: Reader, node: Node) -> Expr:
    name = reader.expr(node.child_by_field_name("macro"))
    return Member(name.owner, f"{name.name}!") if type(name) is Member else f"{name}!"


_function_call = forms.call(inner("function"), "arguments")
_macro_call = forms.call(inner("function"), "arguments", "macro")


def _call(reader: Reader, node: Node) -> Expr:
    arguments = node.named_children[-1]
    return (_macro_call if reader.source[arguments.start_byte - 1] == ord("!") else _function_call)(reader, node)


def _generic_function(reader: Reader, node: Node) -> Expr:
    types = reader.exprs(node.named_children[-1].named_children)
    return Apply(reader.expr(node.named_children[0]), types)


def _function_type(reader: Reader, node: Node) -> Expr:
    parameters = reader.exprs(children(node.child_by_field_name("parameters")))
    return FunctionType(parameters, reader.expr(node.child_by_field_name("return_type")))


def _variant(reader: Reader, node: Node, value: Expr) -> Iterable[tuple[Node, Expr]]:
    kind, *fields = children(node)
    if reader.text(kind) in ("Some", "Ok"):
        return [(field, Part(value, UNWRAPPED)) for field in fields]
    variant = Instance(_path(reader, kind))
    if node.type == "struct_pattern":
        return [(field, variant) for field in fields if field.type == "field_pattern"]
    return [(field, Member(variant, str(position))) for position, field in enumerate(fields)]


LANGUAGE = Language(
    family="rust",
    grammar=tree_sitter_rust.language,
    query="rust.scm",
    prepare=_macros_as_calls,
    forms={
        **each(forms.name, "identifier type_identifier field_identifier primitive_type self super crate"),
        "scoped_identifier": _value_path,
        "scoped_type_identifier": _path,
        "field_expression": forms.member("value", "field"),
        "call_expression": _call,
        "macro_invocation": forms.call(_macro_name, -1, "macro"),
        "generic_function": _generic_function,
        **each(forms.generic("type", "type_arguments"), "generic_type generic_type_with_turbofish"),
        **each(inner(-1), "reference_type pointer_type dynamic_type abstract_type type_binding reference_expression"),
        **each(inner(-1), "parenthesized_expression unary_expression block unsafe_block else_clause bracketed_type"),
        **each(inner(-1), "qualified_type higher_ranked_trait_bound"),
        "expression_statement": inner(),
        "match_expression": inner("body"),
        "match_block": lambda reader, node: Either(reader.exprs(children(node)[:3])),
        "match_arm": inner("value"),
        "if_expression": forms.either("consequence", "alternative"),
        **each(forms.either(), "trait_bounds bounded_type"),
        "try_expression": forms.part(0, UNWRAPPED),
        "await_expression": forms.part(0, AWAITED),
        "index_expression": lambda reader, node: Apply(reader.expr(node.named_children[0]), (None,)),
        "struct_expression": forms.instance("name"),
        "type_cast_expression": forms.instance("type"),
        "array_type": forms.container(LIST, "element"),
        "tuple_type": forms.container(TUPLE),
        "tuple_expression": forms.tuple_,
        "array_expression": forms.sequence,
        "function_type": _function_type,
        "closure_expression": forms.defined,
        **each(forms.string, "string_literal raw_string_literal"),
        **each(forms.number, "integer_literal float_literal"),
        "boolean_literal": forms.boolean,
    },
    patterns={
        "tuple_pattern": forms.positions,
        "tuple_struct_pattern": _variant,
        "struct_pattern": _variant,
        "field_pattern": forms.field("name", "pattern"),
        **dict.fromkeys(("reference_pattern", "ref_pattern", "mut_pattern"), through(-1)),
        **dict.fromkeys(("or_pattern", "captured_pattern"), through(0)),
    },
    read_import=_read_import,
    modifiers=frozenset({"pub", "pub(crate)", "pub(super)", "async", "unsafe"}),
    modules=RustModules,
    separator="::",
    qualified_names=True,
    lexical_imports=True,
    parent_module="super",
    reexports=True,
    self_names=frozenset({"self"}),
    super_names=frozenset(),
    fields_apart=True,
    explicit_optionals=True,
    target_member="Target",
    literal_types={"string": "str"},
    transparent=frozenset({"Box", "Arc", "Rc", "Pin", "Cow", "LazyLock", "Lazy", "Ref", "RefMut", "MutexGuard"}),
    intrinsics={
        **dict.fromkeys(
            ("Box.new", "std.sync.Arc.new", "std.rc.Rc.new", "std.sync.Arc.clone", "std.mem.take"), "argument"
        ),
        **dict.fromkeys(("Some", "Ok", "std.sync.Mutex.new", "std.cell.RefCell.new"), "optional"),
    },
)
