"""The Claude analyst's part in a bootstrap: the order of its work, its memories and its report."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

import msgspec

from stillroom.analysts.analyst import Analyst, Study
from stillroom.analysts.claude import Claude
from stillroom.analysts.claude.ledger import Ledger
from stillroom.analysts.claude.report import Report
from stillroom.analysts.claude.settings import CLAUDE, Settings
from stillroom.analysts.miner import Miner
from stillroom.knowledge.evidence import missing_evidence
from stillroom.memory.model import Candidate
from stillroom.resources.bootstrap import Bootstrap
from stillroom.resources.cells import Cell, keep_cell, produce_cell, reopen_stage
from stillroom.resources.progress import Step, tell
from stillroom.resources.spending import ledger_of, pool_slot
from stillroom.source.workspace import Workspace
from stillroom.store.database import open_database
from stillroom.store.home import write_atomically

if TYPE_CHECKING:
    from stillroom.analysts.claude.run import Run

_REPORT = "claude.json"


def in_turn(bootstrap: Bootstrap, analyst: Analyst, due: Sequence[str], stages: Collection[str]) -> Iterator[str]:
    """The dimensions, each when its cell can be taken. Claude works on a whole tier before any of it is yielded."""
    if not isinstance(analyst, Claude):
        yield from due
        return
    from stillroom.analysts.claude.run import Run

    workspace, options, miner = bootstrap.workspace, bootstrap.ticket.options, Miner()
    # The miner's recipes go into the evidence packs, and stay whatever becomes of the model's.
    mined = [recipe for dimension in due for recipe in produce_cell(bootstrap, miner, dimension).recipes]
    study, settings = Study(workspace, bootstrap.graph, bootstrap.work), Settings.read(options.model, options.token_cap)
    with pool_slot(bootstrap) as dagster_run:
        ledger = Ledger(open_database(workspace.home), ledger_of(dagster_run))
        analyst.run = run = Run(study, settings, mined, workspace.claim.check, ledger)
        for tier in run.fill(due, options.full, "produce" in stages, _started):
            for dimension in tier:
                # The database has the last word on a model's work, which can be redone for the same content.
                for stage in {"analyze", *stages}:
                    reopen_stage(bootstrap, stage, dimension, CLAUDE)
                yield dimension
        if "produce" in stages:
            _write(bootstrap, run, due)
    workspace.claim.check()
    report = msgspec.json.encode({bootstrap.ticket.token: run.report()})
    write_atomically(workspace.snapshots.tree_folder() / _REPORT, report)


def effort_of(analyst: Analyst, dimension: str) -> dict[str, object]:
    """What a dimension cost in this run, by name."""
    effort = analyst.run.efforts.get(dimension) if isinstance(analyst, Claude) else None
    return effort.measures() if effort else {}


def report_of(bootstrap: Bootstrap) -> Report | None:
    """None unless this bootstrap used the Claude analyst."""
    try:
        written = (bootstrap.workspace.snapshots.tree_folder() / _REPORT).read_bytes()
        return msgspec.json.decode(written, type=dict[str, Report]).get(bootstrap.ticket.token)
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def failed_dimensions(bootstrap: Bootstrap) -> dict[str, str]:
    """Each with the reason."""
    efforts = report.dimensions if (report := report_of(bootstrap)) else {}
    return {name: effort.notes[-1] for name, effort in efforts.items() if effort.outcome == "failed"}


def memories_from(workspace: Workspace, dimensions: Sequence[str]) -> list[Candidate]:
    if not dimensions:
        return []
    from stillroom.analysts.candidates import Candidates
    from stillroom.analysts.claude.memories import memories_of
    from stillroom.analysts.claude.results import Result

    stored = Candidates(workspace, CLAUDE).completions(Result)
    return list(memories_of([stored[name] for name in dimensions if name in stored]))


def _started(dimension: str) -> None:
    tell(Step("dimension", dimension, "filling"))


def _write(bootstrap: Bootstrap, run: Run, due: Sequence[str]) -> None:
    from stillroom.analysts.claude import wiki
    from stillroom.analysts.claude.layers import ModelPipeline
    from stillroom.analysts.claude.results import Results
    from stillroom.delivery.outline import by_importance

    workspace, view = bootstrap.workspace, run.view
    if wiki.DIMENSION in due:
        modules = [module.name for module in by_importance(view.panorama)]
        pages = wiki.due_pages(view, modules, bootstrap.ticket.options.full)
        run.write("wiki", lambda job: wiki.write_pages(job, pages))
        prose = Results(view, wiki.WIKI).recipes()
        stale = missing_evidence(workspace, prose)
        keep_cell(bootstrap, Cell(wiki.DIMENSION, wiki.WIKI, [], [page for page in prose if page.id not in stale], []))
    database, namespace = open_database(workspace.home), workspace.identity.repository
    run.write("conversations", lambda job: ModelPipeline(database, job=job).drain(namespace))
