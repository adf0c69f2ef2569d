"""One symbol's definition, with its place in the graph."""

from collections.abc import Iterator

import msgspec
import polars as pl

from stillroom.graph.questions.calls import callees, callers, capped, cut_note, heading
from stillroom.graph.questions.finding import find
from stillroom.graph.questions.lookup import CONFORMS, EXTENDS, INHERITS, LINK_KINDS, OVERRIDES, Lookup, Place
from stillroom.source.secrets import mask
from stillroom.source.text import read_text
from stillroom.source.workspace import Workspace
from stillroom.store.snapshots import Snapshot

MAX_RELATED = 30
MAX_LINE_LENGTH = 500
_DOC_OPENING = 40
_INVERSES = {OVERRIDES: "overridden by", INHERITS: "inherited by", CONFORMS: "implemented by", EXTENDS: "extended by"}


class Definition(msgspec.Struct):
    symbol: Place
    end_line: int
    signature: str
    doc: str
    decorators: list[str]
    callers: int
    callees: int
    related: dict[str, list[Place]]
    related_cut: dict[str, int]
    source: list[str]
    """From the line of its name on, with secrets masked."""
    cut: int

    def lines(self) -> Iterator[str]:
        yield f"{heading(self.symbol)}; callers: {self.callers:,}, callees: {self.callees:,}"
        is_docstring = self.doc[:_DOC_OPENING] in " ".join(" ".join(self.source).split())
        yield from filter(None, ["" if is_docstring else self.doc, *self.decorators])
        for relation, places in self.related.items():
            more = [f"and {self.related_cut[relation]:,} more"] if relation in self.related_cut else []
            if relation == "members":
                names = dict.fromkeys(place.name.rpartition(".")[2] for place in places)
                yield " ".join(["members:", ", ".join(names), *more])
            else:
                yield f"{relation}:"
                yield from (f"  {entry}" for entry in (*map(heading, places), *more))
        yield ""
        yield from (f"{number:>5}  {text}".rstrip() for number, text in enumerate(self.source, self.symbol.line))
        yield from cut_note(self.cut)


def show(workspace: Workspace, snapshot: Snapshot, lookup: Lookup, symbol: str, limit: int | None = None) -> Definition:
    entities = find(lookup, symbol)
    # Of several declarations of one name, the longest is the one with the body.
    entity = max(entities, key=lambda found: lookup.end_lines[found] - lookup.lines[found])
    place, end_line = lookup.place(entity), lookup.end_lines[entity]
    row = snapshot.lazy_table("entities").filter(pl.col("id") == place.id).select("signature", "doc", "decorators")
    signature, doc, decorators = row.collect().row(0)

    related = {
        "overloads": [other for other in entities if other != entity],
        "members": lookup.children.get(entity, []),
    }
    upward = lookup.links_from({entity}, *_INVERSES)
    for kind, inverse in _INVERSES.items():
        related[LINK_KINDS[kind]] = [lookup.targets[link] for link in upward if lookup.link_kinds[link] == kind]
        related[inverse] = [lookup.sources[link] for link in lookup.links_to(entity, kind)]
    shown = {name: list(map(lookup.place, found[:MAX_RELATED])) for name, found in related.items() if found}
    left_out = {name: len(found) - MAX_RELATED for name, found in related.items() if len(found) > MAX_RELATED}

    text = read_text(workspace.root / place.file) if workspace.contains(place.file) else ""
    body = [
        line if len(line) <= MAX_LINE_LENGTH else f"{line[:MAX_LINE_LENGTH]}…"
        for line in _masked_lines(text, place.line, end_line)
    ]
    counts = (len(question(lookup, place.id).calls) for question in (callers, callees))
    return Definition(
        place,
        end_line,
        signature,
        mask(doc),
        decorators.splitlines(),
        next(counts),
        next(counts),
        shown,
        left_out,
        *capped(body, limit),
    )


def _masked_lines(text: str, first: int, last: int) -> list[str]:
    """The whole file is masked, since a secret can begin above the lines that are shown."""
    lines, masked = (whole.removesuffix("\n").split("\n") for whole in (text, mask(text)))
    if len(masked) != len(lines):  # A key of many lines has become one.
        first, last = (mask("\n".join(lines[:number])).count("\n") + 1 for number in (first, last))
    return masked[first - 1 : last]
