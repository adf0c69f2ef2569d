"""The analyst that asks Claude. Importing it loads no SDK, and making it sends nothing."""

from __future__ import annotations

from typing import TYPE_CHECKING

from stillroom.analysts.claude.settings import CLAUDE, Settings, api_key

if TYPE_CHECKING:
    from stillroom.analysts.analyst import Analysis, Study
    from stillroom.analysts.claude.run import Run
    from stillroom.knowledge.recipe import Recipe


class Claude:
    """A run fills several dimensions at once; `analyze` and `produce` answer from what it found."""

    name = CLAUDE
    run: Run

    def __init__(self) -> None:
        # A missing key or a bad setting is told before any work.
        api_key()
        Settings.read()

    def analyze(self, study: Study, dimension: str) -> Analysis:
        return self.run.result(dimension, produce=False).analysis()

    def produce(self, study: Study, analysis: Analysis) -> list[Recipe]:
        self.run.result(analysis.dimension, produce=True)
        return self.run.results.recipes(analysis.dimension)
