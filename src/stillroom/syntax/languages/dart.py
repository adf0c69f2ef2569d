"""Dart. The grammar lays things out in rows of siblings: a chain is read from its last, a type from its first."""

from collections.abc import Iterator
from functools import cached_property
from posixpath import dirname, join, normpath

import tree_sitter_dart
from tree_sitter import Node

from stillroom.syntax import forms
from stillroom.syntax.facts import (
    AWAITED,
    LIST,
    MAP,
    Apply,
    Either,
    Expr,
    Facts,
    FunctionType,
    Instance,
    Literal,
    Member,
)
from stillroom.syntax.forms import children, each, inner, of_type
from stillroom.syntax.language import Captures, Imported, Language
from stillroom.syntax.modules import Modules
from stillroom.syntax.reader import Reader

_TYPES = ("type_identifier", "function_type", "void_type")


class DartModules(Modules):
    """A library is a module, by its path. A part declares the library that it belongs to."""

    def of(self, path: str) -> str:
        return self.host(path) or path

    def host(self, path: str) -> str | None:
        return self.locate(path, library) if (library := self.layout.declared[path]) else None

    def locate(self, importer: str, module: str) -> str | None:
        path = normpath(join(dirname(importer), module))
        if module.startswith("package:"):
            package, _, inside = module.removeprefix("package:").partition("/")
            path = join(self._folders[package], "lib", inside) if package in self._folders else ""
        return path if path in self.layout.declared else None

    @cached_property
    def _folders(self) -> dict[str, str]:
        return {package.name: package.folder for package in self.packages("pub")}


def _read_import(reader: Reader, captures: Captures) -> Iterator[Imported]:
    statement = captures["import"][0]
    source, *rest = children(statement)
    module = reader.text(children(source)[0]).strip("\"'")
    modifiers = ("export",) if statement.type == "library_export" else ()
    listed = {part.children[0].type: [*map(reader.text, children(part))] for part in rest if part.type == "combinator"}
    if prefix := of_type("identifier")(statement):
        yield Imported(module, "", reader.text(prefix))
    elif "show" in listed:
        yield from (Imported(module, name, name, modifiers) for name in listed["show"])
    else:
        yield Imported(module, "*", "", (*modifiers, *(f"hide:{name}" for name in listed.get("hide", ()))))


def _types(node: Node | None) -> list[Node]:
    """The first node of each type among the children."""
    parts = node.children if node else []
    return [part for at, part in enumerate(parts) if part.type in _TYPES and (not at or parts[at - 1].type != ".")]


def _type(reader: Reader, node: Node) -> Expr:
    found, reader.last_name = forms.name(reader, node), node
    following = node.next_sibling
    if following and following.type == "." and (name := following.next_sibling) and name.type == node.type:
        found, following = Member(found, reader.text(name)), name.next_sibling
    is_generic = following and following.type == "type_arguments"
    return Apply(found, reader.exprs(_types(following))) if is_generic else found


def _inherited(_reader: Reader, captures: Captures) -> Iterator[Captures]:
    if named := _types(captures["inherited"][0]):
        yield {"supertype": named}


def _signature(reader: Reader, captures: Captures) -> Iterator[Captures]:
    signature = captures["signature"][0]
    parent = signature.parent
    node = parent if parent and parent.type in ("method_signature", "declaration") else signature
    names = [child for child in children(signature) if child.type in ("identifier", "binary_operator")]
    kind = (
        "constructor" if "constructor" in signature.type else "property" if "getter" in signature.type else "function"
    )
    found = {f"definition.{kind}": [node], "name": names[:2][-1:] or [signature]}
    if signature.type == "redirecting_factory_constructor_signature":  # After the parameters come another's names.
        listed = of_type("formal_parameter_list")(signature) or signature
        found["name"] = [name for name in names if name.start_byte < listed.start_byte][-1:]
    elif signature.type == "setter_signature":
        found[f"named.{reader.text(names[0])}="] = []
    elif signature.type == "operator_signature":
        found[f"named.operator{reader.text(names[0]) if names else '[]'}"] = []
    if kind != "constructor" and (result := _types(signature)):
        found["type"] = result
    if (body := node.next_named_sibling) and body.type == "function_body":
        found["until"] = [body]
        found |= {"value": children(body)[-1:]} if "type" not in found and children(body) else {}
        found |= {"modifier.async": []} if reader.source.startswith(b"async", body.start_byte) else {}
    yield found


def _parameter(_reader: Reader, captures: Captures) -> Iterator[Captures]:
    node = captures["parameter"][0]
    holder = of_type("constructor_param", "super_formal_parameter")(node) or node
    found = {"binding.parameter": [node], "name": [part for part in children(holder) if part.type == "identifier"][:1]}
    found |= {"type": _types(node), "modifier.forwarded": [holder] if holder != node else []}
    if node.parent and node.parent.type == "optional_formal_parameters":
        found["modifier.optional"] = [node]
    yield {key: nodes for key, nodes in found.items() if nodes}


def _variable(_reader: Reader, captures: Captures) -> Iterator[Captures]:
    node = captures["variable"][0]
    parts = [part for part in children(node) if part.type != "initialized_identifier"]
    name = next(part for part in parts if part.type == "identifier")
    found = {"binding.variable": [node], "name": [name], "value": parts[-1:] if parts[-1] != name else []}
    listed = node.parent if node.type != "initialized_variable_definition" else None
    if listed and listed.parent and listed.parent.type == "program":  # The type is among the file's own children.
        before = listed.prev_sibling
        while before and before.type in ("type_arguments", "nullable_type"):
            before = before.prev_sibling
        found["type"] = [before] if before and before.type in _TYPES else []
    else:
        whole = (listed.parent if listed.type.endswith("list") else listed) if listed else node
        found |= {"binding.variable": [whole or node], "type": _types(whole)}
    yield {key: nodes for key, nodes in found.items() if nodes}


