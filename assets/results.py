"""The phases that publish what the analysts found."""

import dagster as dg

from stillroom.assets.metadata import Result, checked, described, made, markdown_table, recipes_preview
from stillroom.delivery.preview import publish_preview
from stillroom.knowledge.evidence import missing_evidence
from stillroom.knowledge.recipe import SERVED
from stillroom.resonance.model import Rebuilt
from stillroom.resonance.rebuild import rebuild_matrix
from stillroom.resources.bootstrap import Bootstrap
from stillroom.resources.publishing import complete, publish_knowledge
from stillroom.store.snapshots import fingerprint

ROW_SUM_TOLERANCE = 1e-5


def consolidation(bootstrap: Bootstrap) -> Result:
    """Recipes without duplicates, and findings distilled into memories. The rules are published here."""
    snapshot, kept, memories = publish_knowledge(bootstrap)
    served = [recipe for recipe in kept.recipes if recipe.state in SERVED]
    moved = missing_evidence(bootstrap.workspace, served)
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
    preview = publish_preview(bootstrap.workspace)
    complete(bootstrap)
    return made(
        preview.version,
        folder=dg.MetadataValue.path(preview.folder),
        files=list(preview.files),
        instructions=dg.MetadataValue.md(preview.files["AGENTS.md"]),
    )
