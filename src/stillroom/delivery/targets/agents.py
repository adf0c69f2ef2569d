"""AGENTS.md, which every agent loads: the commands, and the few rules that a newcomer would break."""

from stillroom.delivery.blocks import Page
from stillroom.delivery.markdown import section
from stillroom.delivery.material import Material, Pages, Target
from stillroom.delivery.wording import rule_lists

AGENTS = "AGENTS.md"
_MORE = (
    'Where stillroom is installed, `stillroom recall "TASK"` gives the files and further rules for a task, '
    "and `stillroom guard` checks your changes."
)


def render(material: Material) -> Pages:
    if material.recipes:
        yield AGENTS, Page(section("Project conventions", _MORE, rule_lists(material.always, 3)), shared=True)


TARGET = Target(render, writes=(AGENTS,))
