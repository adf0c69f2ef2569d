"""The rules that the guard is given: built-in ones, those of packs, and recipes that have a check."""

from collections.abc import Collection, Iterator, Mapping

from msgspec.structs import replace

from stillroom.errors import UsageError
from stillroom.graph.sources import Sources
from stillroom.guard.builtin import builtin_rules
from stillroom.guard.facts.check import FactCheck
from stillroom.guard.model import Rule
from stillroom.knowledge.agreed import OnError, read_agreed
from stillroom.knowledge.exports import last_export
from stillroom.knowledge.packs import all_packs, pack_rules
from stillroom.knowledge.recipe import APPROVED, Recipe
from stillroom.knowledge.stored import merged, stored_recipes
from stillroom.knowledge.wording import counts, mend
from stillroom.source.settings import CONFIG_PATH, read_config
from stillroom.source.words import nearest


def rules_for(sources: Sources, paths: Collection[str], *, mined: bool = True, on_error: OnError = None) -> list[Rule]:
    """What can apply to these files, less what the settings switch off."""
    workspace = sources.workspace
    settings = read_config(workspace).guard
    languages = {sources.files[path].language for path in paths}
    builtin = [*builtin_rules(languages), *pack_rules(sources, languages)]
    for unknown in set(settings.enable) - {rule.id for rule in builtin}:
        _expect_builtin(unknown)
    agreed = read_agreed(workspace, on_error)
    rules = [rule for rule in builtin if rule.default or rule.id in settings.enable]
    for recipe in merged(stored_recipes(workspace) if mined else {}, agreed, last_export(workspace)):
        if is_approved(recipe, agreed):
            rules += as_rules(recipe, approved=True)
        elif mined and recipe.state == "staging":
            rules += as_rules(recipe, approved=False)
    return [rule for rule in rules if rule.id not in settings.disable]


def is_approved(recipe: Recipe, agreed: Mapping[str, Recipe]) -> bool:
    """The file alone says so, so that a fresh clone gives the same verdicts."""
    return recipe.id in agreed and agreed[recipe.id].state in APPROVED


def as_rules(recipe: Recipe, approved: bool) -> Iterator[Rule]:
    """One rule, or none for a recipe with no check."""
    if check := recipe.check:
        # Every place must be known, or mending a file's first would make its second look new.
        once = isinstance(check, FactCheck) and check.once
        yield Rule(
            id=recipe.id,
            title=recipe.title,
            mend=mend(recipe),
            check=replace(check, once=False) if once else check,
            once=once,
            scope=recipe.scope,
            source="recipe" if approved else "mined",
            level="error" if approved else "warning",
            why=recipe.why,
            counts=counts(recipe),
            example=f"{recipe.example.file}:{recipe.example.line}" if recipe.example else "",
            allowed=recipe.allowed,
        )


def every_builtin() -> list[Rule]:
    return [*builtin_rules(), *(rule for pack in all_packs().values() for rule in pack.scoped_rules())]


def _expect_builtin(rule_id: str) -> None:
    known = [rule.id for rule in every_builtin()]
    if rule_id not in known:
        problem = f"guard.enable names no built-in rule `{rule_id}`"
        raise UsageError(f"{CONFIG_PATH}: {problem}; did you mean `{nearest(rule_id, known)}`?")
