"""Runs recipes' checks over the whole repository."""

from dataclasses import dataclass, field

from stillroom.graph.sources import Sources
from stillroom.guard.documents import Tree
from stillroom.guard.judging import is_silenced, judge
from stillroom.knowledge.recipe import Recipe
from stillroom.knowledge.rulebook import as_rules
from stillroom.syntax.pool import bulk_work

MOST_EXCEPTIONS = 0.25
"""The share of exceptions above which the code contradicts a recipe."""


@dataclass
class Tally:
    """Places, each a file and a line."""

    conforming: list[tuple[str, int]] = field(default_factory=list)
    exceptions: list[tuple[str, int]] = field(default_factory=list)


def tallies(sources: Sources, recipes: list[Recipe]) -> list[Tally]:
    """One for each recipe, in one pass over the files. A recipe with no check has an empty one."""
    tree, counted = Tree(sources), [Tally() for _ in recipes]
    rules = [(rule, tally) for recipe, tally in zip(recipes, counted, strict=True) for rule in as_rules(recipe, False)]
    with bulk_work():
        tree.expect(sources.files, [rule for rule, _ in rules])
        for path in sources.files if rules else ():
            document = tree.open(path)
            for rule, tally in rules:
                for site in dict.fromkeys(judge(rule, document)):
                    if site.state == "pass":
                        tally.conforming.append((path, site.line))
                    elif site.state == "violation" and not is_silenced(rule.id, document, site.line):
                        tally.exceptions.append((path, site.line))
    return counted


def is_contradicted(conforming: int, exceptions: int) -> bool:
    return exceptions > MOST_EXCEPTIONS * (conforming + exceptions)
