"""The graph as plain arrays. Loading them takes a tenth of the time that importing a data frame library does."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

import msgspec

from stillroom.store.snapshots import Snapshot

RECORD = "lookup"
LINK_KINDS = ("calls", "references", "imports", "overrides", "inherits", "conforms", "extends")
CALLS, REFERENCES, IMPORTS, OVERRIDES, INHERITS, CONFORMS, EXTENDS = range(len(LINK_KINDS))


class Place(msgspec.Struct, frozen=True):
    id: str
    name: str
    """Qualified; for a file, its path."""
    kind: str
    file: str
    line: int

    @property
    def location(self) -> str:
        return f"{self.file}:{self.line}"


class Lookup(msgspec.Struct, dict=True):
    """An entity is its position in the first five lists, and a link is its position in the next five."""

    ids: list[str]
    kinds: list[str]
    lines: list[int]
    end_lines: list[int]
    parents: list[int | None]
    sources: list[int]
    targets: list[int]
    """Sorted."""
    link_kinds: list[int]
    link_lines: list[int]
    confidences: list[float]
    tests: frozenset[int]
    test_files: frozenset[str]
    prototypes: frozenset[int]
    reopened: frozenset[int]
    """The parts of types that may be declared in several places."""
    unresolved: list[str]
    """The name in each call that has no known target."""

    def place(self, entity: int) -> Place:
        entity_id, kind = self.ids[entity], self.kinds[entity]
        file, _, name = entity_id.partition("::")
        return Place(entity_id, unnumbered(name) or file, kind, file, self.lines[entity])

    def index_names(self) -> None:
        """For a reader with many questions: it costs about ten of them, and makes each later one instant."""
        by_name: dict[str, list[int]] = {}
        for entity, name in enumerate(self.ids):
            by_name.setdefault(unnumbered(name.partition("::")[2]).rpartition(".")[2], []).append(entity)
        vars(self).update(by_name=by_name, unresolved_by_name=Counter(self.unresolved))

    def perhaps_named(self, last: str) -> list[int]:
        if by_name := vars(self).get("by_name"):
            return list(by_name.get(last, ()))
        return [entity for entity, name in enumerate(self.ids) if last in name]

    def unresolved_calls(self, name: str) -> int:
        counted = vars(self).get("unresolved_by_name")
        return int(counted[name]) if counted else self.unresolved.count(name)

    def links_to(self, entity: int, *kinds: int) -> Iterator[int]:
        links = range(bisect_left(self.targets, entity), bisect_right(self.targets, entity))
        return (link for link in links if self.link_kinds[link] in kinds)

    def links_from(self, entities: set[int], *kinds: int) -> list[int]:
        return [
            link for link, source in enumerate(self.sources) if source in entities and self.link_kinds[link] in kinds
        ]

    def with_members(self, entities: list[int]) -> list[int]:
        found = list(entities)
        for entity in found:
            found += self.children.get(entity, ())
        return found

    def overridden(self, entity: int) -> list[int]:
        """The methods through which a call may arrive at this one, nearest first."""
        found = [entity]
        for method in found:
            found += [above for above in self._overrides.get(method, ()) if above not in found]
        return found[1:]

    @cached_property
    def children(self) -> dict[int | None, list[int]]:
        children: dict[int | None, list[int]] = {}
        for entity, parent in enumerate(self.parents):
            children.setdefault(parent, []).append(entity)
        return children

    @cached_property
    def _overrides(self) -> dict[int, list[int]]:
        overrides: dict[int, list[int]] = {}
        for link in [link for link, kind in enumerate(self.link_kinds) if kind == OVERRIDES]:
            overrides.setdefault(self.sources[link], []).append(self.targets[link])
        return overrides


def load_lookup(snapshot: Snapshot) -> Lookup:
    try:
        return snapshot.record(RECORD, Lookup)
    except (FileNotFoundError, msgspec.DecodeError):
        from stillroom.graph.questions.indexing import write_lookup

        write_lookup(snapshot)
        return snapshot.record(RECORD, Lookup)


def unnumbered(name: str) -> str:
    """Without the `#2` that tells overloads apart."""
    plain, mark, number = name.rpartition("#")
    return plain if mark and number.isdigit() else name
