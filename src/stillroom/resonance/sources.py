"""Gathers the nodes of all four planes for one working tree."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

import polars as pl

from stillroom.guard.scope import Scope
from stillroom.knowledge.recipe import SERVED, Recipe
from stillroom.knowledge.stored import list_recipes
from stillroom.memory.model import USER
from stillroom.memory.records import active_memories
from stillroom.memory.words import words
from stillroom.resonance import files
from stillroom.resonance.build import Catalogue, in_matrix_order
from stillroom.resonance.importing import named_skill_folders, stored_items
from stillroom.resonance.links import Link
from stillroom.resonance.model import Item
from stillroom.resonance.skills import read_skills, skill_files
from stillroom.resonance.strata.soul import soul_weights
from stillroom.source.text import content_hash
from stillroom.source.workspace import Workspace
from stillroom.store.database import open_database
from stillroom.store.snapshots import fingerprint
from stillroom.store.usage import Plane, node

_WIDEST_SCOPE = 2000


@dataclass
class Sources:
    """Cheap to gather, and enough to tell whether anything changed."""

    workspace: Workspace
    items: dict[str, Item] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    content_hashes: dict[str, str] = field(default_factory=dict)
    """Of each node that has a body of text."""
    bodies: dict[str, str] = field(default_factory=dict)
    """By content hash, for those that are not files."""
    paths: set[str] = field(default_factory=set)
    skipped: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        workspace, repository = self.workspace, self.workspace.identity.repository
        database = open_database(workspace.home)
        self.graph = workspace.snapshots.current("graph")
        with database.reading() as connection:
            imported, folders = stored_items(connection, repository), named_skill_folders(connection, repository)
        for file in files.list_files(workspace):
            self.paths.add(file.path)
            key = self._add(Item(file.path, plane="file"))
            if files.is_worth_reading(file):
                self.content_hashes[key] = file.hash
        for item in imported:
            self._add(item)
        for item, body in read_skills(skill_files(workspace, self.paths, folders), self.skipped):
            self._add_body(self._add(item), body)
        self.emphasis = soul_weights(database, repository)
        for memory in active_memories(database, [repository, USER]):
            plane: Plane = "soul" if memory.type == "preference" else "memory"
            self._add(Item(memory.id, memory.text, plane), memory.files)
        self._add_recipes()

    def _add_recipes(self) -> None:
        code = self.graph.table("files", ["path", "language", "role"]).rows() if self.graph else []
        in_scope = cache(lambda scope: [file[0] for file in code if scope.covers(*file)])
        for recipe in list_recipes(self.workspace):
            if recipe.state in SERVED:
                key = self._add(Item(recipe.id, _summary(recipe), "soul"))
                self._link(key, (evidence.file for evidence in recipe.evidence))
                # A command or a version limit is about the repository, and no file calls for it more than another.
                self._link(key, in_scope(recipe.scope) if recipe.scope != Scope() else ())
                self.emphasis[key] = self.emphasis.get(key, 1) * (recipe.rank or 1)
                self._add_body(key, " ".join((recipe.when, recipe.dont, recipe.why, recipe.dimension)))

    def _add(self, item: Item, about: Iterable[str] = ()) -> str:
        self.items[item.key] = item
        self._link(item.key, about)
        return item.key

    def _add_body(self, key: str, body: str) -> None:
        self.content_hashes[key] = digest = content_hash(body)
        self.bodies[digest] = body

    def _link(self, key: str, about: Iterable[str]) -> None:
        # What applies to every file says little about any, and the guard holds it anyway.
        if len(paths := sorted(self.paths.intersection(about))) <= _WIDEST_SCOPE:
            self.links += [(key, node("file", path), 1 / len(paths)) for path in paths]

    def fingerprint(self) -> str:
        return fingerprint(self.items, self.links, self.content_hashes, self.emphasis, self.graph and self.graph.id)

    def content_terms(self, known: pl.DataFrame | None) -> pl.DataFrame:
        paths = {digest: self.items[key].id for key, digest in self.content_hashes.items() if digest not in self.bodies}
        return files.content_terms(self.workspace, paths, self.bodies, known)

    def catalogue(self, events: pl.DataFrame, content_terms: pl.DataFrame) -> Catalogue:
        """Commands and tools are known only from their use, and join the skills here."""
        used = events["used"].explode().unique().drop_nulls()
        commands = used.filter(used.str.starts_with("skill:")).to_list()
        unlisted = [Item(key.removeprefix("skill:")) for key in commands if key not in self.items]
        items = in_matrix_order([*self.items.values(), *unlisted])
        hashes = pl.DataFrame({"hash": [self.content_hashes.get(item.key) for item in items]}, {"hash": pl.String})
        content = content_terms.join(hashes.with_row_index("row"), on="hash").drop("hash")
        if self.graph is None:
            return Catalogue(items, {}, content, self.links, self.emphasis)
        return Catalogue(
            items, files.symbols(self.graph), content, self.links + files.graph_links(self.graph), self.emphasis
        )


def _summary(recipe: Recipe) -> str:
    """The title and the instruction, or only the longer where it says most of what the other does."""
    shorter, longer = sorted((recipe.title, recipe.do), key=len)
    repeats = len(set(words(shorter)) - set(words(longer))) <= len(words(shorter)) / 2
    return " ".join(f"{part.rstrip('.')}." for part in ([longer] if repeats else [recipe.title, recipe.do]))
