"""Ruby. A module is a class with the modifier `module`, and a block is a call's last argument."""

import re
from collections.abc import Iterator
from posixpath import dirname, join, normpath

import tree_sitter_ruby
from tree_sitter import Node

from stillroom.syntax import forms
from stillroom.syntax.doctypes import add_documented_types
from stillroom.syntax.facts import LIST, ROOT, Apply, Expr, Facts, Literal, Member
from stillroom.syntax.forms import children, each, inner
from stillroom.syntax.language import Captures, Imported, Language
from stillroom.syntax.modules import IncludedModules
from stillroom.syntax.reader import Reader
from stillroom.syntax.redact import string_shape

_REQUIRED = re.compile(r"""["']([\w./-]+?)(?:\.rb)?["']""")
_ACCESSORS = {"attr_reader": ("",), "attr_writer": ("=",), "attr_accessor": ("", "=")}
_ASSIGNED = re.compile(rb" *=(?![=~>])")
_NAMING = frozenset({"alias", "undef", "setter", "array_pattern", "keyword_pattern", "operator_assignment"})
_ON_LOAD_PATH = ("lib", "spec", "test")


class RubyModules(IncludedModules):
    def locate(self, importer: str, module: str) -> str | None:
        if module.startswith("."):
            return super().locate(importer, normpath(join(dirname(importer), f"{module}.rb")))
        return self.ending_in(importer, *(f"{folder}/{module}.rb" for folder in _ON_LOAD_PATH))


def _opened(_reader: Reader, captures: Captures) -> Iterator[Captures]:
    """`class A::B` opens `A` on its way to `B`."""
    path, whole = captures.pop("opened")[0], captures.pop("definition.class")
    name, outer = path.child_by_field_name("name") or path, path.child_by_field_name("scope")
    found = {**captures, "name": [name]}
    yield {"definition.class": [name], "until": whole, **found} if outer else {"definition.class": whole, **found}
    while outer:
        name, outer = outer.child_by_field_name("name") or outer, outer.child_by_field_name("scope")
        yield {"definition.class": [name], "name": [name], "until": whole, "modifier.reopened": whole}


def _directive(reader: Reader, captures: Captures) -> Iterator[Captures]:
    word = reader.text(captures["directive"][0])
    for item in children(captures["listed"][0]):
        if word in _ACCESSORS and item.type == "simple_symbol":
            for suffix in _ACCESSORS[word]:
                name = reader.text(item)[1:] + suffix
                yield {"binding.method": [item], f"named.{name}": [], "modifier.attr": []}
        elif item.type in ("constant", "scope_resolution") and word not in _ACCESSORS:
            yield {"supertype.static" if word == "extend" else "supertype": [item]}


def _visibility(reader: Reader, captures: Captures) -> Iterator[Captures]:
    """It holds for the methods after it."""
    word = captures["visibility"][0]
    sibling = word.next_named_sibling
    while sibling and sibling.type != "identifier":
        if sibling.type == "method":
            yield {f"attribute.{reader.text(word)}": [sibling]}
        sibling = sibling.next_named_sibling


def _aliased(reader: Reader, captures: Captures) -> Iterator[Captures]:
    name = reader.text(captures["name"][0]).lstrip(":")
    yield {"binding.method": captures["aliased"], "name": captures["name"], f"named.{name}": []}


def _last_statement(_reader: Reader, captures: Captures) -> Iterator[Captures]:
    statements = [node for node in children(captures["statements"][0]) if node.type not in ("rescue", "else", "ensure")]
    yield from ({"return": [last]} for last in statements[-1:])


def _word(_reader: Reader, captures: Captures) -> Iterator[Captures]:
    """A word that stands for a value may be a call."""
    word = captures["word"][0]
    if (
        (parent := word.parent)
        and parent.type not in _NAMING
        and word not in map(parent.child_by_field_name, ("method", "name"))
    ):
        yield {"call": [word]}


def _helper(reader: Reader, captures: Captures) -> Iterator[Captures]:
    """RSpec's `let(:name) { … }` defines a method for the examples beside it."""
    yield {
        "definition.function": captures["definition.function"],
        f"named.{reader.text(captures['helper'][0])[1:]}": [],
    }


def _read_attributes(facts: Facts) -> None:
    for symbol in facts.symbols:
        if "attr" in symbol.modifiers:
            symbol.values = (f"@{symbol.name}",)


def _identifier(reader: Reader, node: Node) -> Expr:
    name = reader.text(node)
    if reader.is_local(name, node.start_byte) or name in ("private", "protected", "public", "module_function"):
        return name
    return reader.read_calls.get(node.id) or _send(reader, node, None, node, [])


