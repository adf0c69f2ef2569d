"""The code location that `workspace.yaml` names, and the function that makes one for a team's own Dagster."""

import warnings

import dagster as dg

from stillroom.assets.names import Names
from stillroom.pipelines.automation import schedules, transcript_sensor
from stillroom.pipelines.changes import changes_sensor
from stillroom.pipelines.jobs import bootstrap_job, core_definitions
from stillroom.pipelines.retries import retry_sensor
from stillroom.pipelines.upkeep import upkeep_jobs

# Dagster passes itself this parameter whenever it loads a sensor, and then warns the user about it.
warnings.filterwarnings("ignore", "Parameter `owners` of initializer `SensorDefinition", dg.BetaWarning)


def build_definitions(prefix: str = "") -> dg.Definitions:
    """Everything. With a prefix, assets, partitions, pools and jobs carry it, and the automation starts stopped."""
    names, status = Names(prefix), "STOPPED" if prefix else "RUNNING"
    core, upkeep = core_definitions(names), upkeep_jobs(names)
    automation = dg.Definitions(
        jobs=upkeep.values(),
        sensors=[
            changes_sensor(names, bootstrap_job(names), upkeep["register_repository"], dg.DefaultSensorStatus[status]),
            retry_sensor(names, bootstrap_job(names), dg.DefaultSensorStatus[status]),
            transcript_sensor(names, upkeep["read_transcripts"], dg.DefaultSensorStatus[status]),
        ],
        schedules=schedules(names, upkeep, dg.DefaultScheduleStatus[status]),
    )
    return dg.Definitions.merge(core, automation)


defs = build_definitions()
