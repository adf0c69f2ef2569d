"""Which of the families' recipes are kept, and in what order."""

from collections import Counter

from msgspec.structs import replace

from stillroom.knowledge.recipe import Recipe

MIN_RANK = 0.12
_FADE = {"rival": 0.985, "habit": 0.96, "command": 0.93, "project": 0.95, "wrapper": 0.92}
_USUAL_FADE = 0.85
"""Each further recipe of a family is worth this much of the last, so that no family fills the top ranks alone."""
_QUOTAS = {"rival": 80, "habit": 30, "wrapper": 25, "sibling": 15, "confinement": 15, "style": 12, "change": 4}
_USUAL_QUOTA = 8


def shortlist(found: list[Recipe]) -> list[Recipe]:
    required = {_first_name(recipe) for recipe in found if recipe.family in ("wrapper", "rival")} - {""}
    seen: Counter[str] = Counter()
    kept: dict[str, Recipe] = {}
    for recipe in _best_first(found):
        rank = round(recipe.rank * _FADE.get(recipe.family, _USUAL_FADE) ** seen[recipe.family], 4)
        has_room = seen[recipe.family] < _QUOTAS.get(recipe.family, _USUAL_QUOTA)
        is_said = recipe.family in ("layout", "testing") and not recipe.check and _first_name(recipe) in required
        if not is_said and recipe.rank >= MIN_RANK and rank >= MIN_RANK / 2 and has_room and recipe.id not in kept:
            seen[recipe.family] += 1
            kept[recipe.id] = replace(recipe, rank=rank)
    return _best_first(list(kept.values()))


def _first_name(recipe: Recipe) -> str:
    return recipe.do.partition("`")[2].partition("`")[0]


def _best_first(recipes: list[Recipe]) -> list[Recipe]:
    return sorted(recipes, key=lambda recipe: (-recipe.rank, recipe.id))
