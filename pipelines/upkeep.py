"""The small jobs that keep the store current between bootstraps."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import dagster as dg
from pydantic import Field

from stillroom.assets.events import Event, Reporter
from stillroom.assets.metadata import markdown_table
from stillroom.assets.names import Names
from stillroom.assets.results import matrix_result
from stillroom.errors import StillroomError, UsageError
from stillroom.memory.upkeep import age_memories
from stillroom.pipelines.history import prune_history
from stillroom.pipelines.runner import match_partitions_to_roster
from stillroom.resonance.rebuild import rebuild_matrix
from stillroom.resonance.strata.intake import import_transcripts
from stillroom.resonance.strata.overview import read_strata
from stillroom.resources.analysts import DEFAULT, check_kind
from stillroom.resources.bootstrap import last_ticket
from stillroom.resources.repositories import add_repository, drop_derived, open_repository, share
from stillroom.resources.store import Store, one_line
from stillroom.source.remote import is_url, public_url
from stillroom.source.workspace import Workspace
from stillroom.store.roster import Roster

_DRIFT_MONTHS = 2


class Chosen(dg.Config):
    repositories: list[str] = Field([], description="Their keys. None means all that have been bootstrapped.")


class Transcripts(dg.Config):
    agent: str
    path: str


class NewRepository(dg.Config):
    source: str = Field(description="An absolute path, or a git URL without credentials.")
    analyst: str = Field(DEFAULT, description="The one that automatic runs use.")


def upkeep_jobs(names: Names) -> dict[str, dg.JobDefinition]:
    def rebuild_matrices(context: dg.OpExecutionContext, config: Chosen, store: Store) -> Iterator[Event]:
        """Rebuilds the matrix behind `recall`."""
        reporter = Reporter(context.instance, names)

        def rebuild(tree: Workspace) -> Iterator[Event]:
            result = matrix_result(rebuild_matrix(tree))
            if ticket := last_ticket(tree):
                share(tree, ticket.token)
            return reporter.events("resonance_matrix", tree.identity.key, result)

        yield from _for_each(store, config, rebuild)

    def report_drift(config: Chosen, store: Store) -> Iterator[Event | dg.AssetObservation]:
        """Writes each cluster's share of attention beside the month before's, as an observation of the matrix."""

        def report(tree: Workspace) -> Iterator[dg.AssetObservation]:
            drift = read_strata(tree, _DRIFT_MONTHS).drift
            rows = ((each.month, each.cluster, f"{each.share:.0%}", f"{each.previous:.0%}") for each in drift)
            table = markdown_table(("month", "cluster", "share", "month before"), rows)
            yield dg.AssetObservation(names.key("resonance_matrix"), "Drift", {"drift": table}, tree.identity.key)

        yield from _for_each(store, config, report)

    def age_and_clean(context: dg.OpExecutionContext, store: Store) -> None:
        """Fades and archives unused memories, and removes old runs, old snapshots and those of lost worktrees."""
        aged = age_memories(store.folder)
        context.log.info("Memories: %d faded, %d archived", aged.faded, aged.archived)
        prune_history(context.instance, store.folder)
        for tree in Workspace.known(store.folder):
            if tree.identity.tree and not tree.root.exists():
                drop_derived(tree)
            elif tree.folder.exists():
                tree.snapshots.clean_up()

    def read_transcripts(context: dg.OpExecutionContext, config: Transcripts, store: Store) -> None:
        """Imports what is new in a place that was imported from before."""
        imported = import_transcripts(store.folder, config.agent, Path(config.path))
        context.log.info("Imported: %s", imported.added)

    def register_repository(context: dg.OpExecutionContext, config: NewRepository, store: Store) -> None:
        """Adds a repository. The `changes` sensor then bootstraps it."""
        check_kind(config.analyst)
        if is_url(config.source) and public_url(config.source) != config.source:
            raise UsageError(
                "Dagster shows a run's config to everyone; give git the credentials by a credential helper"
            )
        if not is_url(config.source) and not Path(config.source).is_absolute():
            raise UsageError(f"{config.source} is neither an absolute path nor a git URL")
        key = add_repository(store.folder, config.source, config.analyst).identity.key
        match_partitions_to_roster(context.instance, names, store.folder)
        context.log.info("Added %s", key)

    bodies = (rebuild_matrices, report_drift, age_and_clean, read_transcripts, register_repository)
    return {body.__name__: _job(names, body) for body in bodies}


def op_config(**config: object) -> dict[str, Any]:
    return {"ops": {"run": {"config": config}}}


def _job(names: Names, body: Callable[..., Any]) -> dg.JobDefinition:
    step = dg.op(name=names.name(f"{body.__name__}_step"), out=dg.Out(dg.Nothing))(body)

    @dg.job(name=names.name(body.__name__), description=body.__doc__)
    def job() -> None:
        step.alias("run")()

    return job


def _for_each(store: Store, config: Chosen, work: Callable[[Workspace], Iterable[Any]]) -> Iterator[Any]:
    """A repository that fails holds up no other, and fails the run at its end."""
    failures = []
    for key in config.repositories or [key for key, entry in Roster(store.folder).entries().items() if entry.stamp]:
        try:
            yield from work(open_repository(store.folder, key))
        except Exception as error:
            dg.get_dagster_logger().exception("%s failed", key)
            failures.append(f"{key}: {one_line(error)}")
    if failures:
        raise StillroomError("; ".join(failures))
