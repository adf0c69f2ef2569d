"""How tests are laid out, and the helpers and fixtures that they share."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from posixpath import basename, dirname

from stillroom.analysts.miner.claims import Claim, breadth, languages_of, recipe_for, settle
from stillroom.analysts.miner.codebase import TEST_SUPPORT, Corpus, ranked
from stillroom.analysts.miner.support import FOUND
from stillroom.analysts.miner.wording import code, home_of, listed, located
from stillroom.guard.facts import FactCheck
from stillroom.guard.facts.check import Condition
from stillroom.guard.facts.naming import OWN
from stillroom.guard.scope import Scope
from stillroom.knowledge.recipe import Recipe

_FROM_FILES = 4
_HELPER_SHARE = 0.08
_MAX_HELPER_FILES = 3
_TEST_CLASSES = ["Test*", "*Test", "*Tests", "*TestCase", "*Spec"]
_LAYOUT_SHARE = 0.85
_INSIDE_A_FUNCTION = re.compile(r"[a-z_][a-z0-9_]*\.")
_TEST_NAME = re.compile(r"(?P<before>test_)?(?P<stem>.+?)(?P<after>[._-](?:test|spec)|Tests?|Spec)?\.\w+")


def testing(corpus: Corpus) -> Iterator[Recipe]:
    tests = corpus.by_role["test"]
    if len(tests) >= _FROM_FILES:
        yield from _helpers(corpus, tests)
        yield from _fixtures(corpus, tests)
        yield from _layout(corpus, tests)


def _helpers(corpus: Corpus, tests: set[int]) -> Iterator[Recipe]:
    by_home: dict[str, Counter[str]] = defaultdict(Counter)
    for name in corpus.table.values("name", f"*{OWN}*"):
        home = home_of(name)
        if corpus.codebase.supports_tests(home) and not _INSIDE_A_FUNCTION.match(name.rpartition(OWN)[2]):
            users = corpus.having("name", name) & tests
            if len(users) >= _FROM_FILES:
                users &= corpus.meeting({"name": name, "kind": ["call", "supertype", "decorator"]})
            if len(users) >= max(_FROM_FILES, min(25, _HELPER_SHARE * len(tests))):
                by_home[home][name] = len(users)
    for home in sorted(by_home, key=lambda home: (-max(by_home[home].values()), home))[:_MAX_HELPER_FILES]:
        names = ranked(by_home[home])
        bases = [
            name for name in names if len(corpus.meeting({"extends": name, "declares": _TEST_CLASSES})) >= _FROM_FILES
        ]
        bases = [name for name in bases if "Test" in name.rpartition(OWN)[2] or "Base" in name]
        chosen = located(bases[:3], corpus.family) if bases else located(names[:3], corpus.family, "and")
        do = f"derive test classes from {chosen}" if bases else f"build tests on the shared {chosen}"
        advice = _recipe(corpus, f"helpers {home}", do, {"name": bases or names}, tests, 0.7)
        yield next(_enforced(corpus, f"helpers {home}", do, bases), advice)


def _enforced(corpus: Corpus, subject: str, do: str, bases: list[str]) -> Iterator[Recipe]:
    """A base class is a rule, and not only advice, if nearly every test class has it."""
    if bases:
        check = FactCheck({"kind": "type", "declares": _TEST_CLASSES[1:], "extends": "*"}, {"extends": sorted(bases)})
        claim = Claim(family="testing", subject=subject, dimension="testing-quality", do=do, weight=0.8, check=check)
        yield from settle(corpus, replace(claim, roles=("test",), bar=FOUND._replace(narrow=False)))


def _fixtures(corpus: Corpus, tests: set[int]) -> Iterator[Recipe]:
    table = corpus.table
    shared = Counter(
        {
            name: len(users)
            for row in table.select({"kind": "function", "decorator": "pytest*.fixture"})
            if any(basename(corpus.paths[part]) == "conftest.py" for part, _ in table.places[row])
            for name in corpus.values_at(row, "declares")
            if len(users := corpus.having("fixture", name)) >= _FROM_FILES
        }
    )
    if names := ranked(shared)[:4]:
        do = f"build tests on the fixtures of `conftest.py`: {listed([code(name) for name in names])}"
        yield _recipe(corpus, "fixtures", do, {"fixture": names}, tests, 0.75)


def _layout(corpus: Corpus, tests: set[int]) -> Iterator[Recipe]:
    """Where a test sits, seen from the file that it is named after. Go leaves no choice."""
    folders = defaultdict(set)
    for part in corpus.by_role["source"]:
        folders[basename(corpus.paths[part]).rpartition(".")[0]].add(dirname(corpus.paths[part]))
    layouts = defaultdict(set)
    for part in tests if corpus.family != "go" else ():
        path = corpus.paths[part]
        found = _TEST_NAME.fullmatch(basename(path))
        if corpus.codebase.roles[path] == "source":
            layouts["in a `#[cfg(test)] mod tests` inside the file that they test"].add(part)
        elif found and (found["before"] or found["after"]) and found["stem"] in folders:
            shape = code(
                f"{found['before'] or ''}NAME{found['after'] or ''}.{path.rpartition('.')[2].removesuffix('x')}"
            )
            holder = next((name for name in path.split("/")[:-1] if TEST_SUPPORT.search(name)), "")
            is_beside = dirname(path) in folders[found["stem"]]
            place = "beside the file that they test" if is_beside else f"under {code(holder + '/')}"
            layouts[f"{place}, as {shape}" if is_beside or holder else ""].add(part)
    total = sum(map(len, layouts.values()))
    for layout, parts in layouts.items():
        if layout and len(parts) >= max(_FROM_FILES, _LAYOUT_SHARE * total):
            yield _recipe(corpus, "layout", f"put tests {layout}", {"kind": ["function", "call"]}, parts, 0.5)


def _recipe(corpus: Corpus, subject: str, do: str, sites: Condition, tests: set[int], weight: float) -> Recipe:
    users = corpus.meeting(sites) & tests
    claim = Claim(family="testing", subject=subject, dimension="testing-quality", do=do, weight=weight)
    scope, why = Scope(languages_of(corpus), ("test",)), f"{len(users)} test files do."
    return recipe_for(corpus, claim, scope, corpus.cite(sites, users), len(users), 0, breadth(corpus, len(users)), why)
