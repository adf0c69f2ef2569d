"""Doors: one file or folder uses a library, or the clock or the network, and the rest of the code goes through it."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from posixpath import basename, dirname

from stillroom.analysts.miner.claims import Claim, settle, tool_at
from stillroom.analysts.miner.codebase import Corpus
from stillroom.analysts.miner.families.mirrors import KIT
from stillroom.analysts.miner.names import with_submodules
from stillroom.analysts.miner.support import FOUND, is_within
from stillroom.analysts.miner.wording import code, listed, place, shown
from stillroom.guard.facts import FactCheck
from stillroom.guard.facts.check import Condition
from stillroom.guard.facts.naming import words_in
from stillroom.guard.scope import Role
from stillroom.knowledge.recipe import Recipe

_BAR = FOUND._replace(share=0.9, files=4, bound=0.55, narrow=False)
_BAR_OF_A_STRANGER = FOUND._replace(share=0.99, files=8, narrow=False)
_MAX_HOLDERS = 6
"""Of files that use the thing itself. With more, the door is only one way among several."""
_KIT_FROM_FILES, _KIT_SHARE = 4, 0.8
_WIDGETS = re.compile(r"(^|/)(ui|primitives|design-system|elements|atoms)$")
_LIBRARY = re.compile(r"@[^/]+/[^/]+|[^./]+")
_VAGUE = frozenset({"core", "client", "node", "react", "utils", "types", "test", "api"})


def doors(corpus: Corpus, wrapped: Collection[str], homes: Collection[str]) -> Iterator[Recipe]:
    """Wrappers' recipes already speak of the outside names in `wrapped`, and the files in `homes`."""
    if corpus.family not in ("python", "javascript"):
        return
    libraries, told = _libraries(corpus), set(homes)
    unwrapped = sorted(libraries - {found[0] for name in wrapped if (found := _LIBRARY.match(name))})
    claims = *_kits(corpus, libraries), *_capabilities(corpus, wrapped)
    for claim in (*claims, *_files(corpus, unwrapped, "source"), *_files(corpus, unwrapped, "test")):
        for recipe in () if any(is_within(claim.home[0], home) for home in told) else settle(corpus, claim):
            told.update(claim.home)
            yield recipe


def _libraries(corpus: Corpus) -> set[str]:
    """A script's unresolved import may be an alias, so only its manifest can tell a library."""
    declared = {one.name for package in filter(None, corpus.packages) for one in package.dependencies}
    roots = {found[0] for found in map(_LIBRARY.match, corpus.table.values("module")) if found}
    outside = {root for root in roots if not corpus.table.select(_imports(root) | {"from": "*"})}
    return outside & declared if corpus.family == "javascript" else outside - sys.stdlib_module_names


def _holders(corpus: Corpus, sites: Condition, role: Role = "source") -> list[str]:
    paths = (corpus.paths[part] for part in corpus.meeting(sites) & corpus.by_role[role])
    return sorted(path for path in paths if role == "test" or not tool_at(path))


def _kits(corpus: Corpus, libraries: set[str]) -> Iterator[Claim]:
    """The project's own widgets, built on a library or on a family of packages."""
    frameworks = " ".join(corpus.tables.frameworks.values()).split()
    families = {library.partition("/")[0] for library in libraries}.difference(frameworks)
    users = {family: _holders(corpus, _imports(family)) for family in sorted(families)}
    for family, holders in sorted(users.items(), key=lambda entry: -len(entry[1])):
        kits = Counter(filter(_WIDGETS.search, map(dirname, holders)))
        enough = [folder for folder in kits if kits[folder] >= max(_KIT_FROM_FILES, _KIT_SHARE * len(holders))]
        if enough:
            kit, label = max(enough, key=len), code(family + "/*" * family.startswith("@"))
            claim = _claim(kit, [label], _imports(family), f"{kit}/*")
            yield replace(claim, dimension="ui-interaction", weight=0.5 + 0.2 * (kits[kit] > 2 * _KIT_FROM_FILES))


def _capabilities(corpus: Corpus, wrapped: Collection[str]) -> Iterator[Claim]:
    for capability in corpus.tables.capabilities:
        by_door: dict[str, list[str]] = defaultdict(list)
        for pattern in capability.patterns if capability.id in corpus.tables.homes else ():
            holders = _holders(corpus, {"name": pattern})
            if len(holders) <= _MAX_HOLDERS and not any(one in wrapped for one in corpus.table.values("name", pattern)):
                for door in [path for path in holders if corpus.tables.is_home(path, capability)]:
                    by_door[door].append(pattern)
        for door, patterns in by_door.items():
            labels = [shown(pattern.rstrip(".*")) for pattern in patterns]
            yield replace(_claim(door, labels, {"name": patterns}), dimension=capability.dimension, weight=0.6)


def _files(corpus: Corpus, libraries: list[str], role: Role) -> Iterator[Claim]:
    """A file stands for a library if it is named after it, or is a helper and the only one to import it."""
    strangers = defaultdict(list)
    for library in libraries:
        holders = _holders(corpus, sites := _imports(library), role)
        if len(holders) > _MAX_HOLDERS or (role == "test" and _holders(corpus, sites)):
            continue
        for door in holders:
            name = basename(re.sub(r"(/index|/__init__)?\.\w+$", "", door))
            if any(len(word) > 2 and word in library.lower() for word in set(map(str.lower, words_in(name))) - _VAGUE):
                yield replace(_claim(door, [code(library)], sites), roles=(role,))
            elif len(holders) == 1 and (KIT.search(door) or (role, corpus.family) == ("test", "javascript")):
                strangers[door].append(library)
    for door, (library, *others) in strangers.items():
        if not others:
            claim = _claim(door, [code(library)], _imports(library))
            yield replace(claim, weight=0.3, bar=_BAR_OF_A_STRANGER, roles=(role,))


def _imports(library: str) -> Condition:
    return {"module": with_submodules([library]), "types": "none"}


def _claim(door: str, labels: list[str], sites: Condition, offered: str = "") -> Claim:
    return Claim(
        family="wrapper",
        subject=f"door {basename(door)}",
        dimension="architecture",
        do=f"leave {listed(labels)} to {place(door)}, and use what that offers",
        dont=f"use {listed(labels, 'or')} directly",
        weight=0.45,
        check=FactCheck(expect={"from": offered or door}, forbid=sites, once=True),
        roles=("source",),
        bar=_BAR,
        home=(door,),
    )
