"""The main job, run through Dagster."""

from __future__ import annotations

from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING

from stillroom.errors import UsageError
from stillroom.project.base import ProjectBase

if TYPE_CHECKING:
    from stillroom.analysts.claude.report import Estimate
    from stillroom.pipelines.status import Status
    from stillroom.pipelines.summary import BootstrapReport
    from stillroom.resources.progress import Listener, Step


class Pipeline(ProjectBase):
    def bootstrap(
        self,
        *,
        analyst: str = "miner",
        dimensions: Iterable[str] = (),
        full: bool = False,
        skip_guard: bool = False,
        max_files: int | None = None,
        model: str | None = None,
        token_cap: int | None = None,
        progress: Listener | None = None,
    ) -> BootstrapReport:
        """Materialise every asset, redoing only what is due. A dimension that fails is named in the report."""
        from stillroom.graph.scan import Scan, survey_tree
        from stillroom.graph.sources import Sources
        from stillroom.resources.analysts import make_analyst
        from stillroom.resources.bootstrap import Bootstrap, Options

        make_analyst(analyst)  # A missing key is told before any work.
        options = Options(full, skip_guard, max_files, known_dimensions(dimensions), model, token_cap)
        survey = survey_tree(self.workspace, max_files)
        if not survey.files:
            Scan.start(self.workspace, survey)  # It says why there is nothing to read, before Dagster is imported.
        if not full:  # That import takes seconds, on one core.
            Sources(self.workspace, survey).parse_during(lambda: import_module("stillroom.pipelines.runner"))

        from stillroom.pipelines.runner import open_runner
        from stillroom.pipelines.summary import summarise
        from stillroom.resources.progress import listening
        from stillroom.resources.repositories import add_repository

        def hear(step: Step) -> None:
            steps.append(step)
            if progress:
                progress(step)

        steps: list[Step] = []
        workspace = add_repository(self.workspace.home, str(self.workspace.root))
        with open_runner(workspace.home) as runner, listening(hear):
            runner.bootstrap(workspace.identity.key, options, analyst)
        return summarise(Bootstrap.resume(workspace), steps)

    def estimate(
        self,
        *,
        dimensions: Iterable[str] = (),
        full: bool = False,
        max_files: int | None = None,
        model: str | None = None,
        token_cap: int | None = None,
    ) -> Estimate:
        """What a bootstrap by the Claude analyst would use. It needs no key and sends nothing."""
        from stillroom.analysts.claude.estimate import estimate
        from stillroom.analysts.claude.settings import Settings
        from stillroom.graph.scan import scan
        from stillroom.tools import GraphView

        chosen, settings = known_dimensions(dimensions), Settings.read(model, token_cap)
        graph = self.workspace.snapshots.open("graph", scan(self.workspace, max_files).snapshot)
        return estimate(GraphView(self.workspace, graph), settings, chosen, full)

    def status(self) -> Status:
        """The snapshots, the last bootstrap and the disk use, with a mend for each fault."""
        from stillroom.pipelines.status import read_status

        return read_status(self.workspace)


def known_dimensions(names: Iterable[str]) -> tuple[str, ...]:
    from stillroom.knowledge.dimensions import all_dimensions
    from stillroom.source.words import nearest

    chosen = tuple(dict.fromkeys(part.strip().lower() for name in names for part in name.split(",")))
    for name in chosen:
        if name not in all_dimensions():
            raise UsageError(f"no dimension is called {name!r}; did you mean {nearest(name, all_dimensions())}?")
    return chosen
