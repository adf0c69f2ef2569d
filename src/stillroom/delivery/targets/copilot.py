"""GitHub Copilot. It reads AGENTS.md as well, so the rules that are there are not repeated."""

from stillroom.delivery.blocks import Page
from stillroom.delivery.material import Material, Pages, Target

_MAIN, _FOLDER = ".github/copilot-instructions.md", ".github/instructions"
_POINTER = "Follow the commands and conventions in [AGENTS.md](../AGENTS.md)."


def render(material: Material) -> Pages:
    if material.recipes:
        yield _MAIN, Page(_POINTER, shared=True)
    for name, globs, body in material.scoped:
        yield f"{_FOLDER}/stillroom-{name}.instructions.md", Page(body, f'applyTo: "{",".join(globs)}"')


TARGET = Target(render, writes=(_MAIN, f"{_FOLDER}/stillroom-*.instructions.md"), signs=(_MAIN, _FOLDER))
