"""Brings the dimensions that a connected agent completed into the current bootstrap, and shows them in Dagster."""

from collections.abc import Collection, Iterator

import dagster as dg

from stillroom.analysts.analyst import Analysis, Gate
from stillroom.analysts.candidates import Completion
from stillroom.analysts.mission import AGENT, Mission
from stillroom.assets.dimensions import analysis_result, cell_result
from stillroom.assets.events import Event, Reporter
from stillroom.assets.names import cell_key
from stillroom.assets.phases import AFTER
from stillroom.knowledge.recipe import Rejection
from stillroom.pipelines.runner import open_runner
from stillroom.resources.bootstrap import Bootstrap
from stillroom.resources.cells import Cell, current_cells, keep_cell
from stillroom.resources.repositories import share

_GATE = Gate(True, 100, "each of a connected agent's recipes is verified as it is submitted")


def publish_mission(mission: Mission, completed: Collection[str] = ()) -> None:
    """These dimensions, and any other whose published recipes are not those of the database."""
    bootstrap, done = Bootstrap.resume(mission.view.workspace), mission.store.completions(Completion)
    published = current_cells(bootstrap)
    kept = [_cell(mission, dimension.id) for dimension in mission.plan.dimensions if dimension.id in done]
    cells = [cell for cell in kept if cell.dimension in completed or cell not in published]
    if not cells:
        return

    def events(reporter: Reporter, key: str) -> Iterator[Event]:
        for cell in cells:
            analysis = Analysis(cell.dimension, AGENT, done[cell.dimension].findings, _GATE)
            keep_cell(bootstrap, cell)
            yield from reporter.events("analyze", cell_key(key, cell.dimension), analysis_result(analysis, 0.0))
            yield from reporter.events("produce", cell_key(key, cell.dimension), cell_result(cell))
        for phase in AFTER:
            yield from reporter.events(phase.name, key, phase.run(bootstrap))

    with open_runner(bootstrap.workspace.home) as runner:
        for event in events(Reporter(runner.instance, runner.names), bootstrap.workspace.identity.key):
            # Outside a run, Dagster can store a partition's check only once.
            if isinstance(event, dg.AssetMaterialization):
                runner.instance.report_runless_asset_event(event)
    share(bootstrap.workspace, bootstrap.ticket.token)


def _cell(mission: Mission, dimension: str) -> Cell:
    """It has no observations: the agent's summary is not verified, so it becomes no memory."""
    verdicts = mission.verdicts(dimension)
    rejected = [Rejection(verdict.recipe, verdict.reason) for verdict in verdicts if verdict.reason]
    return Cell(dimension, AGENT, [], [verdict.recipe for verdict in verdicts if not verdict.reason], rejected)
