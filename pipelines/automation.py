"""When the upkeep jobs run."""

from collections.abc import Iterator, Mapping

import dagster as dg

from stillroom.assets.names import Names
from stillroom.memory.transcripts.watched import changed_sources
from stillroom.pipelines.runner import UNFINISHED
from stillroom.pipelines.upkeep import op_config
from stillroom.resonance.rebuild import has_new_usage
from stillroom.resources.repositories import open_repository
from stillroom.resources.store import Store, one_line
from stillroom.store.roster import Roster

TRANSCRIPT_SECONDS = 300
"""An agent at work adds to its transcript all the time, so this is how often it is read."""
Jobs = Mapping[str, dg.JobDefinition]


def schedules(names: Names, jobs: Jobs, status: dg.DefaultScheduleStatus) -> list[dg.ScheduleDefinition]:
    @dg.schedule("*/30 * * * *", name=names.name("matrix"), job=jobs["rebuild_matrices"], default_status=status)
    def matrix(context: dg.ScheduleEvaluationContext, store: Store) -> dg.RunRequest | dg.SkipReason:
        """Rebuilds the matrices that have new usage."""
        due = []
        for key, entry in Roster(store.folder).entries().items():
            try:
                if entry.stamp and has_new_usage(open_repository(store.folder, key)):
                    due.append(key)
            except Exception as error:
                context.log.warning("%s: %s", key, one_line(error))
        return dg.RunRequest(run_config=op_config(repositories=due)) if due else dg.SkipReason("No new usage.")

    def plain(name: str, cron: str, job: str) -> dg.ScheduleDefinition:
        return dg.ScheduleDefinition(
            names.name(name),
            cron_schedule=cron,
            job=jobs[job],
            description=jobs[job].description,
            default_status=status,
        )

    return [matrix, plain("ageing", "0 3 * * *", "age_and_clean"), plain("drift", "0 4 1 * *", "report_drift")]


def transcript_sensor(names: Names, job: dg.JobDefinition, status: dg.DefaultSensorStatus) -> dg.SensorDefinition:
    @dg.sensor(
        name=names.name("transcripts"), job=job, minimum_interval_seconds=TRANSCRIPT_SECONDS, default_status=status
    )
    def transcripts(context: dg.SensorEvaluationContext, store: Store) -> Iterator[dg.RunRequest]:
        """Imports new agent transcripts from the places that were imported from before."""
        if not context.instance.get_runs(dg.RunsFilter(job_name=job.name, statuses=UNFINISHED), limit=1):
            for agent, path in changed_sources(store.folder):
                yield dg.RunRequest(run_config=op_config(agent=agent, path=str(path)))

    return transcripts
