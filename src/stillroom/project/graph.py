"""Questions about the code graph."""

from __future__ import annotations

from typing import TYPE_CHECKING

from stillroom.project.base import ProjectBase

if TYPE_CHECKING:
    from stillroom.graph.panorama import Panorama
    from stillroom.graph.questions.calls import Calls
    from stillroom.graph.questions.definition import Definition
    from stillroom.graph.questions.impact import Impact
    from stillroom.graph.questions.lookup import Lookup
    from stillroom.graph.sql import Rows
    from stillroom.store.snapshots import Snapshot

IMPACT_DEPTH = 3


class GraphQuestions(ProjectBase):
    """Each question first brings the graph up to date. A symbol is a name, an id, a file or `file:line`."""

    _loaded: tuple[Snapshot, Lookup] | None = None

    def callers(self, symbol: str, *, limit: int | None = None) -> Calls:
        """The places that call a symbol, directly or through a method that it overrides, or that hand it on."""
        from stillroom.graph.questions.calls import callers

        return callers(self._graph()[1], symbol, limit)

    def callees(self, symbol: str, *, limit: int | None = None) -> Calls:
        """What a symbol calls in the repository."""
        from stillroom.graph.questions.calls import callees

        return callees(self._graph()[1], symbol, limit)

    def impact(self, symbol: str, *, depth: int = IMPACT_DEPTH, limit: int | None = None) -> Impact:
        """What a change to a symbol can affect, and the tests that reach it."""
        from stillroom.graph.questions.impact import impact

        return impact(self._graph()[1], symbol, depth, limit)

    def show(self, symbol: str, *, limit: int | None = None) -> Definition:
        """A symbol's source, up to `limit` lines, with its members, supertypes and overriders."""
        from stillroom.graph.questions.definition import show

        return show(self.workspace, *self._graph(), symbol, limit)

    def panorama(self) -> Panorama:
        """The modules with their roles and layers, the hot spots, and the dimensions that no recipe covers yet."""
        from stillroom.graph.panorama import Gap, build_panorama
        from stillroom.graph.scan import current_graph
        from stillroom.graph.sources import Sources
        from stillroom.knowledge.dimensions import choose_dimensions
        from stillroom.knowledge.recipe import SERVED
        from stillroom.knowledge.stored import list_recipes

        snapshot = current_graph(self.workspace)
        panorama = build_panorama(self.workspace, snapshot)
        covered = {recipe.dimension for recipe in list_recipes(self.workspace) if recipe.state in SERVED}
        dimensions = choose_dimensions(Sources.of(self.workspace, snapshot)).dimensions
        panorama.gaps = [Gap(found.id, found.seeks) for found in dimensions if found.id not in covered]
        return panorama

    def sql(self, query: str, *, every_repository: bool = False, limit: int | None = None) -> Rows:
        """One `select` over the last scan and the last bootstrap. It scans only if there is no usable graph."""
        from stillroom.graph.scan import Origin, scan
        from stillroom.graph.sql import across_repositories, run_sql
        from stillroom.graph.version import code_version

        if every_repository:
            return across_repositories(query, self.workspace.home, limit)
        snapshot = self.workspace.snapshots.current("graph")
        if snapshot is None or snapshot.record("origin", Origin).version != code_version():
            scan(self.workspace)
        return run_sql(query, {self.workspace.identity.key: self.workspace.snapshots}, False, limit)

    def _graph(self) -> tuple[Snapshot, Lookup]:
        from stillroom.graph.questions.lookup import load_lookup
        from stillroom.graph.scan import current_graph

        snapshot, loaded = current_graph(self.workspace), self._loaded
        if loaded is None or loaded[0].id != snapshot.id:
            loaded = self._loaded = snapshot, load_lookup(snapshot)
        return loaded
