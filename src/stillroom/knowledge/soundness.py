"""Mistakes in a recipe that show without looking at the repository."""

from difflib import get_close_matches

from stillroom.guard.faults import fault_in
from stillroom.knowledge.dimensions import dimension_ids
from stillroom.knowledge.recipe import STATES, Recipe


def fault_in_recipe(recipe: Recipe) -> tuple[str, str] | None:
    """The key at fault, with what is wrong and how to mend it."""
    if not recipe.title.strip():
        return "title", "the title is empty; say the rule in one sentence"
    if recipe.state not in STATES:
        return "state", f"unknown state `{recipe.state}`; use one of {', '.join(STATES)}"
    if recipe.dimension not in dimension_ids():
        nearest = get_close_matches(recipe.dimension.lower(), dimension_ids(), n=1, cutoff=0)[0]
        return "dimension", f"unknown dimension `{recipe.dimension}`; did you mean `{nearest}`?"
    return fault_in(recipe.check, recipe.scope)
