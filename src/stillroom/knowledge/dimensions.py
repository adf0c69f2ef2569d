"""The subjects that a bootstrap studies, and which of them a repository switches on."""

from __future__ import annotations

import tomllib
from collections import Counter
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

if TYPE_CHECKING:
    from stillroom.graph.sources import Sources

LEAST_LANGUAGE_SHARE = 0.05
"""Of source and test lines: a few scripts in another language switch nothing on."""
_DATA = Path(__file__).with_name("data") / "dimensions"


class Dimension(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    title: str
    tier: int
    seeks: str
    guide: str
    """What an analyst is briefed with."""
    skill: bool = False
    """Its recipes are also gathered into a skill."""
    languages: tuple[str, ...] = ()
    packs: tuple[str, ...] = ()
    dependencies: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()
    """If it names any packs, dependencies or imports, one of them must be found."""


class Plan(msgspec.Struct):
    dimensions: list[Dimension]
    """Those that are on, in tier order. Their guides include what the packs add."""
    packs: list[str]
    off: dict[str, str]
    """Each of the others, with the reason."""

    @property
    def tiers(self) -> list[list[Dimension]]:
        return [list(members) for _, members in groupby(self.dimensions, lambda dimension: dimension.tier)]


@cache
def dimension_ids() -> list[str]:
    return sorted(path.stem for path in _DATA.glob("*.toml"))


@cache
def all_dimensions() -> dict[str, Dimension]:
    """By id, in tier order."""
    tables = ({"id": name, **tomllib.loads((_DATA / f"{name}.toml").read_text("utf-8"))} for name in dimension_ids())
    dimensions = sorted(msgspec.convert(list(tables), list[Dimension]), key=lambda d: (d.tier, bool(d.languages)))
    return {dimension.id: dimension for dimension in dimensions}


def choose_dimensions(sources: Sources) -> Plan:
    from stillroom.knowledge.packs import packs_of

    packs, languages = packs_of(sources), _main_languages(sources)
    plan = Plan([], [pack.id for pack in packs], {})
    for dimension in all_dimensions().values():
        frameworks = (*dimension.packs, *dimension.dependencies, *dimension.imports)
        if frameworks and not _uses_framework(sources, dimension, plan.packs):
            plan.off[dimension.id] = f"no use of {' or '.join(frameworks)}"
        elif not frameworks and dimension.languages and languages.isdisjoint(dimension.languages):
            plan.off[dimension.id] = f"little or no {' or '.join(dimension.languages)}"
        else:
            added = [f"With {pack.title}: {pack.guides[dimension.id]}" for pack in packs if dimension.id in pack.guides]
            plan.dimensions.append(replace(dimension, guide="\n\n".join(map(str.strip, [dimension.guide, *added]))))
    return plan


def _main_languages(sources: Sources) -> set[str]:
    from stillroom.guard.documents import Tree

    lines: Counter[str] = Counter()
    for path, role in Tree(sources).roles.items():
        lines[sources.files[path].language] += sources.files[path].lines if role in ("source", "test") else 0
    return {language for language, count in lines.items() if count and count >= LEAST_LANGUAGE_SHARE * lines.total()}


def _uses_framework(sources: Sources, dimension: Dimension, packs: list[str]) -> bool:
    from stillroom.knowledge.packs import folders_using

    paths = [path for path, file in sources.files.items() if file.language in dimension.languages]
    if paths and (set(dimension.packs) & set(packs) or folders_using(sources, dimension.dependencies)):
        return True
    imported = (one.module for path in paths for one in sources.facts(path).imports)
    return bool(dimension.imports) and any(module in dimension.imports for module in imported)
