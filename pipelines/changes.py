"""The sensor that asks for a bootstrap of each repository that differs from its last one."""

import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path

import dagster as dg
import msgspec

from stillroom.assets.names import Names
from stillroom.pipelines.jobs import bootstrap_config
from stillroom.pipelines.runner import UNFINISHED, fail_killed_runs, match_partitions_to_roster
from stillroom.pipelines.watching import current_stamp, max_files_of
from stillroom.resources.bootstrap import Options
from stillroom.resources.inputs import commit_stamp
from stillroom.resources.repositories import trees_of
from stillroom.resources.store import Store, one_line
from stillroom.source.remote import is_url, remote_head
from stillroom.source.workspace import Workspace
from stillroom.store.roster import Entry, Roster
from stillroom.store.superseding import liveness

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


def look(home: Path, entries: list[Entry], seen: dict[str, Seen]) -> dict[str, str | BaseException]:
    """The stamp of each repository whose turn it is, or what went wrong with it."""
    started, trees = time.time(), trees_of(home, entries)
    waiting = sorted(entries, key=lambda entry: seen[entry.key].at)
    found: dict[str, str | BaseException] = {}
    pool = ThreadPoolExecutor(_POLLERS)
    polls: dict[Future[str], str] = {
        pool.submit(remote_head, home, entry.source): entry.key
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


def changes_sensor(names: Names, job: dg.JobDefinition, status: dg.DefaultSensorStatus) -> dg.SensorDefinition:
    @dg.sensor(
        job=job,
        name=names.name("changes"),
        minimum_interval_seconds=TICK_SECONDS,
        default_status=status,
    )
    def changes(context: dg.SensorEvaluationContext, store: Store) -> dg.SensorResult:
        """Bootstraps a repository once it differs from its last bootstrap and has stopped changing."""
        home, instance = store.folder, context.instance
        fail_killed_runs(instance, home)
        entries = Roster(home).entries()
        match_partitions_to_roster(instance, names, home)
        cursor = msgspec.json.decode(context.cursor or "{}", type=dict[str, Seen])
        seen = {key: cursor.get(key, Seen()) for key in entries}
        busy = {run.tags.get("dagster/partition") for run in instance.get_runs(dg.RunsFilter(statuses=UNFINISHED))}
        idle = [e for e in entries.values() if e.key not in busy and liveness(home, e.token) != "alive"]
        requests = []
        for key, found in look(home, idle, seen).items():
            entry, last = entries[key], seen[key]
            if isinstance(found, BaseException):
                if one_line(found) != last.problem:
                    context.log.warning("%s: %s", key, one_line(found))
                seen[key] = Seen("", last.requested, one_line(found), time.time())
                continue
            seen[key] = Seen(found, last.requested if found == last.requested != entry.stamp else "", "", time.time())
            # Waiting for a second look that agrees makes one run of a burst of saves.
            settled = is_url(entry.source) or found == last.stamp
            if settled and found not in (entry.stamp, last.requested):
                options = Options(max_files=max_files_of(trees_of(home, [entry])[key]))
                requests.append(dg.RunRequest(partition_key=key, run_config=bootstrap_config(options, entry.analyst)))
                seen[key].requested = found
        problems = "".join(f" {key}: {each.problem}." for key, each in seen.items() if each.problem)
        return dg.SensorResult(
            run_requests=requests,
            skip_reason=None if requests else f"Nothing is due.{problems}",
            cursor=msgspec.json.encode(seen).decode(),
        )

    return changes
