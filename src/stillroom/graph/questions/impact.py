"""What a change to a symbol can affect, and which tests would notice."""

from collections.abc import Iterator

import msgspec

from stillroom.errors import UsageError
from stillroom.graph.questions.calls import calls_reaching, capped, cut_note, heading
from stillroom.graph.questions.finding import find
from stillroom.graph.questions.lookup import (
    CONFORMS,
    EXTENDS,
    IMPORTS,
    INHERITS,
    LINK_KINDS,
    OVERRIDES,
    REFERENCES,
    Lookup,
    Place,
)

_FUNCTIONS = ("function", "method", "constructor")


class Reached(msgspec.Struct):
    entity: Place
    depth: int
    relation: str
    through: str
    """The name of the entity, one step nearer to the symbol, that it has this relation to."""


class Impact(msgspec.Struct):
    symbol: Place
    depth: int
    affected: list[Reached]
    cut: int
    deeper: int
    """How many more lie beyond `depth`."""
    tests: list[Reached]
    """At any depth, nearest first. A file stands for tests that have no name, and for those reached by their set-up."""
    tests_cut: int

    def lines(self) -> Iterator[str]:
        yield f"impact of {heading(self.symbol)}"
        yield f"affected, to depth {self.depth}: {len(self.affected) + self.cut or 'nothing'}"
        for found in self.affected:
            yield f"  {found.depth}  {found.entity.location}  {found.entity.name} {found.relation} {found.through}"
        yield from cut_note(self.cut)
        if self.deeper:
            yield f"  and {self.deeper:,} further away; raise --depth to see them"
        yield f"tests that reach it: {len(self.tests) + self.tests_cut or 'none found'}"
        for found in self.tests:
            yield f"  {found.depth}  {found.entity.id}"
        yield from cut_note(self.tests_cut)


def impact(lookup: Lookup, symbol: str, depth: int, limit: int | None = None) -> Impact:
    if depth < 1:
        raise UsageError(f"a depth of {depth} reaches nothing; give 1 or more")
    entities = find(lookup, symbol)
    changed = lookup.with_members(entities)
    reached = sorted(_reach(lookup, changed).items(), key=lambda item: (item[1].depth, item[0]))
    tests = [found for entity, found in reached if entity in lookup.tests]
    files = {found.entity.file for found in tests}
    product = []
    for entity, found in reached:
        file = found.entity.file
        if file not in lookup.test_files and entity not in lookup.tests:
            product.append(found)
        elif file not in files:
            files.add(file)
            tests.append(msgspec.structs.replace(found, entity=Place(file, file, "module", file, 1)))
    tests.sort(key=lambda found: found.depth)
    near = [found for found in product if found.depth <= depth]
    subject = lookup.place(entities[0])
    return Impact(subject, depth, *capped(near, limit), len(product) - len(near), *capped(tests, limit))


def _reach(lookup: Lookup, changed: list[int]) -> dict[int, Reached]:
    reached: dict[int, Reached] = {}
    seen, queue = set(changed), [(entity, 0, True) for entity in changed]
    for entity, depth, takes_its_shape in queue:
        for user, kind, used in _users(lookup, entity, takes_its_shape):
            if user not in seen:
                seen.add(user)
                relation = "defines" if kind is None else LINK_KINDS[kind]
                reached[user] = Reached(lookup.place(user), depth + 1, relation, lookup.place(used).name)
                queue.append((user, depth + 1, kind in (OVERRIDES, INHERITS, CONFORMS, EXTENDS)))
    return reached


def _users(lookup: Lookup, entity: int, takes_its_shape: bool) -> Iterator[tuple[int, int | None, int]]:
    """A change of shape reaches subtypes, overriders and importers; a change of behaviour reaches only users."""
    kinds = (REFERENCES, OVERRIDES, INHERITS, CONFORMS, EXTENDS, IMPORTS) if takes_its_shape else (REFERENCES,)
    for link in (*calls_reaching(lookup, entity), *lookup.links_to(entity, *kinds)):
        yield lookup.sources[link], lookup.link_kinds[link], lookup.targets[link]
    parent = lookup.parents[entity]
    if parent is not None and lookup.kinds[parent] in _FUNCTIONS:  # Whoever defines a closure hands it on.
        yield parent, None, entity
