"""Gathers the nodes of all four planes for one working tree."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import polars as pl

from stillroom.memory.model import USER
from stillroom.memory.records import active_memories
from stillroom.resonance import files
from stillroom.resonance.build import Catalogue, in_matrix_order
from stillroom.resonance.importing import named_skill_folders, stored_items
from stillroom.resonance.links import Link
from stillroom.resonance.model import Item
from stillroom.resonance.skills import read_skills, skill_files
from stillroom.source.text import content_hash
from stillroom.source.workspace import Workspace
from stillroom.store.database import open_database
from stillroom.store.snapshots import fingerprint
from stillroom.store.usage import node

_FULL_STRENGTH_FILES = 5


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
            self.content_hashes[self._add(item)] = digest = content_hash(body)
            self.bodies[digest] = body
        for memory in active_memories(database, [repository, USER]):
            plane = "soul" if memory.type == "preference" else "memory"
            self._add(Item(memory.id, memory.text, plane), memory.files)

    def _add(self, item: Item, about: Iterable[str] = ()) -> str:
        key, paths = item.key, sorted(self.paths.intersection(about))
        self.items[key] = item
        # What applies to every file says little about any.
        self.links += [(key, node("file", path), min(1, _FULL_STRENGTH_FILES / len(paths))) for path in paths]
        return key

    def fingerprint(self) -> str:
        return fingerprint(self.items, self.links, self.content_hashes, self.graph and self.graph.id)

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
            return Catalogue(items, {}, content, self.links)
        return Catalogue(items, files.symbols(self.graph), content, self.links + files.graph_links(self.graph))
