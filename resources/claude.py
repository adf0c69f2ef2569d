"""The Claude analyst's part in a bootstrap: the order of its work, its memories, its report and its estimate."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

import msgspec

from stillroom.analysts.analyst import Analyst, Study
from stillroom.analysts.claude import Claude, budget
from stillroom.analysts.claude.ledger import Ledger
from stillroom.analysts.claude.report import Estimate, Report
from stillroom.analysts.claude.settings import CLAUDE, Settings
from stillroom.analysts.miner import Miner
from stillroom.knowledge.evidence import missing_evidence
from stillroom.memory.model import Candidate
from stillroom.resources.bootstrap import Bootstrap, Options
from stillroom.resources.cells import Cell, produce_cell
from stillroom.resources.progress import Step, tell
from stillroom.resources.spending import ledger_of, pool_slot
from stillroom.source.workspace import Workspace
from stillroom.store.database import open_database
from stillroom.store.home import write_atomically

if TYPE_CHECKING:
    from stillroom.analysts.claude.run import Run
    from stillroom.tools import GraphView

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
                    (bootstrap.work.path / f"{stage}.{dimension}.{CLAUDE}.json").unlink(missing_ok=True)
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


def estimate(workspace: Workspace, options: Options) -> Estimate:
    from stillroom.analysts.claude.results import Results
    from stillroom.graph.scan import scan
    from stillroom.knowledge.dimensions import choose_dimensions
    from stillroom.tools import GraphView

    settings = Settings.read(options.model, options.token_cap)
    view = GraphView(workspace, workspace.snapshots.open("graph", scan(workspace, options.max_files).snapshot))
    chosen = [
        each for each in choose_dimensions(view.sources).dimensions if each.id in (options.dimensions or [each.id])
    ]
    results, turns = Results(view), budget.turns_for(len(view.sources.files))
    unproduced = {name: "its recipes are not made yet" for name, its in results.stored().items() if not its.is_finished}
    reasons = unproduced | results.due(chosen, options.full)
    due = {each.id: reasons[each.id] for each in chosen if each.id in reasons}
    most = min(settings.token_cap, len(due) * budget.dimension_tokens(turns) + 2 * budget.WRITING_TOKENS)
    likely = min(most, len(due) * budget.LIKELY_TOKENS)
    kept = [each.id for each in chosen if each.id not in due]
    return Estimate(settings.model, settings.token_cap, due, kept, turns, likely, most)


def _started(dimension: str) -> None:
    tell(Step("dimension", dimension, "filling"))


def _write(bootstrap: Bootstrap, run: Run, due: Sequence[str]) -> None:
    from stillroom.analysts.claude import wiki
    from stillroom.analysts.claude.layers import ModelPipeline
    from stillroom.analysts.claude.results import Results

    workspace, view = bootstrap.workspace, run.view
    if wiki.DIMENSION in due:
        pages = wiki.due_pages(view, _modules(view), bootstrap.ticket.options.full)
        run.write("wiki", lambda job: wiki.write_pages(job, pages))
        prose = Results(view, wiki.WIKI).recipes()
        stale = missing_evidence(workspace, prose)
        cell = Cell(wiki.DIMENSION, wiki.WIKI, [], [page for page in prose if page.id not in stale], [])
        bootstrap.work.write_record(f"produce.{cell.dimension}.{cell.analyst}", cell)
    database, namespace = open_database(workspace.home), workspace.identity.repository
    run.write("conversations", lambda job: ModelPipeline(database, job=job).drain(namespace))


def _modules(view: GraphView) -> list[str]:
    from stillroom.delivery.outline import by_importance

    return [module.name for module in by_importance(view.panorama)]
