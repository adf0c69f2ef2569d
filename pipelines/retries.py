"""Dagster drops a run's retry if it happens to close the run's backfill first. This sensor makes that retry."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence

import dagster as dg
from dagster._core.execution.backfill import BulkActionsFilter, BulkActionStatus

from stillroom.assets.names import Names
from stillroom.pipelines.jobs import RETRIES

_RECENT_SECONDS = 86_400


def attempts_in(instance: dg.DagsterInstance, backfill: str) -> dict[str, list[dg.RunRecord]]:
    """Each repository's runs, oldest first."""
    attempts = defaultdict(list)
    for record in instance.get_run_records(dg.RunsFilter.for_backfill(backfill), ascending=True):
        attempts[record.dagster_run.tags["dagster/partition"]].append(record)
    return attempts


def is_owed_a_retry(attempts: Sequence[dg.RunRecord]) -> bool:
    last = attempts[-1].dagster_run
    return last.is_failure and len(attempts) <= RETRIES and last.tags.get("dagster/will_retry") != "false"


def retry_sensor(names: Names, job: dg.JobDefinition, status: dg.DefaultSensorStatus) -> dg.SensorDefinition:
    @dg.sensor(name=names.name("retries"), job=job, default_status=status)
    def retries(context: dg.SensorEvaluationContext) -> Iterator[dg.RunRequest]:
        """Tries a failed run again when its backfill was closed before Dagster could."""
        instance = context.instance
        closed = BulkActionsFilter(statuses=[BulkActionStatus.COMPLETED_FAILED], job_name=job.name)
        for backfill in instance.get_backfills(closed):
            if time.time() - (backfill.backfill_end_timestamp or 0) > _RECENT_SECONDS:
                continue
            for key, attempts in attempts_in(instance, backfill.backfill_id).items():
                if is_owed_a_retry(attempts) and instance.has_dynamic_partition(names.name("repositories"), key):
                    failed = attempts[-1].dagster_run
                    tags = {"dagster/backfill": backfill.backfill_id}
                    yield dg.RunRequest(failed.run_id, failed.run_config, tags, partition_key=key)

    return retries
