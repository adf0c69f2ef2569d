"""The phases that are partitioned by repository, and the asset that each becomes."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

import dagster as dg
from pydantic import Field

from stillroom.assets import graph, overview, results
from stillroom.assets.metadata import Result
from stillroom.assets.names import Names
from stillroom.resources.bootstrap import Bootstrap, Options
from stillroom.resources.inputs import learning_version
from stillroom.resources.progress import Step, tell
from stillroom.resources.store import Store


@dataclass(frozen=True)
class Phase:
    make: Callable[[Bootstrap], Result]
    group: str
    checks: dict[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.make.__name__

    def run(self, bootstrap: Bootstrap) -> Result:
        tell(Step("phase", self.name, "filling"))
        started = time.perf_counter()
        result = self.make(bootstrap)
        seconds = round(time.perf_counter() - started, 3)
        tell(Step("phase", self.name, "completed", seconds=seconds))
        return result._replace(metadata={**(result.metadata or {}), "seconds": seconds})


BEFORE = (
    Phase(graph.files, "graph"),
    Phase(graph.ast, "graph", {"files_parsed": f"At least {graph.LEAST_PARSED:.0%} of the files parse cleanly."}),
    Phase(graph.entity_graph, "graph"),
    Phase(
        graph.call_graph,
        "graph",
        {"calls_resolved": f"At least {graph.LEAST_RESOLVED:.0%} of the calls have a known target, here or outside."},
    ),
    Phase(graph.dependency_graph, "graph"),
    Phase(overview.panorama, "analysis"),
    Phase(overview.guard, "analysis"),
    Phase(overview.dimensions, "analysis"),
)
CELL_STAGES = ("analyze", "produce")
AFTER = (
    Phase(results.consolidation, "knowledge", {"evidence_in_place": "What the recipes cite is still in the code."}),
    Phase(results.resonance_matrix, "knowledge", {"rows_sum_to_one": "Each row of the matrix is a distribution."}),
    Phase(results.delivery, "knowledge"),
)
ORDER = (*(phase.name for phase in BEFORE), *CELL_STAGES, *(phase.name for phase in AFTER))
PARENT = dict(zip(ORDER[1:], ORDER, strict=False))


class BootstrapConfig(dg.Config):
    full: bool = Field(False, description="Redo everything that is derived.")
    skip_guard: bool = Field(False, description="Leave out the audit of today's code.")
    max_files: int | None = Field(None, ge=1, description="Read only this many source files.")
    dimensions: list[str] = Field([], description="Analyse only these; the others keep what they had.")
    model: str | None = Field(None, description="The Claude analyst's model.")
    token_cap: int | None = Field(None, ge=1, description="The most tokens that the Claude analyst may use.")

    def options(self) -> Options:
        return Options(self.full, self.skip_guard, self.max_files, tuple(self.dimensions), self.model, self.token_cap)


def phase_asset(phase: Phase, names: Names) -> dg.AssetsDefinition:
    def go_on(context: dg.AssetExecutionContext, store: Store) -> dg.MaterializeResult:  # type: ignore[type-arg]
        with store.working_on(context.run, context.partition_key) as bootstrap:
            return phase.run(bootstrap)

    def begin(context: dg.AssetExecutionContext, config: BootstrapConfig, store: Store) -> dg.MaterializeResult:  # type: ignore[type-arg]
        store.begin(context.run, context.partition_key, config.options())
        return go_on(context, store)

    parent = PARENT.get(phase.name)
    return dg.asset(
        key=names.key(phase.name),
        description=phase.make.__doc__,
        deps=[names.key(parent)] if parent else [],
        group_name=names.name(phase.group),
        partitions_def=names.repositories,
        backfill_policy=dg.BackfillPolicy.multi_run(1),
        check_specs=[names.check(phase.name, *check, names.repositories) for check in phase.checks.items()],
        code_version=learning_version(),
        pool=names.pool,
    )(go_on if parent else begin)
