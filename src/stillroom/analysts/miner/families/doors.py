"""Doors: one file uses a library, or the clock or the network, and the rest of the code uses that file."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from posixpath import basename

from stillroom.analysts.miner.claims import Claim, settle, tool_at
from stillroom.analysts.miner.codebase import Corpus
from stillroom.analysts.miner.families.mirrors import KIT
from stillroom.analysts.miner.support import FOUND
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
_LIBRARY = re.compile(r"@[^/]+/[^/]+|[^./]+")


def doors(corpus: Corpus, wrapped: Collection[str], homes: Collection[str]) -> Iterator[Recipe]:
    """Wrappers' recipes already speak of the outside names in `wrapped`, and the files in `homes`."""
    if corpus.family in ("python", "javascript"):
        told = set(homes)
        for claim in (
            *_capabilities(corpus, wrapped),
            *_libraries(corpus, wrapped, "source"),
            *_libraries(corpus, wrapped, "test"),
        ):
            for recipe in settle(corpus, claim) if told.isdisjoint(claim.home) else ():
                told.update(claim.home)
                yield recipe


def _holders(corpus: Corpus, sites: Condition, role: Role = "source") -> list[str]:
    paths = (corpus.paths[part] for part in corpus.meeting(sites) & corpus.by_role[role])
    holders = sorted(path for path in paths if role == "test" or not tool_at(path))
    return holders if len(holders) <= _MAX_HOLDERS else []


def _capabilities(corpus: Corpus, wrapped: Collection[str]) -> Iterator[Claim]:
    for capability in corpus.tables.capabilities:
        by_door: dict[str, list[str]] = defaultdict(list)
        for pattern in capability.patterns if capability.id in corpus.tables.homes else ():
            if not any(name in wrapped for name in corpus.table.values("name", pattern)):
                for path in _holders(corpus, {"name": pattern}):
                    by_door[path] += [pattern] * corpus.tables.is_home(path, capability)
        for door, patterns in by_door.items():
            if patterns:
                labels = [shown(pattern.rstrip(".*")) for pattern in patterns]
                yield replace(_claim(door, labels, {"name": patterns}), dimension=capability.dimension, weight=0.6)


def _libraries(corpus: Corpus, wrapped: Collection[str], role: Role) -> Iterator[Claim]:
    """A file stands for a library if it is named after it, or is a helper and the only one to import it."""
    declared = {
        one.name.lower().replace("_", "-") for package in corpus.packages if package for one in package.dependencies
    }
    found = (_LIBRARY.match(module) for module in corpus.table.values("module"))
    libraries = {one[0] for one in found if one and one[0].lower().replace("_", "-") in declared}
    by_door = defaultdict(list)
    for library in sorted(libraries - {one[0] for name in wrapped if (one := _LIBRARY.match(name))}):
        sites = _imports(library)
        is_for_role = role == "source" or not corpus.meeting(sites) & corpus.by_role["source"]
        holders = (
            _holders(corpus, sites, role) if is_for_role and not corpus.table.select(sites | {"from": "*"}) else []
        )
        for door in holders:
            name = re.sub(r"(/index|/__init__)?\.\w+$", "", door).rpartition("/")[2]
            if any(word in library.lower() for word in _words(name)):
                yield replace(_claim(door, [code(library)], sites), roles=(role,))
            elif len(holders) == 1 and (role == "test" or KIT.search(door)):
                by_door[door].append(library)
    for door, (library, *others) in by_door.items():
        if not others:
            claim = _claim(door, [code(library)], _imports(library))
            yield replace(claim, weight=0.3, bar=_BAR_OF_A_STRANGER, roles=(role,))


def _imports(library: str) -> Condition:
    return {"module": [f"{library}.*", f"{library}/*"], "types": "none"}


def _words(name: str) -> set[str]:
    return {word.lower() for word in words_in(name) if len(word) > 2} - {
        "core",
        "client",
        "node",
        "react",
        "utils",
        "types",
        "test",
        "api",
    }


def _claim(door: str, labels: list[str], sites: Condition) -> Claim:
    return Claim(
        family="wrapper",
        subject=f"door {basename(door)}",
        dimension="architecture",
        do=f"leave {listed(labels)} to {place(door)}, and use what that offers",
        dont=f"use {listed(labels, 'or')} directly",
        weight=0.55,
        check=FactCheck(expect={"from": door}, forbid=sites, once=True),
        roles=("source",),
        bar=_BAR,
        home=(door,),
    )
