"""Recipes and the guard."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from stillroom.project.base import ProjectBase

if TYPE_CHECKING:
    from stillroom.graph.sources import Sources
    from stillroom.guard.model import Verdict
    from stillroom.knowledge.recipe import Recipe, State


class Rules(ProjectBase):
    def guard(
        self,
        files: Iterable[str | PathLike[str]] = (),
        *,
        since: str | None = None,
        everything: bool = False,
        strict: bool = False,
    ) -> Verdict:
        """Check these files or folders, absolute or from the root; with none, those that changed."""
        from stillroom.knowledge.guarding import guard

        return guard(self._present_sources(), [Path(file) for file in files], since, everything, strict)

    def recipes(self, *, state: str | None = None, dimension: str | None = None) -> list[Recipe]:
        """Best first. Rejected ones are listed only when `state` asks for them."""
        from stillroom.knowledge.stored import list_recipes

        return [
            recipe
            for recipe in list_recipes(self.workspace)
            if (recipe.state == state if state else recipe.state != "rejected")
            and dimension in (None, recipe.dimension)
        ]

    def recipe(self, name: str) -> Recipe:
        """By its id, or by a start or end that only one id has."""
        from stillroom.knowledge.lifecycle import find_recipe
        from stillroom.knowledge.stored import list_recipes

        return find_recipe(list_recipes(self.workspace), name)

    def exceptions(self, recipe: Recipe) -> list[tuple[str, int]]:
        """The places that break a recipe today, each a file and a line."""
        from stillroom.knowledge.counting import tallies

        return sorted(tallies(self._present_sources(), [recipe])[0].exceptions) if recipe.check else []

    def approve(self, names: Iterable[str]) -> list[Recipe]:
        """Record each recipe's present exceptions. From then on, any other fails the guard."""
        return self.change_state(names, "active")

    def reject(self, names: Iterable[str], reason: str = "") -> list[Recipe]:
        """No later bootstrap brings these back."""
        return self.change_state(names, "rejected", reason)

    def deprecate(self, names: Iterable[str], reason: str = "") -> list[Recipe]:
        """These were once right: they stay on record, and are neither delivered nor guarded."""
        return self.change_state(names, "deprecated", reason)

    def change_state(self, names: Iterable[str], state: State, reason: str = "") -> list[Recipe]:
        from stillroom.knowledge.lifecycle import change_state

        return change_state(self.workspace, [names] if isinstance(names, str) else names, state, reason)

    def _present_sources(self) -> Sources:
        from stillroom.knowledge.guarding import present_sources

        return present_sources(self.workspace)
