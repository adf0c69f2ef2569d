"""Runs bootstraps in this process, recorded in the instance that the UI shows."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import dagster as dg

from stillroom.assets.dimensions import CellsFailedError
from stillroom.assets.names import Names, cell_key
from stillroom.errors import StillroomError
from stillroom.knowledge.dimensions import all_dimensions
from stillroom.knowledge.recipe import MINER
from stillroom.pipelines.instance import open_instance
from stillroom.pipelines.jobs import analyst_config, bootstrap_config, core_definitions, options_config
from stillroom.resources.bootstrap import Options
from stillroom.resources.store import FETCHED_TAG, TOKEN_TAG, one_line
from stillroom.store.roster import Roster
from stillroom.store.superseding import alive, liveness, new_token
from stillroom.syntax.parsing import TreeChangedError

ATTEMPTS = 3
UNFINISHED = [dg.DagsterRunStatus[name] for name in ("QUEUED", "NOT_STARTED", "STARTING", "STARTED", "CANCELING")]
RANGE_START_TAG, RANGE_END_TAG = "dagster/asset_partition_range_start", "dagster/asset_partition_range_end"
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


class Runner:
    def __init__(self, home: Path, instance: dg.DagsterInstance) -> None:
        self.home = home
        self.instance = instance
        self.names = Names()
        self._definitions = core_definitions(self.names, home)

    def bootstrap(self, key: str, options: Options, analyst: str) -> None:
        """Three runs. A file that is saved under them starts them again, with what was finished kept."""
        for _ in range((ATTEMPTS - 1) * (analyst == MINER)):  # Each try of a model's would have a cap of its own.
            with suppress(TreeChangedError):
                return self._three_runs(key, options, analyst)
        return self._three_runs(key, options, analyst)

    def bootstrap_in_one_run(self, key: str, options: Options, analyst: str) -> None:
        with self._session() as tags:
            self._execute("bootstrap", tags, bootstrap_config(options, analyst), key)

    def _three_runs(self, key: str, options: Options, analyst: str) -> None:
        chosen = [dimension for dimension in all_dimensions() if dimension in (options.dimensions or [dimension])]
        cells = {
            RANGE_START_TAG: cell_key(key, chosen[0]),
            RANGE_END_TAG: cell_key(key, chosen[-1]),
        }
        with self._session() as tags:
            self._execute("survey", tags | {FETCHED_TAG: "true"}, options_config("files", options), key)
            with suppress(CellsFailedError):
                self._execute("fill", tags | cells, analyst_config(analyst))
            self._execute("publish", tags, {}, key)

    @contextmanager
    def _session(self) -> Iterator[dict[str, str]]:
        with alive(self.home, token := new_token()):
            # The daemon cannot launch again what it did not launch.
            yield {TOKEN_TAG: token, "dagster/max_retries": "0"}

    def _execute(self, job: str, tags: Mapping[str, str], config: dict[str, Any], key: str | None = None) -> None:
        try:
            self._definitions.resolve_job_def(job).execute_in_process(
                _QUIET | config, self.instance, partition_key=key, tags=tags
            )
        except StillroomError:
            raise
        except dg.DagsterExecutionInterruptedError as error:
            raise KeyboardInterrupt from error
        except Exception as error:
            raise StillroomError(f"the run failed ({one_line(error)}); `stillroom ui` has its log") from error


@contextmanager
def open_runner(home: Path) -> Iterator[Runner]:
    with open_instance(home) as instance:
        fail_killed_runs(instance, home)
        match_partitions_to_roster(instance, Names(), home)
        yield Runner(home, instance)


def match_partitions_to_roster(instance: dg.DagsterInstance, names: Names, home: Path) -> set[str]:
    """Returns the partitions that it deleted."""
    name = names.name("repositories")
    known = set(instance.get_dynamic_partitions(name))  # Before the roster, which a new repository joins first.
    listed = Roster(home).entries().keys()
    if added := sorted(listed - known):
        instance.add_dynamic_partitions(name, added)
    for key in known - listed:
        instance.delete_dynamic_partition(name, key)
    return known - listed


def fail_killed_runs(instance: dg.DagsterInstance, home: Path) -> None:
    """A killed command leaves its run started for ever, where it would hold a place in the queue."""
    for mark in (home / "running").glob("*"):
        if liveness(home, mark.name) == "killed":
            for run in instance.get_runs(dg.RunsFilter(statuses=UNFINISHED, tags={TOKEN_TAG: mark.name})):
                instance.report_run_failed(run, "The process that ran this was killed.")
            Roster(home).interrupt(mark.name)
            mark.unlink(missing_ok=True)
