"""AGENTS.md: the conventions that a newcomer is most likely to get wrong."""

from collections.abc import Iterable

from stillroom.delivery.markdown import sentence
from stillroom.knowledge.dimensions import all_dimensions
from stillroom.knowledge.recipe import SERVED, Recipe

MOST_RULES = 40


def render_instructions(recipes: Iterable[Recipe]) -> str:
    """`recipes` come best first. Only those that are served as fact are written."""
    served = [recipe for recipe in recipes if recipe.state in SERVED][:MOST_RULES]
    lines = ["# Conventions", "", "`stillroom guard` checks changed code against these."]
    for dimension in all_dimensions().values():
        if rules := [_rule(recipe) for recipe in served if recipe.dimension == dimension.id]:
            lines += ["", f"## {dimension.title}", "", *rules]
    return "\n".join(lines if served else [*lines[:2], "None has been found yet."]) + "\n"


def _rule(recipe: Recipe) -> str:
    example = f" Example: `{recipe.example.file}:{recipe.example.line}`." if recipe.example else ""
    return f"- {sentence(recipe.title.rstrip('.') + '.' + example)}"
