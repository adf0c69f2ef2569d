"""A standard library's types, for the languages that have a table of them in `graph/data/platforms`.

A row has a type's name, its package, its supertypes nearest first, the lambda that can implement it (how many
parameters, and `void` if it returns nothing) and its members, grouped by what they give.
"""

from __future__ import annotations

from functools import cache, cached_property, lru_cache
from pathlib import Path

from stillroom.graph.resolve.values import Outside
from stillroom.syntax.facts import LIST
from stillroom.syntax.languages import language_name

VOID = Outside("void", (), True)
_TABLES = Path(__file__).parent.with_name("data") / "platforms"


class StandardType:
    def __init__(self, row: str) -> None:
        self.name, package, supertypes, self.lambda_shape, self._members = row.split("\t")
        self.qualified = f"{package}.{self.name}".lstrip(".")
        self.lineage = [self.name, *supertypes.split()]
        self.is_primitive = self.name.islower()

    @cached_property
    def members(self) -> dict[str, str]:
        groups = (group.split(":") for group in self._members.split())
        return {name: result for result, names in groups for name in names.split(",")}


class Platform:
    def __init__(self, table: str) -> None:
        rows = map(StandardType, table.splitlines())
        self.types = {name: standard for standard in rows for name in (standard.name, standard.qualified)}

    def type_of(self, path: str) -> Outside | None:
        """What a chain of members gives, such as `java.io.File.toPath().getParent()`."""
        owner, _, name = path.removesuffix("()").rpartition(".")
        holder = self.types.get(owner)
        if owner and not holder and (found := self.type_of(owner)):
            holder = self.types.get(found.name)
        return self._spelled(self.member(holder.name, name)) if holder else None

    def member(self, owner: str, name: str) -> str:
        """What a type's own or inherited member gives: `?` if that varies, and nothing if there is no such member."""
        lineage = self.types[owner].lineage if owner in self.types else ()
        return next((members[name] for ancestor in lineage if name in (members := self.types[ancestor].members)), "")

    def _spelled(self, result: str) -> Outside | None:
        if result.endswith(LIST):
            return Outside(LIST, (self._spelled(result.removesuffix(LIST)),), True)
        if result in self.types:
            return Outside(self.types[result].qualified, (), True)
        return VOID if result == VOID.name else None


@lru_cache
def platform_for(path: str) -> Platform | None:
    return _load(language_name(path))


@cache
def _load(language: str) -> Platform | None:
    table = _TABLES / f"{language}.tsv"
    return Platform(table.read_text("utf-8")) if table.exists() else None
