"""Which of the families' recipes are kept, and in what order."""

from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from stillroom.guard.facts.check import FactCheck, patterns_of
from stillroom.knowledge.recipe import Recipe

MIN_RANK = 0.12
_FADE = {
    "rival": 0.985,
    "habit": 0.975,
    "spelling": 0.975,
    "command": 0.93,
    "project": 0.95,
    "wrapper": 0.94,
    "sibling": 0.9,
}
_USUAL_FADE = 0.88
"""Each further recipe of a family is worth this much of the last, so that no family fills the top ranks alone."""
_QUOTAS = {"rival": 80, "habit": 45, "spelling": 40, "wrapper": 35, "change": 6}
_USUAL_QUOTA = 15
_ABOUT_NAMES = ("wrapper", "testing", "layout", "pattern", "mirror")
_REPEATED = 0.5
"""What is left of a recipe's rank if a better one already sends the reader to the same name."""


def shortlist(found: list[Recipe]) -> list[Recipe]:
    required = {name for recipe in found if recipe.family in ("wrapper", "rival") for name in _names(recipe)[:1]}
    told: set[str] = set()
    seen: Counter[str] = Counter()
    kept: dict[str, Recipe] = {}
    for recipe in _best_first(found):
        subject = set(_names(recipe)[:1] if recipe.family in _ABOUT_NAMES else ())
        rank = recipe.rank * _FADE.get(recipe.family, _USUAL_FADE) ** seen[recipe.family]
        has_room = seen[recipe.family] < _QUOTAS.get(recipe.family, _USUAL_QUOTA)
        is_said = (not recipe.check and subject & required) or _is_settled(recipe, kept.values())
        if not is_said and recipe.rank >= MIN_RANK and rank >= MIN_RANK / 2 and has_room and recipe.id not in kept:
            seen[recipe.family] += 1
            kept[recipe.id] = replace(recipe, rank=round(rank * (_REPEATED if subject & told else 1), 4))
            told.update(_names(recipe) if recipe.check else ())
    return _best_first(list(kept.values()))


def _is_settled(recipe: Recipe, better: Iterable[Recipe]) -> bool:
    """A ban on names that a better recipe already forbids everywhere, or even asks for."""
    banned = _patterns(recipe, "forbid") if recipe.family in ("habit", "confinement") else set()
    return bool(banned) and any(
        banned & _patterns(one, "expect") or (banned <= _patterns(one, "forbid") and not one.scope.paths)
        for one in better
        if set(recipe.scope.roles) <= set(one.scope.roles) and one.scope.languages == recipe.scope.languages
    )


def _patterns(recipe: Recipe, side: str) -> set[str]:
    names = getattr(recipe.check, side).get("name", []) if isinstance(recipe.check, FactCheck) else []
    return {name.removesuffix(".*") for name in patterns_of(names)}


def _names(recipe: Recipe) -> list[str]:
    return [name for name in recipe.do.split("`")[1::2] if "/" not in name]


def _best_first(recipes: list[Recipe]) -> list[Recipe]:
    return sorted(recipes, key=lambda recipe: (-recipe.rank, recipe.id))
