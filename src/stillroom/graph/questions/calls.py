"""Who calls a symbol, and what it calls."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import msgspec

from stillroom.errors import UsageError
from stillroom.graph.questions.finding import find
from stillroom.graph.questions.lookup import CALLS, IMPORTS, INHERITS, LINK_KINDS, REFERENCES, Lookup, Place

T = TypeVar("T")


class Call(msgspec.Struct):
    file: str
    line: int
    caller: Place
    target: Place
    """For a caller, this may be a method that the symbol overrides."""
    kind: str
    """`calls`; `references` where it is named without being called; or, of a file, `imports`."""
    confidence: float


class Calls(msgspec.Struct):
    question: str
    symbol: Place
    calls: list[Call]
    cut: int
    """How many more there are."""
    unresolved: int = 0
    """How many calls by this name have no known target, and so could be callers too."""

    def lines(self) -> Iterator[str]:
        yield f"{self.question} of {heading(self.symbol)}: {len(self.calls) + self.cut or 'none'}"
        for call in self.calls:
            if self.question == "callees":
                yield f"  {call.file}:{call.line}  {call.target.name}  ({call.target.location})"
            else:
                how = {"references": " (names it)", "imports": " (imports it)"}.get(call.kind, "")
                through = f" (through {call.target.name})" if call.target.name != self.symbol.name else ""
                yield f"  {call.file}:{call.line}  {call.caller.name}{through}{how}"
        yield from cut_note(self.cut)
        if self.unresolved:
            yield f"calls by this name with no known target, which may be callers too: {self.unresolved:,}"


def callers(lookup: Lookup, symbol: str, limit: int | None = None) -> Calls:
    """Calls come before references, and the product's own code before its tests."""
    entities = find(lookup, symbol)
    subject = lookup.place(entities[0])
    if subject.kind == "module":
        entities = lookup.with_members(entities)
    links = sorted({link for entity in entities for link in calls_reaching(lookup, entity)})
    links += [link for entity in entities for link in lookup.links_to(entity, REFERENCES)]
    calls = [_call(lookup, link) for link in links]
    calls = [call for call in calls if subject.kind != "module" or call.file != subject.file]
    # A component is used in templates, which are not read, so its import is the only sign.
    imports = (_call(lookup, link) for link in lookup.links_to(entities[0], IMPORTS))
    calling = {call.file for call in calls}
    calls += {call.file: call for call in imports if call.file not in calling}.values()
    calls.sort(key=lambda call: (call.kind, call.file in lookup.test_files, call.file, call.line, call.target.id))
    unresolved = lookup.unresolved_calls(subject.name.rpartition(".")[2]) if subject.kind != "module" else 0
    return Calls("callers", subject, *capped(calls, limit), unresolved)


def callees(lookup: Lookup, symbol: str, limit: int | None = None) -> Calls:
    """The calls in its body, and in whatever is defined there, that have a target in the repository."""
    entities = find(lookup, symbol)
    calls = [_call(lookup, link) for link in lookup.links_from(set(lookup.with_members(entities)), CALLS)]
    calls.sort(key=lambda call: (call.file, call.line, call.target.id))
    return Calls("callees", lookup.place(entities[0]), *capped(calls, limit))


def calls_reaching(lookup: Lookup, entity: int) -> Iterator[int]:
    """The calls that can run an entity, also by naming a method that it overrides, its type or its constructor."""
    yield from lookup.links_to(entity, CALLS)
    kind, parent = lookup.kinds[entity], lookup.parents[entity]
    if kind == "method":
        for above in lookup.overridden(entity):
            yield from (link for link in lookup.links_to(above, CALLS) if not _calls_super(lookup, link))
    elif kind == "constructor" and parent is not None:
        types = [parent]
        for built in types:
            yield from lookup.links_to(built, CALLS)
            heirs = (lookup.sources[link] for link in lookup.links_to(built, INHERITS))
            types += [heir for heir in heirs if heir not in types and not _constructors(lookup, heir)]
    elif kind in ("class", "struct", "enum"):
        yield from (link for inner in _constructors(lookup, entity) for link in lookup.links_to(inner, CALLS))


def _constructors(lookup: Lookup, owner: int) -> list[int]:
    return [inner for inner in lookup.children.get(owner, ()) if lookup.kinds[inner] == "constructor"]


def _calls_super(lookup: Lookup, link: int) -> bool:
    """An overrider that calls what it overrides runs just that; through an interface, it is delegating."""
    target, owner = lookup.targets[link], lookup.parents[lookup.targets[link]]
    return owner is not None and lookup.kinds[owner] != "protocol" and target in lookup.overridden(lookup.sources[link])


def _call(lookup: Lookup, link: int) -> Call:
    caller, target = lookup.place(lookup.sources[link]), lookup.place(lookup.targets[link])
    kind = LINK_KINDS[lookup.link_kinds[link]]
    return Call(caller.file, lookup.link_lines[link], caller, target, kind, lookup.confidences[link])


def capped(items: Sequence[T], limit: int | None) -> tuple[list[T], int]:
    if limit is not None and limit < 1:
        raise UsageError(f"a limit of {limit} leaves nothing to show; give 1 or more")
    kept = list(items[:limit])
    return kept, len(items) - len(kept)


def heading(place: Place) -> str:
    return f"{place.name} ({place.kind}, {place.location})"


def cut_note(cut: int) -> Iterator[str]:
    if cut:
        yield f"  and {cut:,} more; raise --limit to see them"
