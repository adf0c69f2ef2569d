"""JavaScript's classes from before `class`: constructor functions, and members that are assigned one by one."""

import re
from collections.abc import Iterator
from functools import lru_cache

from tree_sitter import Node

from stillroom.syntax import forms
from stillroom.syntax.facts import Expr, Facts, Instance, Member
from stillroom.syntax.forms import children
from stillroom.syntax.language import Captures, Form, Refiner
from stillroom.syntax.reader import Reader

_FUNCTIONS = ("function_expression", "arrow_function", "generator_function")
_DECLARATION = re.compile(rb"\b(?:var|let|const|function|class) +([\w$]+)\b(?! = require\()")
_PROTOTYPE = re.compile(rb"\b([A-Z]\w*)\.prototype")
_SETS_A_FIELD = re.compile(rb"\bthis\.\w+ =")


def _constructor(reader: Reader, captures: Captures) -> Iterator[Captures]:
    name, body, whole = reader.text(captures["name"][0]), captures["constructing"], captures["whole"]
    if name[0].isupper() and (
        _SETS_A_FIELD.search(reader.source, *body[0].byte_range)
        or name.encode() in _named_by(_PROTOTYPE, reader.source)
    ):
        # A function that is given to a variable gets its name from that.
        named = {"name": captures["name"]} if whole[0].type == "function_declaration" else {}
        yield {"definition.class": whole, **named}
        yield {"definition.constructor": captures["parameters"], "named.constructor": [], "until": body}


def _assigned(reader: Reader, captures: Captures) -> Iterator[Captures]:
    target, given, whole, name = captures["target"][0], captures["given"][0], captures["whole"], captures["name"]
    owner = _class_of(reader, target)
    if (given.type not in _FUNCTIONS and reader.text(name[0]) != "prototype") or not _is_declared_here(reader, owner):
        return  # A function given to something from elsewhere is a patch, as tests and polyfills make.
    if reader.text(name[0]) == "prototype":
        yield from _prototype(reader, target, given, whole)
    elif owner != target or (whole[0].parent or whole[0]).type == "program":
        yield {"definition.function": [given], "name": name, "owner" if owner != target else "owner.value": [owner]}


def _prototype(reader: Reader, owner: Node, given: Node, whole: list[Node]) -> Iterator[Captures]:
    """`X.prototype = { … }`, `= Object.create(Base.prototype)` or `= new Base()`."""
    if given.type == "object":
        yield {"definition.extension": [given], "owner": [owner]}
    elif base := given.child_by_field_name("constructor"):
        yield {"definition.extension": whole, "owner": [owner], "extends": [base]}
    elif reader.source.startswith(b"Object.create(", given.start_byte):
        bases = [_class_of(reader, base) for base in children(given.child_by_field_name("arguments"))[:1]]
        yield {"definition.extension": whole, "owner": [owner], "extends": bases}


def _heir(reader: Reader, captures: Captures) -> Iterator[Captures]:
    heir, base = ([_class_of(reader, captures[key][0])] for key in ("heir", "base"))
    if heir[0].type == "identifier" and reader.text(heir[0])[0].isupper():
        yield {"definition.extension": captures["whole"], "owner": heir, "extends": base}


def _class_of(reader: Reader, node: Node) -> Node:
    is_prototype = node.type == "member_expression" and reader.source.endswith(b".prototype", 0, node.end_byte)
    return node.named_children[0] if is_prototype else node


def _is_declared_here(reader: Reader, name: Node) -> bool:
    return name.type == "identifier" and reader.source[name.start_byte : name.end_byte] in _named_by(
        _DECLARATION, reader.source
    )


@lru_cache(2)
def _named_by(pattern: re.Pattern[bytes], source: bytes) -> frozenset[bytes]:
    return frozenset(pattern.findall(source))


def hoist_assignments(facts: Facts) -> None:
    """`let x;` gets its value from `x = …`, often in a function that sets tests up."""
    declared = {(s.scope, s.name): s for s in facts.symbols if s.name and "reassigned" not in s.modifiers}
    for symbol in facts.symbols:
        if "reassigned" in symbol.modifiers:
            scope = symbol.scope
            while scope >= 0 and (scope, symbol.name) not in declared:
                scope = facts.scopes[scope].parent
            variable = declared.get((scope, symbol.name))
            is_empty = variable and variable.kind in ("local", "variable") and not variable.values
            symbol.scope, symbol.name = (scope, symbol.name) if is_empty else (symbol.scope, "")


_plain_member = forms.member("object", "property")


def _member(reader: Reader, node: Node) -> Expr:
    found = _plain_member(reader, node)
    if type(found) is Member and found.name == "prototype":
        return Instance(found.owner)
    return "exports" if found == Member("module", "exports") else found


REFINERS: dict[str, Refiner] = {"constructing": _constructor, "target": _assigned, "heir": _heir}
FORMS: dict[str, Form] = {"member_expression": _member}
