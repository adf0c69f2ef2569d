"""What a task needs."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from stillroom.errors import UsageError
from stillroom.project.base import ProjectBase
from stillroom.source.paths import resolved

if TYPE_CHECKING:
    from stillroom.resonance.engine import Resonance
    from stillroom.resonance.model import Imported, Ranking, Rebuilt, Recalled
    from stillroom.resonance.published import Published


class Recall(ProjectBase):
    def recall(
        self,
        task: str,
        k: int | None = None,
        planes: Collection[str] = (),
        *,
        open_files: Collection[str | PathLike[str]] = (),
        budget: int | None = None,
        build: bool = True,
    ) -> list[Recalled]:
        """The files, skills, memories and rules that a task will need, each with its reason; none if it is unrelated.

        `open_files` steer the result and are left out of it. A missing matrix is built first, unless `build` is off.
        """
        from stillroom.resonance import spool
        from stillroom.store.usage import node

        if not task.strip():
            return []
        # The spool is read first: a rebuild empties it only after it has published.
        latest = spool.tail(self.workspace)
        engine = self._engine() if build else self._published.engine()
        if engine is None:
            return []
        root = self.workspace.root
        opened = [resolved(root / path) for path in open_files]
        in_use = {node("file", path.relative_to(root).as_posix()) for path in opened if path.is_relative_to(root)}
        return engine.recall(task, k, planes, in_use=in_use, budget=budget, latest=latest)

    def recall_batch(self, queries: str | PathLike[str], k: int = 5, planes: Collection[str] = ()) -> list[Ranking]:
        """The `k` likeliest ids for each `{"id", "task"}` line of a file, with no threshold, quota or budget."""
        from stillroom.resonance.model import Query, Ranking
        from stillroom.source.jsonl import read_jsonl

        asked, engine = [query for _, query in read_jsonl(Path(queries), Query)], self._engine()
        return [Ranking(query.id, engine.rank(query.task, k, planes)) for query in asked]

    def import_usage(self, history: str | PathLike[str], items: str | PathLike[str] | None = None) -> Imported:
        """Store a usage log and the descriptions of its items, all or nothing, and rebuild the matrix."""
        from stillroom.resonance.importing import import_usage

        imported = import_usage(self.workspace, Path(history), Path(items) if items else None)
        self.rebuild_matrix()
        return imported

    def import_skills(self, folder: str | PathLike[str], *, remove: bool = False) -> int:
        """Recall the skills in a folder from now on, or with `remove` no longer. Returns how many it holds."""
        from stillroom.resonance.importing import name_skill_folder

        found = name_skill_folder(self.workspace, Path(folder), not remove)
        self.rebuild_matrix()
        return found

    def rebuild_matrix(self, *, full: bool = False, purge: bool = False) -> Rebuilt:
        """Take in new commits, usage, files, skills, memories and rules."""
        from stillroom.resonance.rebuild import rebuild_matrix

        return rebuild_matrix(self.workspace, full=full, purge=purge)

    @cached_property
    def _published(self) -> Published:
        from stillroom.resonance.published import Published

        return Published(self.workspace)

    def _engine(self) -> Resonance:
        engine = self._published.engine()
        if not engine or not engine.matrix.registry.keys:
            self.rebuild_matrix()
            engine = self._published.engine()
        if not engine or not engine.matrix.registry.keys:
            mend = "run `stillroom bootstrap` or `stillroom import usage` there"
            raise UsageError(f"{self.workspace.root} has nothing to recall yet; {mend}")
        return engine