def _loop(_reader: Reader, captures: Captures) -> Iterator[Captures]:
    parts = captures["loop"][0]
    if name := parts.children_by_field_name("name"):
        found = {"binding.local": [parts], "name": name, "value.element": children(parts)[-1:]}
        yield found | ({"type": declared} if (declared := _types(parts)) else {})


def _forward_parameters(facts: Facts) -> None:
    """In `Item(this.maker)`, the parameter is the field."""
    for symbol in facts.symbols:
        if "forwarded" in symbol.modifiers:
            symbol.values = (Member("this", symbol.name),)


def _before(node: Node) -> Node | None:
    found = node.prev_named_sibling
    while found and (found.is_extra or found.type.endswith("comment")):
        found = found.prev_named_sibling
    return found


def _selector(reader: Reader, node: Node) -> Expr:
    """A link of a chain, with all that stands before it."""
    if known := reader.read_calls.get(node.id):
        return known
    link = (children(node) or [node])[0] if node.type == "selector" else node
    before = _before(node)
    value = reader.expr(before) if before else _cascaded(reader, node.parent)
    if link.type == "argument_part":
        name, (*types, arguments) = reader.last_name, children(link)
        callee = Apply(value, reader.exprs(_types(types[0]))) if types else value
        return reader.add_call(node, callee, name, children(arguments))
    if link.type == "type_arguments":
        return Apply(value, reader.exprs(_types(link)))
    if link.type == "selector":  # The `!` of a value that is not null.
        return value
    if (name := of_type("identifier")(link)) is None:
        return Apply(value, (None,))
    reader.last_name = name
    return Member(value, reader.text(name))


def _cascaded(reader: Reader, section: Node | None) -> Expr:
    """Every section of a cascade stands for the object before the first."""
    if section and section.id not in reader.read_calls:
        first: Node | None = section
        while first and first.type == "cascade_section" and first.id not in reader.read_calls:
            first = _before(first)
        reader.read_calls[section.id] = reader.expr(first)
    return reader.read_calls[section.id] if section else None


def _creation(reader: Reader, node: Node) -> Expr:
    """`new Type.name(…)`, or `this.name(…)` and `super.name(…)` after a constructor's parameters."""
    if known := reader.read_calls.get(node.id):
        return known
    created, name = reader.expr(of_type("type_identifier", "this", "super")(node)), of_type("identifier")(node)
    callee = Member(created, reader.text(name)) if name else created
    return reader.add_call(node, callee, name or node, children(of_type("arguments")(node)))


def _function_type(reader: Reader, node: Node) -> Expr:
    listed = [found[0] for one in children(of_type("parameter_type_list")(node)) if (found := _parameter_types(one))]
    return FunctionType(reader.exprs(listed), reader.expr(result[0]) if (result := _types(node)) else None)


def _parameter_types(node: Node) -> list[Node]:
    return _types(of_type("typed_identifier")(node) or node)


def _branches(reader: Reader, node: Node) -> Expr:
    """Each branch is a row of its own, which ends before the next operator."""
    parts = [part for part in node.children if not part.is_extra]
    ends = [parts[at - 1] for at, part in enumerate(parts) if part.type in (":", "??")]
    return Either(reader.exprs([*ends, parts[-1]]))


def _list(reader: Reader, node: Node) -> Expr:
    declared = _types(of_type("type_arguments")(node))
    return Instance(Apply(LIST if len(declared) < 2 else MAP, reader.exprs(declared)))


def _named_argument(reader: Reader, node: Node) -> tuple[str, Node | None]:
    return reader.text(children(node)[0]).rstrip(": "), children(node)[-1]


LANGUAGE = Language(
    family="dart",
    grammar=tree_sitter_dart.language,
    query="dart.scm",
    refiners={
        "signature": _signature,
        "parameter": _parameter,
        "variable": _variable,
        "inherited": _inherited,
        "loop": _loop,
    },
    finishers=(_forward_parameters,),
    forms={
        **each(forms.name, "identifier this super void_type"),
        "type_identifier": _type,
        "function_type": _function_type,
        **each(_selector, "selector unconditional_assignable_selector conditional_assignable_selector"),
        **each(_selector, "cascade_selector argument_part"),
        "cascade_section": _cascaded,
        **each(_creation, "new_expression const_object_expression constructor_invocation"),
        **each(_creation, "redirection initializer_list_entry"),
        **each(inner(-1), "argument parenthesized_expression unary_expression function_expression_body"),
        **each(inner(-1), "type_cast_expression assignment_expression"),
        "type_cast": forms.instance(1),
        "await_expression": forms.part(-1, AWAITED),
        **each(_branches, "conditional_expression if_null_expression"),
        **each(forms.constant(Literal("boolean")), "equality_expression relational_expression"),
        "function_expression": forms.defined,
        **each(_list, "list_literal set_or_map_literal"),
        "string_literal": forms.dollar_string,
        **each(forms.number, "decimal_integer_literal hex_integer_literal decimal_floating_point_literal"),
        **each(forms.boolean, "true false"),
        "null_literal": forms.null,
    },
    arguments={"named_argument": _named_argument},
    read_import=_read_import,
    modifiers=frozenset({"static", "final", "const", "late", "abstract", "sealed", "factory", "external"}),
    modules=DartModules,
    export_statements=True,
    implicit_self=True,
    calls_constructors=True,
    constructs_by_call=True,
    call_member="call",
    literal_types={"string": "String", "template": "String", "boolean": "bool", LIST: "List", MAP: "Map"},
)
