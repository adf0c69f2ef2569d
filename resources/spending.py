"""What holds back runs that use a model: the token cap that they share, and the pool in which they take turns."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from stillroom.resources.bootstrap import Bootstrap
from stillroom.resources.progress import Step, tell
from stillroom.source.workspace import Workspace
from stillroom.store.superseding import liveness, new_token

if TYPE_CHECKING:
    import dagster as dg

POOL = "claude"
"""Its limit is how many repositories may talk to the API at once. It starts at one."""
_backfill: ContextVar[str] = ContextVar("backfill", default="")


@contextmanager
def sharing_one_cap() -> Iterator[None]:
    """For a backfill whose runs are all in this process."""
    reset = _backfill.set(new_token())
    try:
        yield
    finally:
        _backfill.reset(reset)


def ledger_of(run: dg.DagsterRun) -> str:
    """The cap is for what a person set going, however many runs that takes, and for a day of what nobody did."""
    if backfill := _backfill.get() or run.tags.get("dagster/backfill"):
        return backfill
    if "dagster/sensor_name" in run.tags:
        return time.strftime("automatic runs of %Y-%m-%d", time.gmtime())
    return run.run_id


@contextmanager
def pool_slot(bootstrap: Bootstrap) -> Iterator[dg.DagsterRun]:
    """A step's own pool is fixed before its analyst is known, and would hold up the miner too."""
    import dagster as dg  # Publishing and `--dry-run` use this module without Dagster.

    context = dg.OpExecutionContext.get()
    instance, run_id, slots = context.instance, context.run.run_id, context.instance.event_log_storage
    # What failed would be paid for again.
    instance.add_run_tags(run_id, {"dagster/max_retries": "0"})
    if not slots.supports_global_concurrency_limits:
        yield context.run
        return
    if POOL not in slots.get_concurrency_keys():
        slots.set_concurrency_slots(POOL, 1)
    try:
        while not slots.claim_concurrency_slot(POOL, run_id, POOL).is_claimed:
            tell(Step("phase", f"waiting for the {POOL} pool", "filling"))
            bootstrap.workspace.claim.check()
            for holder in slots.get_concurrency_info(POOL).active_run_ids:
                if _has_ended(instance.get_run_by_id(holder), bootstrap.workspace):
                    slots.free_concurrency_slot_for_step(holder, POOL)
            time.sleep(1)
        yield context.run
    finally:
        slots.free_concurrency_slot_for_step(run_id, POOL)


def _has_ended(run: dg.DagsterRun | None, workspace: Workspace) -> bool:
    """A run that was killed never gives its slot back."""
    from stillroom.resources.store import TOKEN_TAG

    if run is None or run.is_finished:
        return True
    return TOKEN_TAG in run.tags and liveness(workspace.home, run.tags[TOKEN_TAG]) == "killed"
