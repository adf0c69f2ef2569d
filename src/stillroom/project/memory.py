"""Notes, search and imported conversations."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from stillroom.project.base import ProjectBase
from stillroom.source.workspace import Workspace
from stillroom.store.registry import Registry

if TYPE_CHECKING:
    from stillroom.memory.editing import Forgotten
    from stillroom.memory.model import MemoryType
    from stillroom.memory.notes import Noted
    from stillroom.memory.search import Hit
    from stillroom.memory.transcripts.importing import Imported
    from stillroom.resonance.strata.errors import Advice
    from stillroom.resonance.strata.overview import Strata

Progress = Callable[[int, int], object]


class Memories(ProjectBase):
    def search(self, text: str, limit: int = 10, *, everything: bool = False) -> list[Hit]:
        """Memories, recipes and messages: this repository's and the user's. `everything` adds inactive memories."""
        from stillroom.memory.embeddings import configured_embedder
        from stillroom.memory.search import recipe_texts, search_everything
        from stillroom.store.database import open_database

        database, recipes = open_database(self.workspace.home), recipe_texts(self.workspace)
        return search_everything(
            database, _namespaces(self.workspace), recipes, text, limit, everything, configured_embedder()
        )

    def note(
        self,
        text: str,
        phase: str | None = None,
        *,
        memory_type: MemoryType | None = None,
        importance: int | None = None,
        solves: str | None = None,
        user: bool = False,
    ) -> Noted:
        """Remember a person's words, for this repository or, with `user`, for all."""
        from stillroom.memory.notes import take_note
        from stillroom.store.database import open_database

        namespace = _namespaces(self.workspace)[-1 if user else 0]
        with open_database(self.workspace.home).writing() as connection:
            noted = take_note(connection, namespace, text, phase, memory_type, importance, solves)
        _publish(self.workspace.home, [namespace], [self.workspace])
        return noted

    def forget(self, *ids: str, with_messages: bool = False) -> Forgotten:
        """Delete memories or messages for good, from every index too."""
        from stillroom.memory.editing import forget
        from stillroom.store.database import open_database

        forgotten = forget(open_database(self.workspace.home), _namespaces(self.workspace), ids, with_messages)
        _publish(self.workspace.home, forgotten.namespaces, [], purge=True)
        return forgotten

    def import_transcripts(
        self, agent: str, path: str | PathLike[str] | None = None, progress: Progress | None = None
    ) -> Imported:
        """Import what is new in the transcripts of `claude`, `codex` or `hermes`, each into its own repository."""
        return import_transcripts(self.workspace.home, agent, Path(path) if path else None, self.workspace, progress)

    def precheck(self, call: str) -> list[Advice]:
        """Past failures of commands or tools like this one, with what fixed them."""
        from stillroom.resonance.strata.errors import precheck

        return precheck(self.workspace, call)

    def strata(self, months: int = 1) -> Strata:
        """Clusters, their month-on-month drift, errors, notes and the weights of the soul plane."""
        from stillroom.resonance.strata.overview import read_strata

        return read_strata(self.workspace, months)


def import_transcripts(
    home: Path, agent: str, path: Path | None = None, here: Workspace | None = None, progress: Progress | None = None
) -> Imported:
    """Store what is new, extract its memories, and rebuild the matrices that it bears on."""
    from stillroom.memory.pipeline import Pipeline
    from stillroom.memory.transcripts.importing import read_transcripts
    from stillroom.store.database import open_database

    imported, workspaces = read_transcripts(home, agent, path, here, progress)
    for namespace, counts in imported.added.items():
        actions = Pipeline(open_database(home)).drain(namespace)
        counts["memories"] = actions["add"] + actions["replace"]
    _publish(home, imported.added, workspaces)
    return imported


def _namespaces(workspace: Workspace) -> list[str]:
    from stillroom.memory.model import USER

    return list(dict.fromkeys((workspace.identity.repository, USER)))


def _publish(home: Path, changed: Iterable[str], workspaces: list[Workspace], purge: bool = False) -> None:
    """Rebuild the matrices of these working trees, and of every other that has one and draws on a changed namespace."""
    from stillroom.memory.links import link_memories
    from stillroom.resonance.rebuild import rebuild_matrix
    from stillroom.resonance.strata.errors import publish_advice

    known = [Workspace(root, home, identity) for identity, root in Registry(home).roots().items() if root.is_dir()]
    drawing = [each for each in known if set(changed) & set(_namespaces(each)) and each.snapshots.draft("matrix")]
    for workspace in dict.fromkeys([*workspaces, *drawing]):
        link_memories(workspace)
        publish_advice(workspace)
        rebuild_matrix(workspace, purge=purge)
