"""Python."""

import ast
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from posixpath import join

import tree_sitter_python
from tree_sitter import Node

from stillroom.source.paths import folders_above
from stillroom.syntax import forms
from stillroom.syntax.facts import AWAITED, LIST, MAP, Apply, Either, Expr, Literal, Member
from stillroom.syntax.forms import each, inner
from stillroom.syntax.language import Captures, Imported, Language, captured_import
from stillroom.syntax.modules import Modules, shared_depth
from stillroom.syntax.reader import Reader

_QUOTED_TYPE = re.compile(r"""(?=[^"']*["'])(?:[^\W\d]\w*+|[\s.,|\[\]"']){1,200}""")


class PythonModules(Modules):
    """A module's key is its path without `.py` or `/__init__.py`."""

    def of(self, path: str) -> str:
        return path.rpartition(".")[0].removesuffix("__init__").rstrip("/")

    def locate(self, importer: str, module: str) -> str | None:
        relative = module.lstrip(".").replace(".", "/")
        above, importable = self._around(importer.rpartition("/")[0])
        if dots := len(module) - len(relative):
            return self._existing(join(above[dots - 1], relative).rstrip("/")) if dots <= len(above) else None
        for prefix, folder in self._mapped:
            if f"{relative}/".startswith(prefix) and (
                key := self._existing(join(folder, relative[len(prefix) :]).rstrip("/"))
            ):
                return key
        top = relative.partition("/")[0]
        if top in sys.stdlib_module_names:
            roots = [root for root in importable[:1] if root == above[0] and join(root, top) in self.files]
        else:
            roots = importable + sorted(self._roots.get(top, ()), key=lambda root: -shared_depth(root, importer))
        found = [key for root in roots if (key := self._existing(join(root, relative))) and key != self.of(importer)]
        return next((key for key in found if key in self.files), found[0] if found else None)

    def child(self, module: str, name: str) -> str | None:
        return self._existing(join(module, name))

    @cached_property
    def _around(self) -> Callable[[str], tuple[list[str], list[str]]]:
        """A folder with those above it, and the ones of these that Python may be run from."""

        @cache
        def around(folder: str) -> tuple[list[str], list[str]]:
            above = list(folders_above(join(folder, "file")))
            return above, [each for each in above if not self._is_package(each) or not each]

        return around

    def _existing(self, key: str) -> str | None:
        return key if key in self.files or key in self._folders else None

    def _is_package(self, folder: str) -> bool:
        return join(folder, "__init__.py") in self.layout.declared

    @cached_property
    def _mapped(self) -> list[tuple[str, str]]:
        """The packages that a manifest maps to folders of other names, innermost first."""
        mapped = (pair for package in self.packages("python") for pair in package.mapped)
        return sorted(((f"{module.replace('.', '/')}/", folder) for module, folder in mapped), reverse=True)

    @cached_property
    def _folders(self) -> set[str]:
        return {folder for path in self.layout.declared for folder in folders_above(path)}

    @cached_property
    def _roots(self) -> dict[str, list[str]]:
        """For each top-level name that an installed project could offer, the folders that hold it."""
        projects = {package.folder for package in self.packages("python")}
        roots: dict[str, list[str]] = {}
        for key in sorted({*self.files, *self._folders}):
            parent, _, name = key.rpartition("/")
            is_offered = self._is_package(key) or parent in projects or parent.rpartition("/")[2] == "src"
            if is_offered and not any(self._is_package(folder) for folder in folders_above(key) if folder):
                roots.setdefault(name, []).append(parent)
        return roots


def _is_for_type_checkers(reader: Reader, statement: Node) -> bool:
    block = statement.parent if statement.start_point[1] else None
    condition = block and block.parent and block.parent.child_by_field_name("condition")
    return condition is not None and reader.text(condition).rpartition(".")[2] == "TYPE_CHECKING"


def _read_import(reader: Reader, captures: Captures) -> Iterator[Imported]:
    modifiers = ("type",) if _is_for_type_checkers(reader, captures["import"][0]) else ()
    for module, name, alias, _ in captured_import(reader, captures):
        if name or alias:
            yield Imported(module, name, alias, modifiers)
        else:
            # `import a.b` depends on `a.b` and binds `a`.
            top = module.partition(".")[0]
            yield Imported(module, "", top if top == module else "", modifiers)
            if top != module:
                yield Imported(top, "", top, ("implied",))


