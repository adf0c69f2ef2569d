"""What a delivery target is, and what it is given to write from."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from stillroom.analysts.claude.settings import PROSE
from stillroom.delivery.blocks import Page
from stillroom.delivery.markdown import paragraphs, slugs
from stillroom.delivery.outline import Outline
from stillroom.delivery.wording import COMMAND, lasting, rule_line, rule_lists
from stillroom.guard.scope import Scope
from stillroom.knowledge.recipe import Recipe
from stillroom.source.workspace import Workspace
from stillroom.syntax.languages import BY_EXTENSION, language_name

ALWAYS_BYTES = 2_700
"""Rules that are full of names take a token for each three bytes or more. The rest of the 1,500 tokens that may
always be loaded go to markers, and to the descriptions of skills and pattern files."""
MOST_ALWAYS = 14
LEAST_ALWAYS_RANK = 0.35
_NOT_IN_A_GLOB = re.compile(r"[^\w/*?.@+-]")

Pages = Iterable[tuple[str, Page]]


class Scoped(NamedTuple):
    """Rules that load with the same files."""

    name: str
    globs: list[str]
    body: str


@dataclass(frozen=True)
class Material:
    workspace: Workspace
    exported: list[Recipe]
    outline: Outline

    @cached_property
    def recipes(self) -> list[Recipe]:
        """The rules, best first."""
        return [recipe for recipe in self.exported if recipe.family != PROSE]

    def prose(self, module: str = "") -> str:
        """What was approved for the wiki about a module or, with none, about the architecture."""
        texts = (r.do for r in self.exported if r.family == PROSE and "".join(r.scope.paths) == module)
        return paragraphs(*(lasting(paragraph) for text in texts for paragraph in text.split("\n\n")))

    @cached_property
    def always(self) -> list[Recipe]:
        """The commands, then what people approved, then what a newcomer is likeliest to break, while they fit."""
        chosen: dict[str, Recipe] = {}
        for recipe in sorted(self.recipes, key=lambda recipe: (recipe.family != COMMAND, recipe.state == "staging")):
            rules = sum(each.family != COMMAND for each in chosen.values())
            is_due = recipe.rank >= LEAST_ALWAYS_RANK and rules < MOST_ALWAYS
            if is_due or recipe.family == COMMAND or recipe.state != "staging":
                size = len(rule_lists(chosen.values(), 3).encode()) + len(rule_line(recipe).encode())
                if size <= ALWAYS_BYTES:
                    chosen[recipe.id] = recipe
        return [recipe for recipe in self.recipes if recipe.id in chosen]

    @cached_property
    def scoped(self) -> list[Scoped]:
        """The other rules, by the files that they are about."""
        always = {recipe.id for recipe in self.always}
        groups: dict[tuple[str, ...], list[Recipe]] = {}
        for recipe in self.recipes:
            if recipe.id not in always and (globs := tuple(_globs(recipe.scope))):
                groups.setdefault(globs, []).append(recipe)
        ordered = sorted(groups.items())
        names = slugs((rules[0].scope.paths or rules[0].scope.languages)[0] for _, rules in ordered)
        return [
            Scoped(name, list(globs), rule_lists(rules, 2)) for name, (globs, rules) in zip(names, ordered, strict=True)
        ]

    def of_dimension(self, dimension: str) -> list[Recipe]:
        return [recipe for recipe in self.recipes if recipe.dimension == dimension]


class Target(NamedTuple):
    render: Callable[[Material], Pages]
    writes: tuple[str, ...]
    """Globs for every file that it could write, by which outdated ones are found."""
    signs: tuple[str, ...] = ()
    """If the repository has one of these paths, the first export includes the target."""
    needs_outline: bool = False


def _globs(scope: Scope) -> Iterator[str]:
    """Each tool has its own escapes and separators, but all take `?` for an awkward character."""
    for path in scope.paths:
        glob = _NOT_IN_A_GLOB.sub("?", path.removeprefix("./").lstrip("/"))
        if glob in ("", "."):
            glob = "**"
        elif glob.endswith("/"):
            glob += "**"
        name = glob.rpartition("/")[2]
        if "." in name or "*" in name:
            yield glob
        if not language_name(path) and "*" not in name:  # A name with a dot may still be a folder's.
            yield f"{glob}/**"
    if not scope.paths:
        yield from (f"**/*.{ending}" for ending in BY_EXTENSION if language_name(f".{ending}") in scope.languages)
