"""What `export` chose, and which of the recipe files that it wrote are still as it left them."""

import msgspec

from stillroom.errors import UsageError
from stillroom.knowledge.recipe import Recipe
from stillroom.source.settings import read_settings
from stillroom.source.workspace import AGREED_FOLDER, Workspace
from stillroom.store.snapshots import fingerprint

EXPORT_RECORD = f"{AGREED_FOLDER}/export.toml"


class ExportRecord(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    targets: list[str]
    withheld: list[str] = []
    """Recipes that were decaying when the rules were last chosen."""
    mined: dict[str, str] = {}
    """The recipes that export put in `recipes/`, each with a digest by which an edit to its file is known."""

    def is_unedited(self, recipe: Recipe) -> bool:
        return recipe.id in self.mined and self.mined[recipe.id] == digest(recipe)


def last_export(workspace: Workspace) -> ExportRecord:
    """Empty if there was none, or if its record has a mistake, which is for `export` to report."""
    try:
        return read_settings(workspace, EXPORT_RECORD, ExportRecord) or ExportRecord([])
    except UsageError:
        return ExportRecord([])


def digest(recipe: Recipe) -> str:
    words = (recipe.title, recipe.when, recipe.do, recipe.dont, recipe.why, recipe.dimension)
    return fingerprint(recipe.state, words, recipe.scope, recipe.check, recipe.rank)[:8]
