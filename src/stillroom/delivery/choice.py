"""Which rules and targets are exported. The choice is kept in `.stillroom/`, and files are rendered from that alone."""

from collections.abc import Iterable
from typing import Literal, TypeVar

import msgspec

from stillroom.delivery.wording import COMMAND, rule_in_full
from stillroom.delivery.writing import existing_text
from stillroom.knowledge.exports import ExportRecord, digest
from stillroom.knowledge.recipe import MINER, PERSON, SERVED, Recipe
from stillroom.knowledge.stored import merged
from stillroom.source.settings import parse_toml
from stillroom.source.workspace import AGREED_FOLDER, Workspace

T = TypeVar("T")

OUTLINE = f"{AGREED_FOLDER}/outline.toml"
MOST_MINED = 60
LEAST_RANK = 0.2


class RuleChange(msgspec.Struct, frozen=True):
    id: str
    action: Literal["added", "changed", "dropped"]
    title: str


def choose(
    record: ExportRecord, agreed: dict[str, Recipe], stored: dict[str, Recipe]
) -> tuple[ExportRecord, dict[str, Recipe]]:
    """The record and the recipes of `.stillroom/` after choosing again. What people decided or edited stays."""
    theirs = {key: recipe for key, recipe in agreed.items() if not record.is_unedited(recipe)}
    today = merged(stored, theirs, record)
    mined = [r for r in today if r.id not in theirs and r.state == "staging" and r.author == MINER]
    commands = [recipe for recipe in mined if recipe.family == COMMAND]
    rules = [recipe for recipe in mined if recipe.family != COMMAND and recipe.rank >= LEAST_RANK][:MOST_MINED]
    # A file keeps three places of the rank, and what is rendered must not depend on more.
    chosen = {recipe.id: msgspec.structs.replace(recipe, rank=round(recipe.rank, 3)) for recipe in commands + rules}
    withheld = sorted(recipe.id for recipe in today if recipe.state == "decaying" and recipe.id in theirs)
    return ExportRecord(record.targets, withheld, {key: digest(chosen[key]) for key in sorted(chosen)}), theirs | chosen


def exported(record: ExportRecord, agreed: dict[str, Recipe]) -> list[Recipe]:
    """Best first. A model's words need a person's approval, whatever else their file says."""
    served = (recipe for recipe in agreed.values() if recipe.state in SERVED and recipe.id not in record.withheld)
    allowed = (recipe for recipe in served if recipe.state != "staging" or recipe.author in (MINER, PERSON))
    return sorted(allowed, key=lambda recipe: (-recipe.rank, recipe.id))


def differences(before: Iterable[Recipe], after: Iterable[Recipe]) -> list[RuleChange]:
    old, changes = {recipe.id: recipe for recipe in before}, []
    for recipe in after:
        if (was := old.pop(recipe.id, None)) is None:
            changes.append(RuleChange(recipe.id, "added", recipe.title))
        elif (rule_in_full(was), was.scope) != (rule_in_full(recipe), recipe.scope):
            changes.append(RuleChange(recipe.id, "changed", recipe.title))
    return changes + [RuleChange(recipe.id, "dropped", recipe.title) for recipe in old.values()]


def read_recorded(workspace: Workspace, name: str, shape: type[T]) -> T | None:
    text = existing_text(workspace, name).removeprefix("\ufeff")
    return parse_toml(text, shape, name) if text else None


def as_toml(value: msgspec.Struct) -> str:
    import tomlkit

    heading = "# Written by `stillroom export`. Commit it, so that everyone gets the same files.\n"
    return heading + tomlkit.dumps(msgspec.to_builtins(value))
