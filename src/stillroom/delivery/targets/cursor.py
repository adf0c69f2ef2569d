"""Cursor: project rules that attach by path, and a pattern file a topic for the agent to ask for."""

from stillroom.delivery.blocks import Page
from stillroom.delivery.markdown import paragraphs, section
from stillroom.delivery.material import Material, Pages, Target
from stillroom.delivery.structure import layers
from stillroom.delivery.wording import rule_in_full
from stillroom.knowledge.dimensions import all_dimensions

_PREFIX = ".cursor/rules/stillroom-"
_ABOUT_CALLS = ("layering", "wrapper", "confinement")


def render(material: Material) -> Pages:
    for name, globs, body in material.scoped:
        # Cursor would take quotes for a part of the pattern.
        yield f"{_PREFIX}rules-{name}.mdc", Page(body, f"globs: {', '.join(globs)}\nalwaysApply: false")
    about_calls = [recipe for recipe in material.recipes if recipe.family in _ABOUT_CALLS]
    calls = paragraphs(section("Layers", layers(material.outline)), *map(rule_in_full, about_calls))
    yield from _patterns("call-architecture", "Which module may call which", calls)
    for dimension in all_dimensions().values():
        recipes = (recipe for recipe in material.of_dimension(dimension.id) if recipe.family not in _ABOUT_CALLS)
        yield from _patterns(dimension.id, dimension.title, paragraphs(*map(rule_in_full, recipes)))


def _patterns(topic: str, title: str, body: str) -> Pages:
    if body:
        front_matter = f"description: {title} in this project\nalwaysApply: false"
        yield f"{_PREFIX}patterns-{topic}.mdc", Page(section(title, body, level=1), front_matter)


TARGET = Target(render, writes=(f"{_PREFIX}*.mdc",), signs=(".cursor", ".cursorrules"), needs_outline=True)
