"""The bootstrap as jobs: three over the assets, for the command line, and one that is a single run, for automation."""

import warnings
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import dagster as dg
import msgspec

from stillroom.assets.dimensions import Filling, cell_assets
from stillroom.assets.events import Event, Reporter
from stillroom.assets.names import Names
from stillroom.assets.phases import AFTER, BEFORE, CELL_STAGES, BootstrapConfig, phase_asset
from stillroom.knowledge.dimensions import all_dimensions
from stillroom.resources.analyst import AnalystResource
from stillroom.resources.bootstrap import Options
from stillroom.resources.store import Store
from stillroom.store.superseding import SupersededError

RETRIES = 2
STAGES = {
    "survey": [phase.name for phase in BEFORE],
    "fill": list(CELL_STAGES),
    "publish": [phase.name for phase in AFTER],
}
"""Assets with different partitions cannot share a run."""


def core_definitions(names: Names, home: Path | None = None) -> dg.Definitions:
    """What a bootstrap needs, without the automation."""
    stages = [
        dg.define_asset_job(names.name(job), [*map(names.key, phases)], description=f"Runs {', '.join(phases)}.")
        for job, phases in STAGES.items()
    ]
    with warnings.catch_warnings():
        # Backfill policies and partitioned checks are new in Dagster, which is nothing that a user can act on.
        warnings.simplefilter("ignore", dg.BetaWarning)
        warnings.simplefilter("ignore", dg.PreviewWarning)
        assets = [*(phase_asset(phase, names) for phase in (*BEFORE, *AFTER)), cell_assets(names)]
    return dg.Definitions(
        assets=assets,
        jobs=[*stages, bootstrap_job(names)],
        resources={"store": Store(home=str(home or "")), "analyst": AnalystResource()},
        # A process for each step would cost seconds each; the phases spread their own work over the cores.
        executor=dg.in_process_executor,
    )


@cache
def bootstrap_job(names: Names) -> dg.JobDefinition:
    @dg.op(name="bootstrap_repository", pool=names.pool, out={})
    def bootstrap_repository(
        context: dg.OpExecutionContext, config: BootstrapConfig, store: Store, analyst: AnalystResource
    ) -> Iterator[Event]:
        key, reporter = context.partition_key, Reporter(context.instance, names)
        filling = Filling(reporter, analyst.open())
        try:
            store.begin(context.run, key, config.options())
            with store.working_on(context.run, key) as bootstrap:
                for phase in BEFORE:
                    yield from reporter.events(phase.name, key, phase.run(bootstrap))
                yield from filling.fill(bootstrap, config.dimensions or all_dimensions())
                for phase in AFTER:
                    yield from reporter.events(phase.name, key, phase.run(bootstrap))
        except SupersededError as error:
            # Failing would have this run tried again, to supersede the newer one in its turn.
            context.log.warning(str(error))
        else:
            filling.raise_failures()

    @dg.job(
        name=names.name("bootstrap"),
        description="Materialises every asset of one repository in one run, redoing only what is due.",
        partitions_def=names.repositories,
        run_tags={"dagster/max_retries": RETRIES, "dagster/retry_strategy": "ALL_STEPS"},
    )
    def bootstrap() -> None:
        bootstrap_repository()

    return bootstrap


def analyst_config(kind: str) -> dict[str, Any]:
    return {"resources": {"analyst": {"config": {"kind": kind}}}}


def bootstrap_config(options: Options, analyst: str) -> dict[str, Any]:
    return options_config("bootstrap_repository", options) | analyst_config(analyst)


def options_config(step: str, options: Options) -> dict[str, Any]:
    return {"ops": {step: {"config": msgspec.structs.asdict(options) | {"dimensions": list(options.dimensions)}}}}
