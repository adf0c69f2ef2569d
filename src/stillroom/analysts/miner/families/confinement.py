"""Confinement: only one corner of a package reads the environment, starts processes or knows some library."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from posixpath import dirname

from stillroom.analysts.miner.claims import Claim, breadth, languages_of, recipe_for, tool_at
from stillroom.analysts.miner.codebase import Corpus, ranked
from stillroom.analysts.miner.support import common_folder, is_within
from stillroom.analysts.miner.tables import Capability
from stillroom.analysts.miner.wording import code, listed, places, shown
from stillroom.guard.facts import FactCheck
from stillroom.guard.scope import Scope
from stillroom.knowledge.recipe import Recipe

_PACKAGE_FROM_FILES = 12
_MAX_CORNER_SHARE = 0.35
_CHANCE = 0.01
"""How likely it may be that the users of something all sit in one corner by accident."""
_SITES_AT_HOME = 5
_LARGE = 40
"""So many files would hardly all do without something by accident."""
_LIBRARY_FROM_FILES = 5
_MAX_HOLDERS = 3


def confinement(corpus: Corpus) -> Iterator[Recipe]:
    packages = defaultdict(set)
    for part in corpus.by_role["source"]:
        if not tool_at(corpus.paths[part]):
            packages[corpus.package_folders[part]].add(part)
    large = {folder: parts for folder, parts in sorted(packages.items()) if len(parts) >= _PACKAGE_FROM_FILES}
    for capability in corpus.tables.capabilities:
        if capability.does:
            yield from _capability(corpus, capability, large)
    for folder, parts in large.items():
        yield from _libraries(corpus, folder, parts)


def _capability(corpus: Corpus, capability: Capability, packages: dict[str, set[int]]) -> Iterator[Recipe]:
    check = FactCheck(forbid={"name": capability.patterns})
    sites = {part: len(lines.violating) for part, lines in corpus.table.tally(check).items() if lines.violating}
    for folder, parts in packages.items():
        users = parts & sites.keys()
        files = sorted(corpus.paths[part] for part in users)
        outside = {part for part, other in enumerate(corpus.package_folders) if other != folder}
        rate_elsewhere = len(outside & sites.keys()) / max(1, len(outside))
        is_gathered = 0 < len(users) <= _MAX_HOLDERS and all(corpus.tables.is_home(one, capability) for one in files)
        is_gathered &= len(parts) >= _LARGE or sum(sites[part] for part in users) >= _SITES_AT_HOME * len(users)
        is_shunned = capability.platform and len(users) <= min(_MAX_HOLDERS, rate_elsewhere * len(parts) / 2)
        is_shunned &= len(parts) >= 2 * _PACKAGE_FROM_FILES and all(
            dirname(path) != folder for path in files
        )  # Not the package's build scripts.
        corner = [found] if (found := _corner(corpus, users, parts)) else files if is_gathered or is_shunned else []
        if corner:
            names = corpus.commonest("module" if capability.platform else "name", check.forbid, users)
            claim = Claim(
                family="confinement",
                subject=f"{capability.id} {folder}",
                dimension=capability.dimension,
                do=f"{f'within {code(folder)}, ' * bool(folder)}{capability.does} only in {places(corner)}",
                dont=f"use {listed([shown(name, corpus.family) for name in names[:2]], 'or')} anywhere else",
                weight=0.8 if found or is_shunned else 0.5,
                check=check,
            )
            yield _recipe(corpus, claim, folder, corner, users, parts)


def _libraries(corpus: Corpus, folder: str, parts: set[int]) -> Iterator[Recipe]:
    package = corpus.packages[min(parts)]
    by_corner: dict[str, Counter[str]] = defaultdict(Counter)
    for dependency in package.dependencies if package else ():
        name = dependency.name.replace("-", "_") if corpus.family in ("python", "rust") else dependency.name
        condition = {"module": _modules([name])}
        users = corpus.meeting({**condition}) & parts
        is_own = corpus.table.select({**condition, "from": "*"})
        if len(users) >= _LIBRARY_FROM_FILES and not is_own and (corner := _corner(corpus, users, parts)):
            by_corner[corner][name] = len(users)
    for corner, libraries in by_corner.items():
        names = ranked(libraries)
        check = FactCheck(forbid={"module": _modules(sorted(names))})
        short = [code(re.sub(r"^[\w.]+\.\w+/|/v\d+$", "", name)) for name in names]
        claim = Claim(
            family="confinement",
            subject=f"libraries {corner}",
            dimension="architecture",
            do=f"{f'within {code(folder)}, ' * bool(folder)}import {listed(short)} only in {code(corner)}",
            dont=f"make other code depend on {listed(short, 'or')}",
            weight=0.55,
            check=check,
        )
        yield _recipe(corpus, claim, folder, [corner], corpus.meeting(check.forbid) & parts, parts)


def _modules(libraries: list[str]) -> list[str]:
    return [library + rest for library in libraries for rest in (".*", "/*", "::*")]


def _corner(corpus: Corpus, users: set[int], parts: set[int]) -> str:
    """The folder that holds all the users, if it is too small for that to be chance."""
    if len(users) < 2:
        return ""
    folder = common_folder(corpus.paths[part] for part in users)
    share = sum(is_within(dirname(corpus.paths[part]), folder) for part in parts) / len(parts)
    return folder if share <= _MAX_CORNER_SHARE and share ** (len(users) - 1) <= _CHANCE else ""


def _recipe(corpus: Corpus, claim: Claim, folder: str, corner: list[str], users: set[int], parts: set[int]) -> Recipe:
    assert isinstance(claim.check, FactCheck)
    nested = sorted({other for other in corpus.package_folders if other != folder and is_within(other, folder)})
    inner = [other for other in nested if any(corpus.package_folders[p] == other for p in corpus.by_role["source"])]
    users_aside = corpus.meeting(claim.check.forbid) & corpus.by_role["source"]
    aside = {tool_at(corpus.paths[part]) for part in users_aside - parts if corpus.package_folders[part] == folder}
    scope = Scope(languages_of(corpus), ("source",), (folder,) if folder else (), (*corner, *inner, *sorted(aside)))
    keepers = sum(scope.covers(*corpus.table.parts[part]) for part in parts)
    why = f"None of the other {keepers} files does, so that there is one place to look and to change."
    evidence = corpus.cite(claim.check.forbid, users)
    return recipe_for(corpus, claim, scope, evidence, keepers, strength=0.85 * breadth(corpus, keepers // 4), why=why)
