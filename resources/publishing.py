"""The end of a bootstrap: its cells become the published knowledge, and its outcome is recorded."""

from stillroom.analysts.claude.settings import CLAUDE
from stillroom.knowledge.agreed import read_agreed
from stillroom.knowledge.audit import Audit
from stillroom.knowledge.consolidation import Consolidated, consolidate
from stillroom.knowledge.stored import write_knowledge
from stillroom.memory import upkeep
from stillroom.resources.bootstrap import Bootstrap
from stillroom.resources.cells import CELLS, current_cells, due_dimensions, finished_cells, plan_of
from stillroom.resources.claude import failed_dimensions, memories_from
from stillroom.resources.inputs import source_stamp
from stillroom.store.roster import Roster
from stillroom.store.snapshots import Snapshot, fingerprint

_PARTLY_CURRENT = "partial"
"""It equals no tree's stamp, so the dimensions that were left out still count as due."""


def publish_knowledge(bootstrap: Bootstrap) -> tuple[Snapshot, Consolidated, upkeep.Consolidated]:
    workspace, cells = bootstrap.workspace, current_cells(bootstrap)
    recipes = [recipe for cell in cells for recipe in cell.recipes]
    # Measuring one recipe that the miner did not count reads every file.
    name = f"consolidated-{fingerprint(recipes, read_agreed(workspace, lambda _: None))}"
    kept = bootstrap.once(name, Consolidated, lambda: consolidate(bootstrap.sources, recipes))
    findings = bootstrap.work.record("guard", Audit).findings if bootstrap.work.has_record("guard") else []
    snapshot = workspace.snapshots.start(
        "knowledge", fingerprint(bootstrap.ticket.stamp, cells, kept.recipes, findings)
    )
    if not snapshot.has_record(CELLS):
        write_knowledge(snapshot, kept.recipes, [found for cell in cells for found in cell.observations], findings)
        snapshot.write_record(CELLS, cells)
    workspace.snapshots.publish("knowledge", snapshot)
    # Each of the miner's findings is a recipe, and is recalled as one.
    memories = memories_from(workspace, [cell.dimension for cell in cells if cell.analyst == CLAUDE])
    return snapshot, kept, upkeep.consolidate_repository(workspace, memories)


def complete(bootstrap: Bootstrap) -> None:
    workspace = bootstrap.workspace
    workspace.snapshots.publish("bootstrap", bootstrap.work)
    failed = failed_dimensions(bootstrap)
    finished = {cell.dimension for cell in finished_cells(bootstrap)} - failed.keys()
    why = "".join(f" ({reason})" for reason in list(failed.values())[-1:])
    unfilled = [dimension for dimension in due_dimensions(bootstrap) if dimension not in finished]
    is_whole = {each.id for tier in plan_of(bootstrap).tiers for each in tier} <= {*finished, *unfilled}
    Roster(workspace.home).update(
        workspace.identity.key,
        bootstrap.ticket.token,
        state="completed_with_errors" if unfilled else "completed",
        problem=f"not filled: {', '.join(unfilled)}{why}" if unfilled else "",
        stamp=source_stamp(workspace, bootstrap.ticket.stamp) if is_whole else _PARTLY_CURRENT,
    )
