"""Recipes as the last bootstrap left them in the `knowledge` snapshot, with `.stillroom/` laid over them."""

from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from stillroom.guard.model import Finding
from stillroom.knowledge.agreed import OnError, read_agreed
from stillroom.knowledge.exports import ExportRecord, last_export
from stillroom.knowledge.recipe import SERVED, Observation, Recipe
from stillroom.source.workspace import Workspace
from stillroom.store.snapshots import Snapshot

_RECIPE_COLUMNS = {
    **dict.fromkeys(("id", "dimension", "title", "state"), str),
    "conforming": int,
    "exceptions": int,
    "rank": float,
    **dict.fromkeys(("when", "do", "dont", "why", "author", "family", "reason"), str),
}
_FINDING_COLUMNS = {
    "source": str,
    "dimension": str,
    "rule": str,
    "state": str,
    "file": str,
    "line": int,
    "message": str,
}


def write_knowledge(
    snapshot: Snapshot,
    recipes: Iterable[Recipe],
    observations: Iterable[Observation] = (),
    audit_findings: Iterable[Finding] = (),
) -> None:
    """The record serves the guard and recall, which do without polars; the tables serve SQL."""
    import polars as pl

    recipes = list(recipes)
    dimension_of = {recipe.id: recipe.dimension for recipe in recipes}
    recipe_rows = [
        [
            *(getattr(recipe, name) for name in _RECIPE_COLUMNS),
            *map(_as_json, (recipe.scope, recipe.check, recipe.evidence)),
        ]
        for recipe in recipes
    ]
    finding_rows: list[tuple[object, ...]] = [
        (found.source, dimension_of.get(found.rule), found.rule, found.state, found.file, found.line, found.message)
        for found in audit_findings
    ]
    for seen in observations:
        file, line = (seen.evidence[0].file, seen.evidence[0].line) if seen.evidence else (None, None)
        finding_rows.append((seen.author, seen.dimension, None, "observation", file, line, seen.summary))
    recipe_columns = _RECIPE_COLUMNS | dict.fromkeys(("scope", "check", "evidence"), str)
    snapshot.write_table("recipes", pl.DataFrame(recipe_rows, schema=recipe_columns, orient="row"))
    snapshot.write_table("findings", pl.DataFrame(finding_rows, schema=_FINDING_COLUMNS, orient="row"))
    snapshot.write_record("recipes", recipes)


def stored_recipes(workspace: Workspace) -> dict[str, Recipe]:
    """Those of the last bootstrap, by id. What an old format left is as good as none, until the next one."""
    snapshot = workspace.snapshots.current("knowledge")
    try:
        recipes = snapshot.record("recipes", list[Recipe]) if snapshot and snapshot.has_record("recipes") else []
    except msgspec.ValidationError:
        return {}
    return {recipe.id: recipe for recipe in recipes}


def list_recipes(workspace: Workspace, on_error: OnError = None) -> list[Recipe]:
    """Every recipe of a working tree, in every state, best first."""
    return merged(stored_recipes(workspace), read_agreed(workspace, on_error), last_export(workspace))


def merged(stored: dict[str, Recipe], agreed: dict[str, Recipe], export: ExportRecord) -> list[Recipe]:
    # A decision counts only while its file is there: deleting the file, or changing branch, takes it back.
    undecided = {key: recipe for key, recipe in stored.items() if recipe.state in ("pending", "staging", "decaying")}
    recipes = {key: recipe for key, recipe in undecided.items() if not recipe.from_file}
    for key, recipe in agreed.items():
        # A file that only copies an earlier bootstrap's rule gives way to the last one's.
        if not (key in recipes and recipes[key].state == "staging" and export.is_unedited(recipe)):
            recipes[key] = _laid_over(recipe, stored.get(key))
    return ranked(recipes.values())


def ranked(recipes: Iterable[Recipe]) -> list[Recipe]:
    return sorted(recipes, key=lambda recipe: (-recipe.rank, -recipe.conforming, recipe.id))


def _laid_over(agreed: Recipe, stored: Recipe | None) -> Recipe:
    """The file has the words and the decision; the bootstrap has today's counts, and knows of decay."""
    if stored is None or agreed.state not in SERVED:
        return agreed
    if (agreed.check, agreed.scope) != (stored.check, stored.scope):
        return agreed
    if stored.state == "decaying" and agreed.evidence == stored.evidence:
        agreed = replace(agreed, state="decaying", reason=stored.reason)
    return replace(agreed, conforming=stored.conforming, exceptions=stored.exceptions)


def _as_json(value: object) -> str | None:
    return None if value is None else msgspec.json.encode(value).decode()
