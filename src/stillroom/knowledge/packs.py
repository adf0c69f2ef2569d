"""Framework packs: what detects each, what it adds to the dimensions' guides, its rivals and its rules."""

import tomllib
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from stillroom.graph.sources import Sources
from stillroom.guard.builtin import RuleSet
from stillroom.guard.model import Rule
from stillroom.source.roles import assign_roles

_DATA = Path(__file__).with_name("data")


class Signs(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What shows that a repository uses a pack's framework."""

    languages: tuple[str, ...]
    dependencies: tuple[str, ...]


class Pack(RuleSet, frozen=True, kw_only=True):
    id: str
    title: str
    guides: dict[str, str]
    """By dimension."""
    rivals: tuple[dict[str, Any], ...] = ()
    """In the miner's format."""


def all_packs() -> dict[str, Pack]:
    return {name: _pack(name) for name in _signs()}


def packs_of(sources: Sources) -> list[Pack]:
    return [_pack(name) for name in _detected(sources, {file.language for file in sources.survey.files})]


def pack_rules(sources: Sources, languages: Collection[str]) -> list[Rule]:
    """A pack's rules cover the packages that use its framework."""
    return [
        replace(rule, scope=replace(rule.scope, paths=rule.scope.paths or tuple(folders)))
        for name, folders in _detected(sources, languages).items()
        for rule in _pack(name).scoped_rules()
    ]


def folders_using(sources: Sources, dependencies: Collection[str]) -> list[str]:
    """Those of the packages that are, or depend on, one of these. A last `*` stands for any ending."""
    exact = {wanted for wanted in dependencies if "*" not in wanted}
    starts = tuple(wanted.removesuffix("*") for wanted in dependencies if wanted not in exact)
    users = {
        package.manifest: package.folder
        for package in sources.declared[0]
        for name in (package.name, *(needed.name for needed in package.dependencies))
        if name.lower() in exact or name.lower().startswith(starts)
    }
    # A manifest among test data or examples says nothing of the project.
    return [users[manifest] for manifest, role in assign_roles(users, ()).items() if role == "source"]


def _detected(sources: Sources, languages: Collection[str]) -> dict[str, list[str]]:
    possible = {name: signs for name, signs in _signs().items() if not set(signs.languages).isdisjoint(languages)}
    return {
        name: folders for name, signs in possible.items() if (folders := folders_using(sources, signs.dependencies))
    }


@cache
def _signs() -> dict[str, Signs]:
    return msgspec.convert(tomllib.loads((_DATA / "packs.toml").read_text("utf-8")), dict[str, Signs])


@cache
def _pack(name: str) -> Pack:
    written = tomllib.loads((_DATA / "packs" / f"{name}.toml").read_text("utf-8"))
    return msgspec.convert({"id": name, "languages": _signs()[name].languages, **written}, Pack)
