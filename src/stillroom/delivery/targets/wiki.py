"""A wiki for people: an overview, the architecture, the conventions, and a page a module."""

from collections.abc import Iterator
from functools import partial
from urllib.parse import quote

from stillroom.delivery.blocks import Page
from stillroom.delivery.markdown import bullets, code, paragraphs, raw_table, section, sentence, slugs
from stillroom.delivery.material import Material, Pages, Target
from stillroom.delivery.outline import Part, direct_uses
from stillroom.delivery.structure import Naming, cycles, diagram, essentials, layers
from stillroom.delivery.wording import COMMAND, rule_in_full, rule_line, rule_lists
from stillroom.knowledge.dimensions import all_dimensions

FOLDER = "docs/wiki"
_NEIGHBOURS = 8
"""On each side of a module's diagram; the lists below it have them all."""


def render(material: Material) -> Pages:
    outline = material.outline
    names = sorted(part.name for part in outline.modules)
    pages = {name: f"{slug}.md" for name, slug in zip(names, slugs(names), strict=True)}
    module, neighbour = partial(_module_link, pages, "modules/"), partial(_module_link, pages, "")
    shape = paragraphs(diagram(direct_uses(outline.main_modules)), layers(outline, module))
    topics = {
        "architecture": paragraphs(material.prose(), shape, section("Cycles", cycles(outline, module))),
        "conventions": paragraphs(*_conventions(material)),
    }
    rows = [(module(part.name), sentence(part.role)) for part in sorted(outline.modules, key=lambda part: part.name)]
    overview = paragraphs(
        essentials(outline, partial(_file_link, "../../")),
        section("Pages", bullets(f"[{name.title()}]({name}.md)" for name, body in topics.items() if body)),
        rule_lists((recipe for recipe in material.recipes if recipe.family == COMMAND), 2),
        section("Modules", raw_table(("module", "role"), rows) if rows else ""),
    )
    if overview:
        yield f"{FOLDER}/README.md", Page(section("Overview", overview, level=1))
    for name, body in topics.items():
        if body:
            yield f"{FOLDER}/{name}.md", Page(section(name.title(), "[Overview](README.md)", body, level=1))
    for part in outline.modules:
        yield f"{FOLDER}/modules/{pages[part.name]}", Page(_module_page(material, part, neighbour))


def _conventions(material: Material) -> Iterator[str]:
    for dimension in all_dimensions().values():
        yield section(dimension.title, *(rule_in_full(recipe, 3) for recipe in material.of_dimension(dimension.id)))


def _module_page(material: Material, part: Part, link: Naming) -> str:
    modules = material.outline.modules
    users = [other.name for other in modules if part.name in other.uses]
    main = {other.name for other in modules if other.main}
    above, below = (sorted(names, key=lambda name: name not in main)[:_NEIGHBOURS] for names in (users, part.uses))
    definitions = [
        (code(each.name), _file_link("../../../", each.file), sentence(each.summary)) for each in part.definitions
    ]
    rules = [r for r in material.recipes if any(f"{part.name}/".startswith(f"{path}/") for path in r.scope.paths)]
    return section(
        code(part.name),
        f"[Overview](../README.md) · role: {sentence(part.role)} · layer {part.layer}",
        material.prose(part.name),
        diagram([*((user, part.name) for user in above), *((part.name, used) for used in below)], "LR"),
        section("Most used", raw_table(("definition", "file", "summary"), definitions) if definitions else ""),
        section("Uses", bullets(map(link, part.uses))),
        section("Used by", bullets(map(link, sorted(users)))),
        section("Conventions here", bullets(map(rule_line, rules))),
        level=1,
    )


def _module_link(pages: dict[str, str], folder: str, name: str) -> str:
    return f"[{code(name)}]({folder}{pages[name]})" if name in pages else code(name)


def _file_link(root: str, path: str) -> str:
    return f"[{code(path)}]({root}{quote(path)})"


TARGET = Target(render, writes=(f"{FOLDER}/*.md", f"{FOLDER}/modules/*.md"), needs_outline=True)
