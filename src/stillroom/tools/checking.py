"""Trying a check before it is submitted with a recipe."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, get_args

from msgspec.structs import replace

from stillroom.errors import UsageError
from stillroom.guard.checks import Check
from stillroom.guard.facts.check import FactCheck
from stillroom.guard.scope import Role, Scope
from stillroom.knowledge.recipe import Recipe
from stillroom.tools.tool import Arguments, described, short, tool
from stillroom.tools.view import GraphView

SHOWN_PLACES = 5


class TryCheck(Arguments):
    """Run a recipe's check over the repository and store nothing: how many places follow it and break it, with some
    of each. With `traits_at` in place of a check: what a `facts` check can see on that line."""

    check: Check | None = None
    scope: Scope = Scope()
    traits_at: Annotated[str, described("file:line", pattern=r"^(.+:[0-9]{1,9})?$")] = ""


def check_guide() -> str:
    """How to write a check, for a model."""
    return (Path(__file__).with_name("data") / "checks.md").read_text("utf-8").strip()


@tool("try_check", TryCheck)
def try_check(view: GraphView, asked: TryCheck) -> Iterator[str]:
    if asked.traits_at:
        file, _, line = asked.traits_at.rpartition(":")
        yield from _traits(view, view.indexed(file), int(line))
    if asked.check:
        yield from _counted(view, asked.check, asked.scope)
    elif not asked.traits_at:
        raise UsageError("give a `check` to try, or `traits_at` to see what one can test")


def _counted(view: GraphView, check: Check, scope: Scope) -> Iterator[str]:
    from stillroom.guard.documents import Tree
    from stillroom.guard.faults import fault_in
    from stillroom.knowledge.counting import is_contradicted, tallies

    if fault := fault_in(check, scope):
        raise UsageError(fault[1])
    tree = Tree(view.sources)
    if not any(tree.covered_by(replace(scope, roles=get_args(Role)), path) for path in view.sources.files):
        raise UsageError("no source file is in that `scope`; its paths start at the repository's root")
    (tally,) = tallies(view.sources, [Recipe(id="trial", title="trial", check=check, scope=scope)])
    if is_contradicted(len(tally.conforming), len(tally.exceptions)):
        yield "The code contradicts it. Narrow the scope only if the exceptions have a reason; else drop the recipe."
    elif not tally.conforming:
        yield "It finds no place. Mend the check or its scope; `traits_at` shows the names that a line has."
    else:
        yield "It holds."
    by_file = not (check.expect if isinstance(check, FactCheck) else getattr(check, "prefer", True))
    if by_file:
        yield f"files with no violation: {len(tally.conforming):,}"
    else:
        yield from _places(view, "follow it", tally.conforming)
    yield from _places(view, "break it", tally.exceptions)


def _places(view: GraphView, title: str, places: list[tuple[str, int]]) -> Iterator[str]:
    first_in_file = dict(reversed(places))
    yield f"places that {title}: {len(places):,}, in {len(first_in_file):,} files"
    spread = dict.fromkeys([*sorted(first_in_file.items())[:SHOWN_PLACES], *places[:SHOWN_PLACES]])
    for path, line in sorted(list(spread)[:SHOWN_PLACES]):
        code = "".join(view.lines(path)[line - 1 : line]).strip()
        yield f"  {path}:{line} {short(code)}" if line else f"  {path}"


def _traits(view: GraphView, path: str, line: int) -> list[str]:
    from stillroom.guard.documents import Tree
    from stillroom.guard.facts.sites import sites_in
    from stillroom.guard.facts.table import SEPARATOR

    if path not in view.sources.files:
        raise UsageError(f"{path} is not source code, and no check reads it")
    document = Tree(view.sources).open(path)
    parts = sites_in(document.tree.resolver, document.unit, document.role)
    found = [site.replace(SEPARATOR, "  ") for _, sites in parts for site, lines in sites.items() if line in lines]
    return found or [f"No call, import or declaration is on {path}:{line}; a `pattern` or `regex` check may see it."]
