"""Keeps Dagster's run history from growing without end. A bootstrap adds most of a megabyte."""

import time
from collections import Counter
from pathlib import Path

import dagster as dg
from dagster._core.storage.event_log import SqlEventLogStorage
from dagster._core.storage.event_log.schema import AssetCheckExecutionsTable

KEPT_RUNS = 10
_PRUNE_SECONDS = 3600


def prune_history(instance: dg.DagsterInstance, home: Path) -> None:
    """Keep the latest runs of each kind, since an asset's status comes from its last. At most once an hour."""
    folder = home / "dagster"
    mark = folder / "pruned"
    if Path(instance.root_directory) != folder:
        return  # The instance is someone else's.
    if mark.exists() and time.time() - mark.stat().st_mtime < _PRUNE_SECONDS:
        return
    mark.touch()
    seen, events = Counter[object](), instance.event_log_storage
    for run in instance.get_runs():
        partitions = frozenset(tag for tag in run.tags.items() if "partition" in tag[0])
        seen[kind := (run.job_name, run.status, frozenset(run.asset_selection or ()), partitions)] += 1
        if run.is_finished and seen[kind] > KEPT_RUNS:
            if isinstance(events, SqlEventLogStorage):
                with events.index_connection() as connection:  # Dagster leaves these behind.
                    connection.execute(AssetCheckExecutionsTable.delete().filter_by(run_id=run.run_id))
            instance.delete_run(run.run_id)
