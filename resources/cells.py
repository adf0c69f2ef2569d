"""A cell is one dimension of one repository, as one analyst filled it."""

import msgspec

from stillroom.analysts.analyst import Analysis, Analyst, Study
from stillroom.knowledge.dimensions import Plan
from stillroom.knowledge.recipe import MINER, Observation, Recipe, Rejection
from stillroom.knowledge.verification import verify
from stillroom.resources.bootstrap import Bootstrap
from stillroom.source.workspace import Workspace

CELLS = "cells"
"""The knowledge snapshot's record of what it was consolidated from."""


class Cell(msgspec.Struct, frozen=True):
    dimension: str
    analyst: str
    observations: list[Observation]
    recipes: list[Recipe]
    rejected: list[Rejection]


def plan_of(bootstrap: Bootstrap) -> Plan:
    return bootstrap.earlier("dimensions", Plan)


def due_dimensions(bootstrap: Bootstrap) -> list[str]:
    """Those that are switched on and were asked for, in tier order."""
    chosen = bootstrap.ticket.options.dimensions
    return [each.id for tier in plan_of(bootstrap).tiers for each in tier if not chosen or each.id in chosen]


def analyze_cell(bootstrap: Bootstrap, analyst: Analyst, dimension: str) -> Analysis:
    name = _record_name("analyze", dimension, analyst.name)
    return bootstrap.once(name, Analysis, lambda: analyst.analyze(_study(bootstrap), dimension))


def produce_cell(bootstrap: Bootstrap, analyst: Analyst, dimension: str) -> Cell:
    def produce() -> Cell:
        analysis = analyze_cell(bootstrap, analyst, dimension)
        candidates = analyst.produce(_study(bootstrap), analysis)
        verdicts = verify(bootstrap.sources, candidates, counted=analyst.name == MINER)
        return Cell(dimension, analyst.name, analysis.findings, verdicts.accepted, verdicts.rejected)

    return bootstrap.once(_record_name("produce", dimension, analyst.name), Cell, produce)


def keep_cell(bootstrap: Bootstrap, cell: Cell) -> None:
    """For one that was filled outside `produce_cell`."""
    bootstrap.work.write_record(_record_name("produce", cell.dimension, cell.analyst), cell)


def reopen_stage(bootstrap: Bootstrap, stage: str, dimension: str, analyst: str) -> None:
    """Have it done again, though the content is the same."""
    (bootstrap.work.path / f"{_record_name(stage, dimension, analyst)}.json").unlink(missing_ok=True)


def finished_cells(bootstrap: Bootstrap) -> list[Cell]:
    work = bootstrap.work
    return [work.record(path.stem, Cell) for path in sorted(work.path.glob("produce.*.json"))]


def current_cells(bootstrap: Bootstrap) -> list[Cell]:
    """This bootstrap's cells. One that failed, or was not asked for, keeps what it last had."""
    off = plan_of(bootstrap).off
    cells = [*_published_cells(bootstrap.workspace), *finished_cells(bootstrap)]
    latest = {(cell.dimension, cell.analyst): cell for cell in cells if cell.dimension not in off}
    return [latest[key] for key in sorted(latest)]


def _published_cells(workspace: Workspace) -> list[Cell]:
    snapshot = workspace.snapshots.current("knowledge")
    try:
        return snapshot.record(CELLS, list[Cell]) if snapshot else []
    except (FileNotFoundError, msgspec.DecodeError):  # An old format is rebuilt.
        return []


def _record_name(stage: str, dimension: str, analyst: str) -> str:
    return f"{stage}.{dimension}.{analyst}"


def _study(bootstrap: Bootstrap) -> Study:
    return Study(bootstrap.workspace, bootstrap.graph, bootstrap.work)
