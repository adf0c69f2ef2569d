"""Runs on Celery workers. A worker is `celery -A stillroom.pipelines.fleet worker`."""

import multiprocessing
import os
from typing import Any

import dagster as dg
from celery import signals  # type: ignore[import-untyped]
from dagster._core.launcher import CheckRunHealthResult, WorkerStatus
from dagster_celery.launcher import CeleryRunLauncher
from dagster_celery.make_app import make_app
from dagster_celery.tags import DAGSTER_CELERY_TASK_ID_TAG
from dagster_celery.tasks import create_execute_job_task

from stillroom.pipelines.instance import broker_url, instance_folder
from stillroom.store.home import home_folder

ANSWER_SECONDS = 10

app = make_app({"broker": broker_url(), "backend": broker_url()})  # type: ignore[no-untyped-call]
# One run at a time, since a run uses every core; and none held back from a worker that is free.
app.conf.update(worker_concurrency=1, worker_disable_prefetch=True, task_default_queue="dagster")
create_execute_job_task(app)


class WatchfulLauncher(CeleryRunLauncher):
    """Celery shows the task of a killed worker as started for ever, so this one asks the worker."""

    def check_run_worker_health(self, run: dg.DagsterRun) -> CheckRunHealthResult:
        task = self.celery.AsyncResult(run.tags[DAGSTER_CELERY_TASK_ID_TAG])
        if isinstance(start := task.info, dict):
            question = self.celery.control.inspect([start["hostname"]], timeout=ANSWER_SECONDS, limit=1)
            if not any((question.query_task(task.id) or {}).values()) and not task.ready():
                return CheckRunHealthResult(WorkerStatus.FAILED, f"The worker {start['hostname']} has gone.")
        return super().check_run_worker_health(run)


def _use_our_instance(**_: Any) -> None:
    os.environ["DAGSTER_HOME"] = str(instance_folder(home_folder()))


def _allow_children(**_: Any) -> None:
    # Celery's pool process is marked as a daemon, and Python lets no daemon start the parsers' pool.
    multiprocessing.current_process()._config["daemon"] = False  # type: ignore[attr-defined]


signals.worker_init.connect(_use_our_instance)
signals.worker_process_init.connect(_allow_children)
