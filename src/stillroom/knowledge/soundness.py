"""Mistakes in a recipe that show without looking at the repository."""

from stillroom.guard.faults import fault_in
from stillroom.knowledge.dimensions import dimension_ids
from stillroom.knowledge.recipe import STATES, Recipe
from stillroom.source.words import nearest


def fault_in_recipe(recipe: Recipe) -> tuple[str, str] | None:
    """The key at fault, with what is wrong and how to mend it."""
    if not recipe.title.strip():
        return "title", "the title is empty; say the rule in one sentence"
    if recipe.state not in STATES:
        return "state", f"unknown state `{recipe.state}`; use one of {', '.join(STATES)}"
    if recipe.dimension not in dimension_ids():
        meant = nearest(recipe.dimension, dimension_ids())
        return "dimension", f"unknown dimension `{recipe.dimension}`; did you mean `{meant}`?"
    if not 0 <= recipe.rank <= 1:
        return "rank", "the rank is a number from 0 to 1"
    for key, count in (("conforming", recipe.conforming), ("exceptions", recipe.exceptions)):
        if not 0 <= count < 1 << 31:
            return key, f"`{key}` is a count of places; remove the line, and the next bootstrap measures it"
    return fault_in(recipe.check, recipe.scope)
