"""Notes, search and imported conversations."""

from __future__ import annotations

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from stillroom.project.base import ProjectBase

if TYPE_CHECKING:
    from stillroom.memory.forgetting import Forgotten
    from stillroom.memory.model import MemoryType
    from stillroom.memory.notes import Noted
    from stillroom.memory.search import Hit
    from stillroom.memory.transcripts.importing import Imported
    from stillroom.resonance.strata.errors import Advice
    from stillroom.resonance.strata.overview import Strata


class Memories(ProjectBase):
    def search(self, text: str, limit: int = 10, *, everything: bool = False) -> list[Hit]:
        """Memories, recipes and messages: this repository's and the user's. `everything` adds inactive memories."""
        from stillroom.memory.embeddings import configured_embedder
        from stillroom.memory.namespaces import namespaces_of
        from stillroom.memory.search import recipe_texts, search_everything
        from stillroom.store.database import open_database

        database, recipes = open_database(self.workspace.home), recipe_texts(self.workspace)
        return search_everything(
            database, namespaces_of(self.workspace), recipes, text, limit, everything, configured_embedder()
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
        from stillroom.memory.namespaces import namespaces_of
        from stillroom.memory.notes import take_note
        from stillroom.resonance.strata.intake import republish
        from stillroom.store.database import open_database

        namespace = namespaces_of(self.workspace)[-1 if user else 0]
        with open_database(self.workspace.home).writing() as connection:
            noted = take_note(connection, namespace, text, phase, memory_type, importance, solves)
        republish(self.workspace.home, [namespace])
        return noted

    def forget(self, *ids: str, with_messages: bool = False) -> Forgotten:
        """Delete memories or messages for good, from every index too."""
        from stillroom.memory.namespaces import namespaces_of
        from stillroom.resonance.strata.intake import forget_everywhere

        return forget_everywhere(self.workspace.home, namespaces_of(self.workspace), ids, with_messages)

    def import_transcripts(
        self, agent: str, path: str | PathLike[str] | None = None, progress: Callable[[int, int], object] | None = None
    ) -> Imported:
        """Import what is new in the transcripts of `claude`, `codex` or `hermes`, each into its own repository."""
        from stillroom.resonance.strata.intake import import_transcripts

        return import_transcripts(self.workspace.home, agent, Path(path) if path else None, self.workspace, progress)

    def precheck(self, call: str) -> list[Advice]:
        """Past failures of commands or tools like this one, with what fixed them."""
        from stillroom.resonance.strata.errors import precheck

        return precheck(self.workspace, call)

    def strata(self, months: int = 1) -> Strata:
        """Clusters, their month-on-month drift, errors, notes and the weights of the soul plane."""
        from stillroom.resonance.strata.overview import read_strata

        return read_strata(self.workspace, months)