def _call(reader: Reader, node: Node) -> Expr:
    if known := reader.read_calls.get(node.id):
        return known
    receiver, method = node.child_by_field_name("receiver"), node.child_by_field_name("method")
    arguments = [*children(node.child_by_field_name("arguments")), *node.children_by_field_name("block")]
    return _send(reader, node, receiver, method, arguments) if method else None


def _send(reader: Reader, node: Node, receiver: Node | None, method: Node, arguments: list[Node]) -> Expr:
    name, owner = reader.text(method), reader.expr(receiver)
    if receiver and _ASSIGNED.match(reader.source, node.end_byte):
        name += "="
    if name == "class" and owner == "self":
        return "Self"
    if name == "new":
        return reader.add_call(node, Member(owner if receiver else "self", name), method, arguments, "new")
    if method.type == "super":
        return reader.add_call(node, Member("super", _method_around(reader, node)), method, arguments)
    loads = name in ("require", "require_relative", "autoload") and not receiver
    if loads and arguments and (path := _REQUIRED.fullmatch(reader.text(arguments[-1]))):
        module = f"./{path[1]}" if name == "require_relative" and not path[1].startswith(".") else path[1]
        reader.add_import(node, Imported(module, "*", "", ("include",)))
        reader.read_calls[node.id] = result = Literal("boolean")
        return result
    return reader.add_call(node, Member(owner, name) if receiver else name, method, arguments)


def _super(reader: Reader, node: Node) -> Expr:
    """With arguments it is only the name in a call."""
    if node.parent and node.parent.child_by_field_name("method") == node:
        return None
    return reader.read_calls.get(node.id) or _send(reader, node, None, node, [])


def _method_around(reader: Reader, node: Node) -> str:
    scopes, scope = reader.facts.scopes, reader.scope_at(node.start_byte)
    while scope and scopes[scope].kind not in ("function", "constructor"):
        scope = scopes[scope].parent
    return reader.facts.symbols[scopes[scope].symbol].name if scope else ""


def _scoped(reader: Reader, node: Node) -> Expr:
    scope = node.child_by_field_name("scope")
    return Member(reader.expr(scope) if scope else ROOT, reader.text(node.named_children[-1]))


def _pair(reader: Reader, node: Node) -> tuple[str, Node | None]:
    key = node.named_children[0]
    return reader.text(key).strip(":") if key.type.endswith("symbol") else "*", node.child_by_field_name("value")


LANGUAGE = Language(
    family="ruby",
    grammar=tree_sitter_ruby.language,
    query="ruby.scm",
    refiners={
        "opened": _opened,
        "directive": _directive,
        "visibility": _visibility,
        "aliased": _aliased,
        "helper": _helper,
        "word": _word,
        "statements": _last_statement,
    },
    finishers=(_read_attributes, add_documented_types),
    bare_calls=True,
    forms={
        **each(forms.name, "constant self instance_variable class_variable"),
        "identifier": _identifier,
        "call": _call,
        "super": _super,
        "scope_resolution": _scoped,
        **each(inner(-1), "parenthesized_statements assignment then else begin"),
        "operator_assignment": forms.either("left", "right"),
        "exceptions": forms.either(),
        **each(forms.either("consequence", "alternative"), "conditional if"),
        "binary": forms.operation("||", "or"),
        "element_reference": lambda reader, node: Apply(reader.expr(node.named_children[0]), (None,)),
        "array": forms.sequence,
        "right_assignment_list": forms.tuple_,
        **each(forms.defined, "block do_block"),
        "lambda": inner("body"),
        "string": forms.string,
        "simple_symbol": lambda reader, node: Literal("string", string_shape(reader.text(node))),
        **each(forms.number, "integer float"),
        **each(forms.boolean, "true false"),
        "nil": forms.null,
    },
    arguments={"pair": _pair, **dict.fromkeys(("splat_argument", "hash_splat_argument"), forms.spread)},
    patterns={
        **dict.fromkeys(("left_assignment_list", "destructured_left_assignment"), forms.positions),
        "destructured_parameter": forms.positions,
        "rest_assignment": forms.through(0, keeps_value=False),
    },
    modules=RubyModules,
    includes=True,
    self_names=frozenset({"self"}),
    implicit_self=True,
    hoists=True,
    methods_apart=True,
    statics_apart=True,
    types_are_values=True,
    merges_types=True,
    constructor="initialize",
    generic_calls=False,
    call_member="call",
    passes_receiver={"tap": "parameter", "then": "parameter"},
    gives_receiver="tap|dup|clone|freeze",
    literal_types={"string": "String", "template": "String", LIST: "Array"},
)
