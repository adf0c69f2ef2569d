"""`analyze` and `produce`: one step for any number of cells, in which each succeeds or fails alone."""

import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import product

import dagster as dg

from stillroom.analysts.analyst import Analysis, Analyst
from stillroom.assets.events import Event, Reporter
from stillroom.assets.metadata import Result, checked, made, markdown_table, recipes_preview
from stillroom.assets.names import Names, cell_key
from stillroom.assets.phases import CELL_STAGES, PARENT
from stillroom.errors import StillroomError
from stillroom.resources.analyst import AnalystResource
from stillroom.resources.bootstrap import Bootstrap
from stillroom.resources.cells import Cell, analyze_cell, plan_of, produce_cell
from stillroom.resources.claude import effort_of, in_turn
from stillroom.resources.inputs import learning_version
from stillroom.resources.progress import Step, tell
from stillroom.resources.store import TOKEN_TAG, Store, one_line
from stillroom.store.snapshots import fingerprint
from stillroom.store.superseding import SupersededError
from stillroom.syntax.parsing import TreeChangedError

_DESCRIPTIONS = {
    "analyze": "What the analyst found in one dimension, with its evidence and the gate's verdict.",
    "produce": "The dimension's recipes, each verified against the code.",
}


class CellsFailedError(StillroomError):
    """Raised once every other cell is done, so that Dagster shows just these as failed."""


@dataclass
class Filling:
    reporter: Reporter
    analyst: Analyst
    stages: Collection[str] = CELL_STAGES
    failures: dict[str, str] = field(default_factory=dict)

    def fill(self, bootstrap: Bootstrap, wanted: Collection[str]) -> Iterator[Event]:
        plan, repository = plan_of(bootstrap), bootstrap.workspace.identity.key
        due = [dimension.id for tier in plan.tiers for dimension in tier if dimension.id in wanted]
        log = dg.get_dagster_logger()
        log.info("Started: %d dimensions of %s, by the %s", len(due), repository, self.analyst.name)
        for dimension in due:
            tell(Step("dimension", dimension, "skeleton"))
        for dimension in in_turn(bootstrap, self.analyst, due, self.stages):
            yield from self._fill_one(bootstrap, dimension)
        for stage, (dimension, why) in product(self.stages, plan.off.items()):
            if dimension in wanted:
                checks = [checked("gate", True, verdict="not applicable")] if stage == "analyze" else []
                result = made(fingerprint(why), *checks, state="not applicable", why=why)
                yield from self.reporter.events(stage, cell_key(repository, dimension), result)
        failed = sum(cell_key(repository, dimension) in self.failures for dimension in due)
        log.info("All completed: %d filled, %d failed", len(due) - failed, failed)

    def raise_failures(self) -> None:
        if self.failures:
            raise CellsFailedError("; ".join(f"{cell} failed: {why}" for cell, why in self.failures.items()))

    def _fill_one(self, bootstrap: Bootstrap, dimension: str) -> Iterator[Event]:
        log, key = dg.get_dagster_logger(), cell_key(bootstrap.workspace.identity.key, dimension)
        log.info("Dimension started: %s", dimension)
        tell(Step("dimension", dimension, "filling"))
        started, detail = time.perf_counter(), ""
        try:
            if "analyze" in self.stages:
                analysis = analyze_cell(bootstrap, self.analyst, dimension)
                measures = {"seconds": _since(started), **effort_of(self.analyst, dimension)}
                yield from self.reporter.events("analyze", key, analysis_result(analysis, **measures))
            if "produce" in self.stages:
                cell = produce_cell(bootstrap, self.analyst, dimension)
                yield from self.reporter.events("produce", key, cell_result(cell))
                detail = str(len(cell.recipes))
        except (SupersededError, TreeChangedError):
            raise
        except Exception as error:
            self.failures[key] = one_line(error)
            log.exception("Dimension failed: %s", dimension)
            tell(Step("dimension", dimension, "failed", one_line(error), _since(started)))
        else:
            log.info("Dimension completed: %s", dimension)
            tell(Step("dimension", dimension, "completed", detail, _since(started)))


def analysis_result(analysis: Analysis, seconds: object, **effort: object) -> Result:
    gate, findings = analysis.gate, analysis.findings
    return made(
        fingerprint(analysis),
        # A dimension with nothing to say claims nothing that the gate could turn down.
        checked("gate", gate.passed or not findings, score=float(gate.score), verdict=gate.reason),
        analyst=analysis.analyst,
        findings=len(findings),
        found=markdown_table(("finding", "cited"), ((each.summary, len(each.evidence)) for each in findings)),
        gate=gate.reason,
        seconds=seconds,
        **effort,
    )


def cell_result(cell: Cell) -> Result:
    return made(
        fingerprint(cell),
        analyst=cell.analyst,
        accepted=len(cell.recipes),
        recipes=recipes_preview(cell.recipes),
        rejected=markdown_table(("recipe", "why"), ((each.recipe.title, each.reason) for each in cell.rejected)),
    )


def cell_assets(names: Names) -> dg.AssetsDefinition:
    specs = [
        dg.AssetSpec(
            names.key(stage),
            description=_DESCRIPTIONS[stage],
            deps=[names.key(PARENT[stage])],
            group_name=names.name("analysis"),
            partitions_def=names.cells,
            code_version=learning_version(),
            skippable=True,
        )
        for stage in CELL_STAGES
    ]

    @dg.multi_asset(
        name=names.name("fill_dimensions"),
        specs=specs,
        check_specs=[
            names.check("analyze", "gate", "The findings have enough support to become recipes.", names.cells)
        ],
        can_subset=True,
        backfill_policy=dg.BackfillPolicy.single_run(),
        pool=names.pool,
    )
    def fill_dimensions(context: dg.AssetExecutionContext, store: Store, analyst: AnalystResource) -> Iterator[Event]:
        stages = [stage for stage in CELL_STAGES if names.key(stage) in context.selected_asset_keys]
        filling = Filling(Reporter(context.instance, names), analyst.open(), stages or CELL_STAGES[:1])
        wanted: dict[str, set[str]] = {}
        for key in context.partition_keys:
            parts = names.cells.get_partition_key_from_str(key).keys_by_dimension
            wanted.setdefault(parts["repository"], set()).add(parts["dimension"])
        for repository, dimensions in wanted.items():
            try:
                with store.working_on(context.run, repository) as bootstrap:
                    chosen = bootstrap.ticket.options.dimensions if TOKEN_TAG in context.run.tags else ()
                    yield from filling.fill(bootstrap, dimensions.intersection(chosen or dimensions))
            except StillroomError as error:
                if len(wanted) == 1:
                    raise
                filling.failures[repository] = str(error)
        filling.raise_failures()

    return fill_dimensions


def _since(started: float) -> float:
    return round(time.perf_counter() - started, 3)
