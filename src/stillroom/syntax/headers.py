"""What stands around a declaration's name: its modifiers, decorators, signature and documentation."""

from __future__ import annotations

import re
from bisect import bisect_left
from typing import TYPE_CHECKING

from stillroom.syntax.redact import hide_credentials, hide_defaults, shape_strings

if TYPE_CHECKING:
    from tree_sitter import Node

    from stillroom.syntax.captures import Groups, Match
    from stillroom.syntax.language import Captures
    from stillroom.syntax.reader import Reader

Declarations = dict[int, tuple["Node", "Node", "Captures"]]
"""For each symbol that has a header: its whole node, its name and its captures."""

MAX_SIGNATURE = 240
MAX_DECORATOR = 160
MAX_DOC = 800
_WORD = re.compile(r"(?<![@.\w])[a-z]+(?:\((?:crate|super|set)\))?")
_COMMENT_MARKS = re.compile(r"^[ \t]*(?:/\*+|//[/!]?|#+|\*(?!/))|\*+/$|\A[ru]?[\"']+|[\"']{3}\Z", re.MULTILINE)


def describe(reader: Reader, declarations: Declarations, groups: Groups) -> None:
    symbols, source = reader.facts.symbols, reader.source
    by_position = sorted((name.start_byte, index) for index, (_, name, _) in declarations.items())
    header_starts, first_lines = _attach_attributes(reader, declarations, by_position, groups["attribute"])
    comments = {}
    for _, comment, _, _ in groups["comment"]:
        # Some grammars count the line break as part of a line comment.
        comments[comment.end_point[0] - (comment.end_point[1] == 0)] = comment
    for index, (node, name, captures) in declarations.items():
        symbol = symbols[index]
        start = max(node.start_byte, header_starts.get(index, 0))
        if name.start_byte > start:
            words = _WORD.findall(source[start : name.start_byte].decode())
            symbol.modifiers += tuple([word for word in words if word in reader.language.modifiers])
        if "tag" in captures:
            symbol.decorators += (shape_strings(reader.text(captures["tag"][0])[:MAX_DECORATOR]),)
        symbol.signature = _signature(source, start, node, captures)
        if comments:
            symbol.doc = _comment_above(reader, comments, min(node.start_point[0], first_lines.get(index, symbol.line)))
    for _, docstring, _, _ in groups["doc"]:
        if (owner := reader.facts.scopes[reader.scope_at(docstring.start_byte)].symbol) >= 0:
            symbols[owner].doc = _prose(reader.text(docstring))


def _attach_attributes(
    reader: Reader,
    declarations: Declarations,
    by_position: list[tuple[int, int]],
    attributes: list[Match],
) -> tuple[dict[int, int], dict[int, int]]:
    """`@attribute` is a decorator of the next name; `@attribute.WORD` is a modifier of the names declared inside it."""
    symbols = reader.facts.symbols
    header_starts: dict[int, int] = {}
    first_lines: dict[int, int] = {}
    for _, node, shape, _ in attributes:
        if modifier := shape.kind:
            scope = reader.scope_at(node.start_byte - 1)
            first, last = (bisect_left(by_position, (position, 0)) for position in node.byte_range)
            for _, index in by_position[first:last]:
                if symbols[index].scope == scope:
                    symbols[index].modifiers += (modifier,)
        elif (following := bisect_left(by_position, (node.end_byte, 0))) < len(by_position):
            index = by_position[following][1]
            if reader.scope_at(node.start_byte) in (symbols[index].scope, symbols[index].body) and (
                declarations[index][0].start_byte <= node.start_byte
                or not _HOLDS_CODE.search(reader.source, node.end_byte, declarations[index][0].start_byte)
            ):
                symbols[index].decorators += (shape_strings(" ".join(reader.text(node)[:MAX_DECORATOR].split())),)
                header_starts[index] = node.end_byte
                first_lines.setdefault(index, node.start_point[0])
    return header_starts, first_lines


# An attribute on a statement or an import is followed by that statement's end before any declaration.
_HOLDS_CODE = re.compile(rb"^[^/\n]*;[ \t]*$", re.MULTILINE)


def _signature(source: bytes, start: int, node: Node, captures: Captures) -> str:
    if "body" in captures:
        rest: Node | None = captures["body"][0]
    elif "value" in captures:
        rest = captures["value"][0].child_by_field_name("body") or captures["value"][0]
    else:
        rest = node.child_by_field_name("body")
    end = rest.start_byte if rest and rest.start_byte > start else node.end_byte
    text = " ".join(source[start : min(end, start + 4 * MAX_SIGNATURE)].decode(errors="ignore").split())
    text = hide_defaults(text).rstrip(" =:;{")
    return hide_credentials(text if rest else shape_strings(text))[:MAX_SIGNATURE]


def _comment_above(reader: Reader, comments: dict[int, Node], row: int) -> str:
    parts: list[str] = []
    while comment := comments.get(row - 1):
        row, column = comment.start_point
        if reader.source[comment.start_byte - column : comment.start_byte].strip():
            break  # It trails the code on its own line.
        parts.append(reader.text(comment))
    return _prose("\n".join(reversed(parts))) if parts else ""


def _prose(comment: str) -> str:
    text = " ".join(_COMMENT_MARKS.sub("", comment).split())
    if len(text) > MAX_DOC:
        # Notices such as "deprecated" or "not public API" tend to come last.
        text = f"{text[: MAX_DOC // 2]} … {text[-MAX_DOC // 2 :]}"
    return hide_credentials(text)
