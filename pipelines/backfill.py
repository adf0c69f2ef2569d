"""Bootstraps many repositories: here, one run each, or on the fleet's workers."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import dagster as dg
import msgspec
from dagster._core.execution.backfill import BULK_ACTION_TERMINAL_STATUSES, BulkActionStatus, PartitionBackfill
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemotePartitionSetOrigin, RemoteRepositoryOrigin
from dagster._core.utils import make_new_backfill_id

from stillroom.errors import StillroomError, UsageError
from stillroom.knowledge.recipe import MINER, SERVED
from stillroom.knowledge.stored import stored_recipes
from stillroom.pipelines.instance import LOCATION, broker_url
from stillroom.pipelines.jobs import RETRIES, bootstrap_config
from stillroom.pipelines.retries import attempts_in, is_owed_a_retry
from stillroom.pipelines.runner import Runner, open_runner
from stillroom.resources.bootstrap import Options
from stillroom.resources.repositories import pull, trees_of
from stillroom.resources.spending import sharing_one_cap
from stillroom.store.roster import Entry, Roster

_POLL_SECONDS = 1
PATIENCE_SECONDS = 120
"""How long a closed backfill may go without a run. The `retries` sensor, if it is on, starts one well within this."""
_ENDED = ("completed", "failed")


class Outcome(msgspec.Struct):
    repository: str
    state: str = "waiting"
    attempts: int = 0
    seconds: float = 0.0
    recipes: int = 0
    problem: str = ""


Listener = Callable[[Outcome], object]


def backfill(home: Path, entries: Sequence[Entry], options: Options, analyst: str, tell: Listener) -> list[Outcome]:
    outcomes = {entry.key: Outcome(entry.key) for entry in entries}
    with open_runner(home) as runner, sharing_one_cap():
        if broker_url():
            # The daemon takes it as it would one from the UI, and goes on if this process is stopped.
            _check_daemon(runner.instance)
            backfill_id = _submit(runner.instance, list(outcomes), bootstrap_config(options, analyst))
            _follow(runner.instance, backfill_id, outcomes, tell)
        else:
            _here(runner, outcomes, options, analyst, tell)
    roster = Roster(home).entries()
    for key, tree in trees_of(home, entries).items():
        outcome, entry = outcomes[key], roster.get(key)
        if entry and entry.problem and outcome.state == "failed":
            outcome.state, outcome.problem = entry.state, entry.problem
        pull(tree)
        outcome.recipes = sum(recipe.state in SERVED for recipe in stored_recipes(tree).values())
    return list(outcomes.values())


def _here(runner: Runner, outcomes: dict[str, Outcome], options: Options, analyst: str, tell: Listener) -> None:
    attempts = 1 + RETRIES if analyst == MINER else 1  # A model's tries would each be paid for.
    # Those that failed are tried again after all the others, which so never wait for them.
    for attempt in range(1, attempts + 1):
        for key, outcome in outcomes.items():
            if outcome.state == "completed":
                continue
            started, outcome.state, outcome.attempts = time.perf_counter(), "running", attempt
            tell(outcome)
            try:
                runner.bootstrap_in_one_run(key, options, analyst)
                outcome.state, outcome.problem = "completed", ""
            except StillroomError as error:
                outcome.state, outcome.problem = "failed", str(error)
            outcome.seconds = round(outcome.seconds + time.perf_counter() - started, 2)
            tell(outcome)


def _check_daemon(instance: dg.DagsterInstance) -> None:
    if not instance.get_daemon_statuses(["BACKFILL"])["BACKFILL"].healthy:
        raise UsageError("the fleet's Dagster daemon is not running; start it with `stillroom ui`")


def _follow(instance: dg.DagsterInstance, backfill_id: str, outcomes: dict[str, Outcome], tell: Listener) -> None:
    active_at = time.monotonic()
    while True:
        request, attempts = instance.get_backfill(backfill_id), attempts_in(instance, backfill_id)
        is_open = request is not None and request.status not in BULK_ACTION_TERMINAL_STATUSES
        if is_open or not all(runs[-1].dagster_run.is_finished for runs in attempts.values()):
            active_at = time.monotonic()
        is_abandoned = time.monotonic() - active_at > PATIENCE_SECONDS
        for key, before in outcomes.items():
            outcomes[key] = outcome = _outcome(key, attempts.get(key, []))
            if is_abandoned and outcome.state not in _ENDED:
                outcome.state, outcome.problem = "failed", "no further run was started; is the `retries` sensor off?"
            if outcome.state != before.state:
                tell(outcome)
        if all(outcome.state in _ENDED for outcome in outcomes.values()):
            return
        if request is None or request.status in (BulkActionStatus.FAILED, BulkActionStatus.CANCELED):
            raise StillroomError(f"backfill {backfill_id} failed or was cancelled; `stillroom ui` shows why")
        _check_daemon(instance)
        time.sleep(_POLL_SECONDS)


def _submit(instance: dg.DagsterInstance, keys: list[str], config: dict[str, Any]) -> str:
    origin = RemoteRepositoryOrigin(RegisteredCodeLocationOrigin(LOCATION), "__repository__")
    partitions = RemotePartitionSetOrigin(repository_origin=origin, partition_set_name="bootstrap_partition_set")
    request = PartitionBackfill(
        make_new_backfill_id(),
        BulkActionStatus.REQUESTED,
        from_failure=False,
        tags={},
        backfill_timestamp=time.time(),
        run_config=config,
        partition_set_origin=partitions,
        partition_names=keys,
    )
    instance.add_backfill(request)
    return request.backfill_id


def _outcome(key: str, attempts: list[dg.RunRecord]) -> Outcome:
    if not attempts:
        return Outcome(key)
    run = attempts[-1].dagster_run
    seconds = sum(each.end_time - each.start_time for each in attempts if each.end_time and each.start_time)
    if run.is_success:
        state = "completed"
    elif run.is_finished:
        state = "retrying" if is_owed_a_retry(attempts) else "failed"
    else:
        state = "running" if run.status == dg.DagsterRunStatus.STARTED else "waiting"
    problem = f"run {run.run_id} ended as {run.status.value.lower()}" if state == "failed" else ""
    return Outcome(key, state, len(attempts), round(seconds, 2), problem=problem)
