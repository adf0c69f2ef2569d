"""Agent Skills: one for each broad dimension, and one for the project profile."""

import json

from stillroom.delivery.blocks import Page
from stillroom.delivery.markdown import paragraphs, section
from stillroom.delivery.material import Material, Pages, Target
from stillroom.delivery.structure import cycles, essentials, layers
from stillroom.delivery.wording import rule_in_full
from stillroom.knowledge.dimensions import all_dimensions

_FOLDERS = (".agents/skills", ".claude/skills")
"""It takes both to reach every client."""
_MOST_RULES = 40
_OCCASIONS = {
    "architecture": "adding a module, moving code or importing across modules",
    "coding-standards": "writing or reviewing code",
    "agent-guidelines": "preparing or finishing a change",
}


def render(material: Material) -> Pages:
    outline = material.outline
    for dimension in all_dimensions().values():
        if dimension.skill:
            shape = section("Layers", layers(outline), cycles(outline)) if dimension.id == "architecture" else ""
            body = paragraphs(*map(rule_in_full, material.of_dimension(dimension.id)[:_MOST_RULES]), shape)
            occasion = _OCCASIONS.get(dimension.id, "working on that subject")
            yield from _skill(dimension.id, dimension.title, occasion, body)
    profile = paragraphs(essentials(outline), section("Modules", layers(outline)))
    yield from _skill("project-profile", "Languages, entry points and modules", "looking for where code lives", profile)


def _skill(topic: str, title: str, occasion: str, body: str) -> Pages:
    name, description = f"stillroom-{topic}", f"{title} of this project. Use when {occasion}."
    # In a skill, Claude Code runs a code span that follows an exclamation mark.
    text = section(title, body, level=1).replace("!`", "! `")
    for folder in _FOLDERS if body else ():
        yield f"{folder}/{name}/SKILL.md", Page(text, f"name: {name}\ndescription: {json.dumps(description)}")


TARGET = Target(
    render,
    writes=tuple(f"{folder}/stillroom-*/SKILL.md" for folder in _FOLDERS),
    signs=(*_FOLDERS, ".codex/skills", ".cursor/skills", ".github/skills"),
    needs_outline=True,
)
