"""One query pass over a file's tree, and from its captures to facts."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cache
from pathlib import Path

import tree_sitter

from stillroom.syntax.facts import Construct, Facts
from stillroom.syntax.language import Captures, Language
from stillroom.syntax.reader import Reader
from stillroom.syntax.redact import shape_strings
from stillroom.syntax.symbols import SymbolBuilder, modifiers_in

MAX_CONSTRUCT_TEXT = 100
MAX_NESTING = 2_000
"""Deeper than this, a tree is data and no longer code; a query's time grows with the square of the depth."""

# The first of these that a match holds says what it is about; the rest of its captures are details.
_ANCHOR = re.compile(r"definition|binding|import|call|construct|scope|namespace|supertype|return|comment|doc|attribute")


class Parser:
    def __init__(self, language: Language) -> None:
        grammar = tree_sitter.Language(language.grammar())
        patterns = "".join(
            path.read_text("utf-8") for path in sorted(Path(__file__).parent.glob(f"*/{language.query}"), reverse=True)
        )
        self._language = language
        self._parser = tree_sitter.Parser(grammar)
        self._query = tree_sitter.Query(grammar, patterns + language.extra_patterns)
        names = (self._query.capture_name(index) for index in range(self._query.capture_count))
        self._anchors = {name: group for name in names if _ANCHOR.fullmatch(group := name.partition(".")[0])}

    def extract(self, text: str) -> Facts:
        source = text.encode()
        for prepared in self._language.prepare(source):
            root = self._parser.parse(prepared).root_node
            if not root.has_error:
                break
        cursor = tree_sitter.QueryCursor(self._query)
        cursor.set_max_start_depth(MAX_NESTING)
        groups: dict[str, list[tuple[int, str, Captures]]] = defaultdict(list)
        anchors = self._anchors
        for pattern, captures in cursor.matches(root):
            for key in captures:
                if key in anchors:
                    groups[anchors[key]].append((pattern, key, captures))
                    break
        reader = Reader(self._language, source)
        reader.facts.has_errors = root.has_error
        _read_matches(reader, groups)
        return reader.facts


@cache
def parser_for(language: Language) -> Parser:
    return Parser(language)


def _read_matches(reader: Reader, groups: dict[str, list[tuple[int, str, Captures]]]) -> None:
    facts = reader.facts
    symbols = SymbolBuilder(reader, groups)
    symbols.open_scopes()
    # Inner calls first: a long chain then needs no deep recursion.
    for node in sorted((captures[key][0] for _, key, captures in groups["call"]), key=lambda call: call.end_byte):
        if node.id not in reader.read_calls:
            reader.expr(node)
    symbols.finish()
    for _, key, captures in groups["import"]:
        for imported in reader.language.read_import(reader, captures):
            reader.add_import(captures[key][0], imported, modifiers_in(captures))
    for _, key, captures in groups["construct"]:
        node = captures[key][0]
        start = node.start_byte
        text = reader.source[start : min(node.end_byte, start + MAX_CONSTRUCT_TEXT)].decode(errors="ignore")
        subject = reader.expr(captures["subject"][0]) if "subject" in captures else None
        name, line = key.partition(".")[2], node.start_point[0] + 1
        text = shape_strings(text.partition("\n")[0])
        facts.constructs.append(Construct(name, line, reader.scope_at(start), text, subject))
    for _, key, captures in groups["namespace"][:1]:
        facts.namespace = reader.text(captures[key][0])
