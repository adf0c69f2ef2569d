"""The sensor that asks for a bootstrap of each repository that differs from its last one."""

import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path

import dagster as dg
import msgspec
from dagster._core.execution.backfill import BulkActionsFilter, BulkActionStatus

from stillroom.assets.names import Names
from stillroom.pipelines.jobs import bootstrap_config
from stillroom.pipelines.runner import RANGE_START_TAG, UNFINISHED, fail_killed_runs, match_partitions_to_roster
from stillroom.pipelines.upkeep import op_config
from stillroom.pipelines.watching import current_stamp, max_files_of
from stillroom.resources.bootstrap import Options
from stillroom.resources.inputs import commit_stamp
from stillroom.resources.repositories import trees_of
from stillroom.resources.store import Store, one_line
from stillroom.source.remote import is_url, public_url, remote_head
from stillroom.source.workspace import Workspace
from stillroom.store.roster import Entry, Roster
from stillroom.store.superseding import liveness

_QUIET = {"loggers": {"console": {"config": {"log_level": "WARNING"}}}}
"""A run shares the terminal of `stillroom ui`. Its event log keeps everything."""
TICK_SECONDS = 10
POLL_SECONDS = 300
"""How often a remote is asked for its HEAD."""
_BUDGET_SECONDS = 30
"""Dagster allows a tick a minute. What is not looked at in time comes first in the next."""
_POLLERS = 16


class Seen(msgspec.Struct, array_like=True):
    stamp: str = ""
    requested: str = ""
    """A run that fails is not asked for again until the repository changes again."""
    problem: str = ""
    at: float = 0.0


def idle_entries(instance: dg.DagsterInstance, home: Path) -> tuple[dict[str, Entry], list[Entry]]:
    """The roster, and those on it that nothing is working on: a new bootstrap would supersede that work."""
    # Runs are read first, so that one that ends meanwhile is seen either there or in the roster.
    runs = instance.get_runs(dg.RunsFilter(statuses=UNFINISHED))
    busy = {run.tags.get(tag, "").rpartition("|")[2] for run in runs for tag in ("dagster/partition", RANGE_START_TAG)}
    # A backfill of the assets leaves its bootstraps unfinished between one of its runs and the next.
    backfills = instance.get_backfills(BulkActionsFilter(statuses=[BulkActionStatus.REQUESTED]))
    entries = Roster(home).entries()
    if any(backfill.is_asset_backfill for backfill in backfills):
        busy |= {key for key, entry in entries.items() if entry.state == "running"}
    return entries, [
        each for each in entries.values() if each.key not in busy and liveness(home, each.token) != "alive"
    ]


def look(trees: dict[str, Workspace], entries: list[Entry], seen: dict[str, Seen]) -> dict[str, str | BaseException]:
    """The stamp of each repository whose turn it is, or what went wrong with it."""
    started = time.time()
    waiting = sorted(entries, key=lambda entry: seen[entry.key].at)
    found: dict[str, str | BaseException] = {}
    pool = ThreadPoolExecutor(_POLLERS)
    polls: dict[Future[str], str] = {
        pool.submit(remote_head, trees[entry.key].home, entry.source): entry.key
        for entry in waiting
        if is_url(entry.source) and (entry.source.startswith("file:") or started - seen[entry.key].at > POLL_SECONDS)
    }
    for entry in waiting:
        if not is_url(entry.source) and time.time() - started < _BUDGET_SECONDS:
            found[entry.key] = _look_at_folder(trees[entry.key])
    for poll in wait(polls, max(1, started + _BUDGET_SECONDS - time.time())).done:
        found[polls[poll]] = poll.exception() or commit_stamp(poll.result())
    pool.shutdown(wait=False, cancel_futures=True)
    return found


def _look_at_folder(tree: Workspace) -> str | BaseException:
    try:
        # `named` says what to do about a folder that has gone.
        return current_stamp(tree if tree.root.is_dir() else Workspace.named(tree.identity.key, tree.home))
    except Exception as error:
        return error


def due(entries: list[Entry], found: dict[str, str | BaseException], seen: dict[str, Seen]) -> Iterator[Entry]:
    """Those that need a run, given what was found; `seen` is brought up to date."""
    for entry in (entry for entry in entries if entry.key in found):
        stamp, last = found[entry.key], seen[entry.key]
        if isinstance(stamp, BaseException):
            seen[entry.key] = Seen(problem=one_line(stamp), at=time.time())
            continue
        # Waiting for a second look that agrees makes one run of a burst of saves.
        settled = is_url(entry.source) or stamp == last.stamp
        differs = stamp != entry.stamp and (settled or stamp == last.requested)
        seen[entry.key] = Seen(stamp, stamp if differs else "", at=time.time())
        if differs and stamp != last.requested:
            yield entry


def changes_sensor(
    names: Names, bootstrap: dg.JobDefinition, register: dg.JobDefinition, status: dg.DefaultSensorStatus
) -> dg.SensorDefinition:
    @dg.sensor(
        name=names.name("changes"),
        jobs=[bootstrap, register],
        minimum_interval_seconds=TICK_SECONDS,
        default_status=status,
    )
    def changes(context: dg.SensorEvaluationContext, store: Store) -> dg.SensorResult:
        """Bootstraps a repository once it differs from its last bootstrap and has stopped changing."""
        home, instance = store.folder, context.instance
        fail_killed_runs(instance, home)
        # A path or URL that was typed into the UI's "Add a partition" gives way to the repository's own key.
        requests = [
            dg.RunRequest(job_name=register.name, run_config=op_config(source=public_url(typed)))
            for typed in match_partitions_to_roster(instance, names, home)
            if is_url(typed) or Path(typed).is_absolute()
        ]
        entries, idle = idle_entries(instance, home)
        cursor = msgspec.json.decode(context.cursor or "{}", type=dict[str, Seen])
        seen = {key: cursor.get(key, Seen()) for key in entries}
        trees = trees_of(home, idle)
        for entry in due(idle, look(trees, idle, seen), seen):
            config = bootstrap_config(Options(max_files=max_files_of(trees[entry.key])), entry.analyst)
            requests.append(dg.RunRequest(job_name=bootstrap.name, partition_key=entry.key, run_config=_QUIET | config))
        problems = "".join(f" {key}: {each.problem}." for key, each in seen.items() if each.problem)
        skip_reason = None if requests else f"Nothing is due.{problems}"
        return dg.SensorResult(requests, skip_reason, cursor=msgspec.json.encode(seen).decode())

    return changes