def _annotation(reader: Reader, node: Node) -> Expr:
    """Like any expression, but a string in it spells a type."""
    if node.type == "type":
        return _annotation(reader, node.named_children[0])
    if node.type in ("string", "subscript") and _QUOTED_TYPE.fullmatch(text := reader.text(node)):
        with suppress(SyntaxError):
            return _spelled(ast.parse(text, mode="eval").body)
    return reader.expr(node)


def _spelled(tree: ast.expr) -> Expr:
    match tree:
        case ast.Constant(str(text)):
            return _spelled(ast.parse(text.strip(), mode="eval").body)
        case ast.Constant(None):
            return Literal("null")
        case ast.Name(name):
            return name
        case ast.Attribute(owner, name):
            return Member(_spelled(owner), name)
        case ast.Subscript(ast.Name("Literal") | ast.Attribute(_, "Literal") as base):
            return _spelled(base)
        case ast.Subscript(ast.Name("Annotated") | ast.Attribute(_, "Annotated"), ast.Tuple([first, *_])):
            return _spelled(first)
        case ast.Subscript(base, index):
            return Apply(_spelled(base), tuple(map(_spelled, index.elts if isinstance(index, ast.Tuple) else [index])))
        case ast.List(items):
            return Apply(LIST, tuple(map(_spelled, items)))
        case ast.BinOp(left, _, right):
            return Either((_spelled(left), _spelled(right)))
    return None


def _subscript(reader: Reader, node: Node) -> Expr:
    return Apply(reader.expr(node.child_by_field_name("value")), reader.exprs(node.children_by_field_name("subscript")))


def _dictionary(reader: Reader, node: Node) -> Expr:
    pair = node.named_child(0) if node.named_child_count else None
    return Apply(MAP, reader.exprs(pair.named_children) if pair and pair.type == "pair" else ())


def _list(reader: Reader, node: Node) -> Expr:
    # All of a short one, which may be the parameters of a `Callable`.
    return Apply(LIST, reader.exprs(node.named_children[:3]))


LANGUAGE = Language(
    family="python",
    grammar=tree_sitter_python.language,
    query="python.scm",
    forms={
        "identifier": forms.name,
        "attribute": forms.member("object", "attribute"),
        "member_type": forms.member(0, -1),
        "call": forms.call(inner("function"), "arguments"),
        "subscript": _subscript,
        "generic_type": forms.generic(0, -1),
        "type": _annotation,
        "union_type": forms.either(),
        "binary_operator": forms.operation("|"),
        "boolean_operator": forms.operation("or", "and"),
        "conditional_expression": forms.either(0, -1),
        "await": forms.part(0, AWAITED),
        "lambda": forms.defined,
        "list": _list,
        "dictionary": _dictionary,
        "assignment": inner("right"),
        "named_expression": inner("value"),
        "string": forms.string,
        "none": forms.null,
        "not_operator": forms.constant(Literal("boolean")),
        **each(forms.sequence, "set list_comprehension set_comprehension generator_expression"),
        **each(forms.tuple_, "tuple expression_list"),
        **each(inner(), "parenthesized_expression concatenated_string as_pattern"),
        **each(forms.number, "integer float"),
        **each(forms.boolean, "true false"),
    },
    arguments={
        "keyword_argument": forms.labelled("name", "value"),
        "list_splat": forms.spread,
        "dictionary_splat": forms.spread,
    },
    patterns=dict.fromkeys(("pattern_list", "tuple_pattern", "list_pattern", "tuple"), forms.positions),
    read_import=_read_import,
    modifiers=frozenset({"async"}),
    modules=PythonModules,
    reexports=True,
    self_names=frozenset({"self", "cls"}),
    super_names=frozenset(),
    self_parameter=True,
    hoists=True,
    types_are_values=True,
    constructor="__init__",
    constructs_by_call=True,
    generic_calls=False,
    call_member="__call__",
    literal_types={"string": "str", "template": "str", LIST: "list", MAP: "dict"},
    transparent=frozenset({"Optional", "ClassVar", "Final", "Annotated", "Required", "NotRequired"}),
    intrinsics={
        **dict.fromkeys(("list", "set", "tuple", "frozenset", "sorted", "reversed", "iter"), "items"),
        **dict.fromkeys(("copy.copy", "copy.deepcopy", "dataclasses.replace", "functools.partial"), "argument"),
        **dict.fromkeys(("typing.TypeVar", "typing_extensions.TypeVar"), "type variable"),
        "typing.cast": "instance",
        "next": "element",
        "enumerate": "numbered",
        "type": "type",
        "super": "super",
    },
)
