"""The end of a bootstrap: its cells become the published knowledge, and its outcome is recorded."""

from stillroom.knowledge.audit import Audit
from stillroom.knowledge.consolidation import Consolidated, consolidate
from stillroom.knowledge.stored import write_knowledge
from stillroom.memory import upkeep
from stillroom.memory.model import Candidate
from stillroom.resources.bootstrap import Bootstrap
from stillroom.resources.cells import CELLS, Cell, current_cells, due_dimensions, finished_cells
from stillroom.resources.claude import failed_dimensions
from stillroom.resources.inputs import source_stamp
from stillroom.store.roster import Roster
from stillroom.store.snapshots import Snapshot, fingerprint

_FINDING_IMPORTANCE = 5


def publish_knowledge(bootstrap: Bootstrap) -> tuple[Snapshot, Consolidated, upkeep.Consolidated]:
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
    memories = [memory for cell in cells for memory in _memories(cell)]
    return snapshot, kept, upkeep.consolidate_repository(workspace, memories)


def complete(bootstrap: Bootstrap) -> None:
    workspace = bootstrap.workspace
    workspace.snapshots.publish("bootstrap", bootstrap.work)
    finished = {cell.dimension for cell in finished_cells(bootstrap)} - failed_dimensions(bootstrap)
    unfilled = [dimension for dimension in due_dimensions(bootstrap) if dimension not in finished]
    Roster(workspace.home).update(
        workspace.identity.key,
        bootstrap.ticket.token,
        state="completed_with_errors" if unfilled else "completed",
        problem=f"not filled: {', '.join(unfilled)}" if unfilled else "",
        stamp=source_stamp(workspace, bootstrap.ticket.stamp),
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
