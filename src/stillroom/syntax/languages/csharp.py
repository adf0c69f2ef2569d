"""C#."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

import tree_sitter_c_sharp
from msgspec.structs import replace
from tree_sitter import Node

from stillroom.source.paths import folders_above
from stillroom.syntax import forms
from stillroom.syntax.facts import AWAITED, EXPECTED, LIST, ROOT, TUPLE, Apply, Expr, Facts, Instance, Literal, Member
from stillroom.syntax.forms import children, each, inner, of_type
from stillroom.syntax.language import Captures, Imported, Language
from stillroom.syntax.modules import DeclaredModules
from stillroom.syntax.reader import Reader

_PROJECT_USING = re.compile(r'<Using\s+Include="([\w.]+)"\s*/>')


class CSharpModules(DeclaredModules):
    """A file declares its namespace, followed by those that it makes global."""

    def ambient(self, path: str) -> Iterable[str]:
        own = self.filled_by(path)
        enclosing = (outer.replace("/", ".") for name in own for outer in folders_above(name.replace(".", "/")))
        return [*own[1:], *enclosing, *self._global.get(self._project(path), ())]

    def _project(self, path: str) -> str:
        return next((folder for folder in folders_above(path) if folder in self._projects), "")

    @cached_property
    def _projects(self) -> dict[str, str]:
        return {
            package.folder: package.manifest for package in self.layout.packages if package.manifest.endswith("proj")
        }

    @cached_property
    def _global(self) -> dict[str, list[str]]:
        found = {folder: _PROJECT_USING.findall(self.layout.manifests[path]) for folder, path in self._projects.items()}
        for path, declared in self.layout.declared.items():
            if " " in declared:
                found.setdefault(self._project(path), []).extend(declared.split(" ")[1:])
        return found


def _read_import(reader: Reader, captures: Captures) -> Iterator[Imported]:
    statement = captures["import"][0]
    modifiers = tuple(token.type for token in statement.children if token.type in ("global", "static"))
    path = reader.text(children(statement)[-1]).removeprefix("global::").partition("<")[0]
    if alias := statement.child_by_field_name("name"):
        module, _, name = path.rpartition(".")
        yield Imported(module or ROOT, name, reader.text(alias), modifiers)
    else:
        yield Imported(path, "*", "", modifiers)


def _declare_global_usings(facts: Facts) -> None:
    facts.namespace += "".join(f" {i.module}" for i in facts.imports if i.modifiers == ("global",) and not i.alias)


def _imply_members(facts: Facts) -> None:
    """An extension method is a method of its first parameter's type, and a primary constructor declares fields."""
    bounds = {(s.scope, s.name): s.type for s in facts.symbols if s.kind == "generic" and s.type}
    for parameter in [symbol for symbol in facts.symbols if symbol.kind == "parameter" and symbol.type]:
        function = facts.symbols[facts.scopes[parameter.scope].symbol]
        if "this" in parameter.modifiers:
            bound = bounds.get((parameter.scope, parameter.type)) if type(parameter.type) is str else None
            facts.symbols.append(replace(function, owner=bound or parameter.type, modifiers=("implied",), doc=""))
        elif "primary" in function.modifiers:
            parameter.modifiers += ("field",)


def _declaration(_reader: Reader, captures: Captures) -> Iterator[Captures]:
    """A field's modifiers and comment belong to the statement around its declaration."""
    node = captures.pop("declaration")[0]
    yield {"binding.variable": [node.parent if node.parent and "field" in node.parent.type else node], **captures}


def _member(reader: Reader, owner: Expr, name: Node | None) -> Expr:
    named = reader.expr(name)
    if type(named) is Apply and type(named.base) is str:
        return Apply(Member(owner, named.base), named.arguments)
    return Member(owner, named) if type(named) is str else None


def _access(reader: Reader, node: Node) -> Expr:
    owner = ROOT if node.type == "alias_qualified_name" else reader.expr(node.child(0))
    return _member(reader, owner, node.child_by_field_name("name"))


