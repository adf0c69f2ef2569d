"""One query pass over a file's tree, and from its captures to facts."""

from __future__ import annotations

import time
from functools import cache, cached_property
from operator import attrgetter, itemgetter
from pathlib import Path

import tree_sitter

from stillroom.syntax.bindings import Binder
from stillroom.syntax.captures import Groups, grouped
from stillroom.syntax.definitions import Definer
from stillroom.syntax.facts import ROOT, Construct, Facts
from stillroom.syntax.headers import Declarations, describe
from stillroom.syntax.language import Captures, Language
from stillroom.syntax.reader import Reader

MAX_NESTING = 2_000
"""Deeper than this, a tree is data and no longer code; a query's time grows with the square of the depth."""
MAX_SECONDS = 60
"""For the query, whose time can also grow with the cube of a list's length: thousands of names in one declaration."""


class Parser:
    def __init__(self, language: Language) -> None:
        self._language = language
        self._grammar = tree_sitter.Language(language.grammar())
        self._parser = tree_sitter.Parser(self._grammar)

    @cached_property
    def _query(self) -> tree_sitter.Query:
        folder = Path(__file__).with_name("languages")
        patterns = "".join((folder / name).read_text("utf-8") for name in self._language.query.split())
        return tree_sitter.Query(self._grammar, patterns + self._language.extra_patterns)

    def extract(self, text: str) -> Facts:
        source, language = text.encode(), self._language
        if language.dialect:
            return parser_for(language.dialect(source)).extract(text)
        for prepared in language.prepare(source):
            root = self._parser.parse(prepared).root_node
            if not root.has_error:
                break
        reader = Reader(language, source)
        reader.facts.has_errors = root.has_error
        _read_matches(reader, grouped(reader, self._matches(root)))
        for finish in language.finishers:
            finish(reader.facts)
        return reader.facts

    def _matches(self, root: tree_sitter.Node) -> list[tuple[int, Captures]]:
        def is_late(_position: int = 0) -> bool:
            # The first clock is quick to read, and the second stands still while the process is stopped.
            return time.monotonic() > deadline and time.thread_time() > working_deadline

        deadline, working_deadline = time.monotonic() + MAX_SECONDS, time.thread_time() + MAX_SECONDS
        cursor = tree_sitter.QueryCursor(self._query)
        cursor.set_max_start_depth(MAX_NESTING)
        matches = cursor.matches(root, progress_callback=is_late)
        if is_late():
            raise TimeoutError
        return matches


@cache
def parser_for(language: Language) -> Parser:
    return Parser(language)


def _read_matches(reader: Reader, groups: Groups) -> None:
    declarations: Declarations = {}
    definer, binder = Definer(reader, groups, declarations), Binder(reader, groups["binding"], declarations)
    definer.open_scopes()
    if reader.language.bare_calls:
        binder.note_locals()
    # Inner calls first: a long chain then needs no deep recursion.
    for node in sorted(map(itemgetter(1), groups["call"]), key=attrgetter("end_byte")):
        if node.id not in reader.read_calls:
            reader.expr(node)
    definer.add_expressions()
    binder.bind_all()
    describe(reader, declarations, groups)
    for _, node, shape, captures in groups["import"]:
        for imported in reader.language.read_import(reader, captures):
            reader.add_import(node, imported, shape.modifiers)
    for _, node, shape, captures in groups["construct"]:
        subject = reader.expr(captures["subject"][0]) if "subject" in captures else None
        line, scope = node.start_point[0] + 1, reader.scope_at(node.start_byte)
        reader.facts.constructs.append(Construct(shape.kind, line, scope, subject))
    _place_in_namespaces(reader, [captures for _, _, _, captures in groups["namespace"]])


def _place_in_namespaces(reader: Reader, declarations: list[Captures]) -> None:
    """Where a file fills several, it lists them all, and each top-level symbol is labelled with its own."""
    names = [reader.captured_text(captures, "namespace").strip("\"'") for captures in declarations]
    # One with no body holds until the next.
    ranges = [c["body"][0].byte_range if "body" in c else (c["namespace"][0].start_byte, 0) for c in declarations]

    def namespace_at(position: int) -> str:
        found = ""
        for name, (start, end) in zip(names, ranges, strict=True):
            if not end and (start < position or not found):
                found = name
            elif start < position < end:
                found = f"{found}.{name}" if found else name
        return found

    is_simple = len(declarations) < 2 and not any("body" in captures for captures in declarations)
    symbols = [] if is_simple else [symbol for symbol in reader.facts.symbols if not symbol.scope]
    places = [namespace_at(symbol.at) for symbol in symbols]
    reader.facts.namespace = ",".join(dict.fromkeys(places)) if places else namespace_at(0)
    for symbol, place in zip(symbols, places, strict=True) if len(set(places)) > 1 else ():
        symbol.label = ROOT + place.replace("\\", ".")
