"""The phases that publish what the analysts found."""

import dagster as dg

from stillroom.assets.metadata import Result, checked, described, made, markdown_table, recipes_preview
from stillroom.delivery.preview import publish_preview
from stillroom.knowledge.audit import Audit
from stillroom.knowledge.consolidation import consolidate
from stillroom.knowledge.evidence import missing_evidence
from stillroom.knowledge.recipe import SERVED
from stillroom.knowledge.stored import write_knowledge
from stillroom.memory.model import Candidate
from stillroom.memory.upkeep import consolidate_repository
from stillroom.resonance.model import Rebuilt
from stillroom.resonance.rebuild import rebuild_matrix
from stillroom.resources.bootstrap import Bootstrap
from stillroom.resources.cells import CELLS, Cell, current_cells, due_dimensions, finished_cells
from stillroom.resources.inputs import source_stamp
from stillroom.store.roster import Roster
from stillroom.store.snapshots import fingerprint

ROW_SUM_TOLERANCE = 1e-5
_FINDING_IMPORTANCE = 5


def consolidation(bootstrap: Bootstrap) -> Result:
    """Recipes without duplicates, and findings distilled into memories. The rules are published here."""
    workspace, cells = bootstrap.workspace, current_cells(bootstrap)
    kept = consolidate(bootstrap.sources, [recipe for cell in cells for recipe in cell.recipes])
    findings = bootstrap.work.record("guard", Audit).findings if bootstrap.work.has_record("guard") else []
    snapshot = workspace.snapshots.start(
        "knowledge", fingerprint(bootstrap.ticket.stamp, cells, kept.recipes, findings)
    )
    if not snapshot.has_record(CELLS):
        write_knowledge(snapshot, kept.recipes, [found for cell in cells for found in cell.observations], findings)
        snapshot.write_record(CELLS, cells)
    workspace.snapshots.publish("knowledge", snapshot)
    memories = consolidate_repository(workspace, [memory for cell in cells for memory in _memories(cell)])
    served = [recipe for recipe in kept.recipes if recipe.state in SERVED]
    moved = missing_evidence(workspace, served)
    places = ((recipe, f"{place.file}:{place.line}") for recipe, evidence in moved.items() for place in evidence)
    return made(
        fingerprint(snapshot.id, memories.version),
        checked(
            "evidence_in_place", not moved, recipes=len(served), missing=markdown_table(("recipe", "cited"), places)
        ),
        **described(snapshot, "recipes"),
        recipes=recipes_preview(served),
        dropped=markdown_table(("recipe", "why"), ((each.recipe.title, each.reason) for each in kept.dropped)),
        memories=memories.active,
        memory_actions=memories.actions,
    )


def resonance_matrix(bootstrap: Bootstrap) -> Result:
    """The matrix behind `recall`, from the graph, git history, recipes, memories and what agents used."""
    return matrix_result(rebuild_matrix(bootstrap.workspace, full=bootstrap.ticket.options.full))


def matrix_result(matrix: Rebuilt) -> Result:
    return made(
        matrix.snapshot,
        checked("rows_sum_to_one", matrix.row_sum_error < ROW_SUM_TOLERANCE, largest_error=matrix.row_sum_error),
        nodes=matrix.nodes,
        edges=matrix.edges,
        events=matrix.events,
        new_events=matrix.new_events,
        map=dg.MetadataValue.md(matrix.map_markdown),
    )


def delivery(bootstrap: Bootstrap) -> Result:
    """The instruction files, rendered into the store as a preview. Nothing is written into the repository."""
    workspace = bootstrap.workspace
    preview = publish_preview(workspace)
    workspace.snapshots.publish("bootstrap", bootstrap.work)
    finished = {cell.dimension for cell in finished_cells(bootstrap)}
    unfilled = [dimension for dimension in due_dimensions(bootstrap) if dimension not in finished]
    Roster(workspace.home).update(
        workspace.identity.key,
        bootstrap.ticket.token,
        state="completed_with_errors" if unfilled else "completed",
        problem=f"not filled: {', '.join(unfilled)}" if unfilled else "",
        stamp=source_stamp(workspace, bootstrap.ticket.stamp),
    )
    return made(
        preview.version,
        folder=dg.MetadataValue.path(preview.folder),
        files=list(preview.files),
        instructions=dg.MetadataValue.md(preview.files["AGENTS.md"]),
    )


def _memories(cell: Cell) -> list[Candidate]:
    """A finding that became a recipe is recalled as that recipe, and one that was refuted is not worth keeping."""
    judged = {recipe.title for recipe in (*cell.recipes, *(each.recipe for each in cell.rejected))}
    return [
        Candidate(
            found.summary,
            "insight",
            _FINDING_IMPORTANCE,
            f"finding:{cell.dimension}/{fingerprint(found.summary)}",
            files=tuple(dict.fromkeys(place.file for place in found.evidence)),
        )
        for found in cell.observations
        if found.summary not in judged
    ]