def _binding(reader: Reader, node: Node) -> Expr:
    """The `.name` of `owner?.name`, whose owner stands before the whole chain that it starts."""
    chain: Node | None = node
    while chain and not (chain.type == "conditional_access_expression" and chain.start_byte < node.start_byte):
        chain = chain.parent
    return _member(reader, reader.expr(chain.child(0)) if chain else None, node.child_by_field_name("name"))


def _generic_name(reader: Reader, node: Node) -> Expr:
    arguments = reader.exprs(node.named_children[-1].named_children)
    return Apply(reader.expr(node.named_children[0]), arguments)


_invocation = forms.call(inner("function"), "arguments")
_listed = of_type("argument_list")


def _call(reader: Reader, node: Node) -> Expr:
    return Literal("string") if reader.source.startswith(b"nameof(", node.start_byte) else _invocation(reader, node)


def _new(reader: Reader, node: Node) -> Expr:
    reader.last_name = node
    return Member(EXPECTED, "new")


def _argument(reader: Reader, node: Node) -> tuple[str, Node | None]:
    label = node.child_by_field_name("name")
    return reader.text(label) if label else "", node.children[-1]


LANGUAGE = Language(
    family="csharp",
    grammar=tree_sitter_c_sharp.language,
    query="csharp.scm",
    refiners={"declaration": _declaration},
    finishers=(_declare_global_usings, _imply_members),
    forms={
        **each(forms.name, "identifier predefined_type this base"),
        **each(_access, "member_access_expression qualified_name alias_qualified_name"),
        "member_binding_expression": _binding,
        "generic_name": _generic_name,
        "invocation_expression": _call,
        "object_creation_expression": forms.call(inner("type"), "arguments", "new"),
        "implicit_object_creation_expression": forms.call(_new, _listed, "new"),
        "constructor_initializer": forms.call(inner(lambda node: node.child(1)), _listed, "new"),
        **each(inner(-1), "parenthesized_expression conditional_access_expression arrow_expression_clause ref_type"),
        **each(inner(), "nullable_type pointer_type postfix_unary_expression prefix_unary_expression with_expression"),
        **each(inner(), "primary_constructor_base_type assignment_expression tuple_element"),
        "array_type": forms.container(LIST, "type"),
        "tuple_type": forms.container(TUPLE),
        **each(forms.instance("type"), "cast_expression array_creation_expression declaration_expression"),
        "as_expression": forms.instance("right"),
        "typeof_expression": forms.constant(Instance("Type")),
        "element_access_expression": lambda reader, node: Apply(reader.expr(node.child(0)), (None,)),
        "await_expression": forms.part(0, AWAITED),
        "conditional_expression": forms.either("consequence", "alternative"),
        "binary_expression": forms.operation("??"),
        **each(forms.constant(Literal("boolean")), "is_expression is_pattern_expression"),
        **each(forms.defined, "lambda_expression anonymous_method_expression"),
        **each(
            forms.string, "string_literal verbatim_string_literal raw_string_literal interpolated_string_expression"
        ),
        **each(forms.number, "integer_literal real_literal"),
        "character_literal": forms.constant(Instance("char")),
        "boolean_literal": forms.boolean,
        "null_literal": forms.null,
    },
    arguments={"argument": _argument},
    patterns={"tuple_pattern": forms.positions},
    read_import=_read_import,
    modifiers=frozenset(
        {"public", "internal", "protected", "private", "static", "readonly", "const", "sealed", "abstract", "virtual"}
        | {"override", "async", "partial", "record"}
    ),
    modules=CSharpModules,
    separator=".",
    qualified_names=True,
    nested_namespaces=True,
    super_names=frozenset({"base"}),
    implicit_self=True,
    overloads=True,
    merges_types=True,
    part_modifiers=("partial",),
    calls_constructors=True,
    gives_receiver="ConfigureAwait",
    literal_types={"template": "string", "boolean": "bool"},
    transparent=frozenset({"Nullable"}),
)
