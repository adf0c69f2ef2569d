"""The analyst that asks Claude. Importing it loads no SDK, and making it sends nothing."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from stillroom.analysts.claude.settings import CLAUDE, Settings, api_key

if TYPE_CHECKING:
    from stillroom.analysts.analyst import Analysis, Study
    from stillroom.analysts.claude.run import Run
    from stillroom.knowledge.recipe import Recipe


class Claude:
    name = CLAUDE

    def __init__(self) -> None:
        api_key()
        self._settings = Settings.read()
        self._run: Run | None = None

    def begin(
        self, study: Study, settings: Settings, mined: Sequence[Recipe] = (), check: Callable[[], object] = tuple
    ) -> Run:
        """A run can fill several dimensions at once; `analyze` and `produce` then answer from what it found."""
        from stillroom.analysts.claude.run import Run

        self._run = Run(study, settings, mined, check)
        return self._run

    def analyze(self, study: Study, dimension: str) -> Analysis:
        return self._run_of(study).result(dimension, produce=False).analysis()

    def produce(self, study: Study, analysis: Analysis) -> list[Recipe]:
        run = self._run_of(study)
        run.result(analysis.dimension, produce=True)
        return run.results.recipes(analysis.dimension)

    def effort(self, dimension: str) -> dict[str, object]:
        """What a dimension cost in this run, by name."""
        effort = self._run and self._run.efforts.get(dimension)
        return effort.measures() if effort else {}

    def _run_of(self, study: Study) -> Run:
        run = self._run
        return run if run and run.view.snapshot.path == study.graph.path else self.begin(study, self._settings)
