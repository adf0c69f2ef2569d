"""How tests are laid out, and the helpers and fixtures that they share."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from posixpath import basename, dirname

from stillroom.analysts.miner.claims import Claim, breadth, languages_of, recipe_for, settle
from stillroom.analysts.miner.codebase import Corpus, ranked
from stillroom.analysts.miner.names import declarations, shared_names
from stillroom.analysts.miner.support import FOUND, common_folder, is_within
from stillroom.analysts.miner.wording import code, home_of, listed, located, place, shown
from stillroom.guard.facts import FactCheck
from stillroom.guard.facts.check import Condition
from stillroom.guard.facts.naming import OWN, last_name
from stillroom.guard.scope import Scope
from stillroom.knowledge.recipe import Recipe

_FROM_FILES = 4
_HELPER_SHARE = 0.08
_MAX_HELPER_FILES = 3
_FURTHER_HELPERS = 0.45
"""Each further file of helpers is worth this much of the last."""
_TEST_CLASSES = ["Test*", "*Test", "*Tests", "*TestCase", "*Spec"]
_LAYOUT_SHARE = 0.85
_INSIDE_A_FUNCTION = re.compile(r"[a-z_][a-z0-9_]*\.")
_TEST_FOLDER = re.compile(r"(?i)(?:^|/)(src/test/\w+|[\w.-]*(?:tests?|specs?)_*)/")
_TEST_NAME = re.compile(r"(?P<before>test_)?(?P<stem>.+?)(?P<after>[._-](?:test|spec)|Tests?|Spec)?\.\w+")


def testing(corpus: Corpus) -> Iterator[Recipe]:
    tests = corpus.by_role["test"]
    if len(tests) >= _FROM_FILES:
        yield from _helpers(corpus, tests)
        yield from _fixtures(corpus, tests)
        yield from _layout(corpus, tests)


def _helpers(corpus: Corpus, tests: set[int]) -> Iterator[Recipe]:
    table = corpus.table
    by_home: dict[str, Counter[str]] = defaultdict(Counter)
    for name in shared_names(corpus, _FROM_FILES):
        rows, home = table.index[f"name={name}"], home_of(name)
        if corpus.codebase.supports_tests(home):
            users = table.parts_with(row for row in rows if "kind=import" not in table.rows[row]) & tests
            is_popular = len(users) >= max(_FROM_FILES, min(25, _HELPER_SHARE * len(tests)))
            if is_popular and not _INSIDE_A_FUNCTION.match(name.rpartition(OWN)[2]):
                by_home[home][name] = len(users)
    homes = ranked(Counter({home: max(names.values()) for home, names in by_home.items()}))[:_MAX_HELPER_FILES]
    weight = 0.7
    for home in homes:
        names = ranked(by_home[home])
        bases = [name for name in names if "Test" in name.rpartition(OWN)[2] or "Base" in name]
        bases = [
            name for name in bases if len(corpus.meeting({"extends": name, "declares": _TEST_CLASSES})) >= _FROM_FILES
        ]
        # A type or function says more than one of a type's methods.
        names = [name for name in names if "." not in name.rpartition(OWN)[2]] or names
        names = [name for name in names if name.rpartition(".")[0] not in names]
        folder, whose = _corner(corpus, {"name": bases or names[:3]}, tests)
        yield from _doubles(corpus, names[0])
        if bases:
            do = f"derive {whose if folder else 'test classes'} from {located(bases[:3], corpus.family)}"
            advice = _recipe(corpus, f"helpers {home}", do, {"name": bases}, tests, 0.7)
            yield next(_enforced(corpus, f"helpers {home}", do, bases, folder), advice)
        else:
            do = f"build {whose} on the shared {located(names[:3], corpus.family, 'and')}"
            yield _recipe(corpus, f"helpers {home}", do, {"name": names[:3]}, tests, weight)
            weight *= _FURTHER_HELPERS


def _corner(corpus: Corpus, sites: Condition, tests: set[int]) -> tuple[str, str]:
    """The folder of the tests that have such sites, if most tests are elsewhere, and the words for them."""
    folder = common_folder(corpus.paths[part] for part in corpus.meeting(sites) & tests)
    is_local = sum(is_within(corpus.paths[part], folder) for part in tests) < len(tests) / 2
    return (folder, f"the tests under {place(folder)}") if is_local else ("", "tests")


def _doubles(corpus: Corpus, helper: str) -> Iterator[Recipe]:
    """A shared stand-in for one of the product's types, of which tests write no others."""
    bases = [base for row in declarations(corpus, helper) for base in corpus.values_at(row, "extends")]
    for base in [base for base in bases if OWN in base and not corpus.codebase.supports_tests(home_of(base))][:1]:
        claim = Claim(
            family="testing",
            subject=f"double {last_name(base)}",
            dimension="testing-quality",
            do=f"stand in for a {shown(base, corpus.family)} with {located([helper], corpus.family)}",
            instead_of="with a subtype of your own",
            dont=f"write another fake {shown(base, corpus.family)}",
            weight=0.75,
            check=FactCheck(expect={"name": helper}, forbid={"kind": "supertype", "name": base}),
            roles=("test",),
            bar=FOUND._replace(narrow=False),
            home=(home_of(helper),),
        )
        yield from settle(corpus, claim)


def _enforced(corpus: Corpus, subject: str, do: str, bases: list[str], folder: str) -> Iterator[Recipe]:
    """A base class is a rule, and not only advice, if nearly every test class has it."""
    # Where tests need no base, only those of one folder can be asked for it.
    when: Condition = (
        {"kind": "type", "declares": _TEST_CLASSES} if folder else {"declares": _TEST_CLASSES[1:], "extends": "*"}
    )
    check = FactCheck(when, {"extends": sorted(bases)})
    claim = Claim(family="testing", subject=subject, dimension="testing-quality", do=do, weight=0.8, check=check)
    yield from settle(corpus, replace(claim, roles=("test",), bar=FOUND._replace(narrow=False), within=folder))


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
        whose = _corner(corpus, {"fixture": names}, tests)[1]
        fixtures = listed([code(name) for name in names]) + " fixture" + "s" * (len(names) > 1)
        do = f"build {whose} on the {fixtures} of `conftest.py`"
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
            holder = root[1] if (root := _TEST_FOLDER.search(path)) else ""
            is_beside = dirname(path) in folders[found["stem"]]
            where = "beside the file that they test" if is_beside else f"under {code(holder + '/')}"
            layouts[f"{where}, as {shape}" if is_beside or holder else ""].add(part)
    total = sum(map(len, layouts.values()))
    for layout, parts in layouts.items():
        if layout and len(parts) >= max(_FROM_FILES, _LAYOUT_SHARE * total):
            weight = 0.5 if corpus.family == "javascript" else 0.2  # Elsewhere the tools all but decide it.
            yield _recipe(corpus, "layout", f"put tests {layout}", {"kind": ["function", "call"]}, parts, weight)


def _recipe(corpus: Corpus, subject: str, do: str, sites: Condition, tests: set[int], weight: float) -> Recipe:
    users = corpus.meeting(sites) & tests
    claim = Claim(family="testing", subject=subject, dimension="testing-quality", do=do, weight=weight)
    scope, why = Scope(languages_of(corpus), ("test",)), f"{len(users)} test files do."
    return recipe_for(corpus, claim, scope, corpus.cite(sites, users), len(users), 0, breadth(corpus, len(users)), why)
