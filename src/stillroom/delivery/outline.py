"""The repository's shape without its numbers: what the wiki, the skills and the call architecture are written from."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import msgspec

from stillroom.graph.panorama.model import Module, Panorama
from stillroom.source.secrets import mask
from stillroom.store.snapshots import Snapshot

MOST_MODULES = 300
MAIN_MODULES = 25
_DEFINITIONS = 8
_LISTED = 12
_SUMMARY_LENGTH = 200


class Definition(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    name: str
    file: str
    summary: str = ""


class Part(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """A module."""

    name: str
    role: str
    layer: int
    main: bool = False
    """One of the largest and most used, to which a page that must stay short keeps."""
    uses: list[str] = []
    definitions: list[Definition] = []


class Outline(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    languages: list[str] = []
    entry_points: list[str] = []
    packages: list[str] = []
    """Outside ones, the most imported."""
    cycles: list[list[str]] = []
    modules: list[Part] = []
    """From the top layer down."""

    @property
    def main_modules(self) -> list[Part]:
        return [part for part in self.modules if part.main]


def take_outline(panorama: Panorama, graph: Snapshot, with_definitions: bool) -> Outline:
    """`with_definitions`, each module also lists those that other files use most."""
    parts, indexed = parts_of(panorama), set(graph.table("files", ["path"])["path"])
    definitions = _most_used(graph) if with_definitions else {}
    for part in parts:
        part.definitions = definitions.get(part.name, [])
    files = (point.location.rpartition(":")[0] or point.location for point in panorama.entry_points)
    return Outline(
        languages=list(panorama.lines),
        entry_points=[file for file in dict.fromkeys(files) if file in indexed][:_LISTED],
        packages=sorted({requirement.name for requirement in panorama.outside[:_LISTED]}),
        cycles=[sorted(cycle) for cycle in panorama.cycles],
        modules=parts,
    )


def parts_of(panorama: Panorama) -> list[Part]:
    modules = by_importance(panorama)[:MOST_MODULES]
    names, uses = {module.name for module in modules}, defaultdict[str, set[str]](set)
    for link in panorama.links:
        uses[link.source] |= {link.target} & names
    parts = (
        Part(module.name, module.role, module.layer or 0, place < MAIN_MODULES, sorted(uses[module.name]))
        for place, module in enumerate(modules)
    )
    return sorted(parts, key=lambda part: (-part.layer, part.name))


def by_importance(panorama: Panorama) -> list[Module]:
    """The modules that hold source, the largest and most used first."""
    modules = (module for module in panorama.modules if module.layer is not None)
    return sorted(modules, key=lambda module: (-module.lines * (1 + module.fan_in) ** 0.5, module.name))


def direct_uses(parts: Sequence[Part]) -> Iterable[tuple[str, str]]:
    """The downward uses among these modules that no longer path implies."""
    beneath: dict[str, set[str]] = {}
    layers = {part.name: part.layer for part in parts}
    for part in sorted(parts, key=lambda part: part.layer):
        lower = [name for name in part.uses if layers.get(name, part.layer) < part.layer]
        implied = {name for used in lower for name in beneath[used]}
        beneath[part.name] = {*lower, *implied}
        yield from ((part.name, used) for used in lower if used not in implied)


def _most_used(graph: Snapshot) -> dict[str, list[Definition]]:
    import polars as pl

    uses = pl.concat(graph.lazy_table(name).select(user="file", id="target") for name in ("calls", "relations"))
    source = graph.lazy_table("files").filter(pl.col("role") == "source").select(file="path")
    rows = (
        graph.lazy_table("entities")
        .filter(~pl.col("kind").is_in(["module", "constructor", "property"]), ~pl.col("name").str.starts_with("_"))
        .join(source, on="file")
        .join(uses, on="id")
        .group_by("qualified_name", "file")
        .agg(pl.col("doc").max(), users=pl.col("user").filter(pl.col("user") != pl.col("file")).n_unique())
        .join(graph.lazy_table("module_files"), left_on="file", right_on="path")
        .sort("users", "qualified_name", "file", descending=[True, False, False])
        .group_by("module", maintain_order=True)
        .head(_DEFINITIONS)
        .sort("qualified_name", "file")
        .select("module", "qualified_name", "file", "doc")
    )
    found = defaultdict(list)
    for module, name, file, doc in rows.collect().iter_rows():
        summary = " ".join((doc or "").split()).partition(". ")[0].rstrip(".")
        found[module].append(Definition(name, file, mask(summary) if len(summary) <= _SUMMARY_LENGTH else ""))
    return found
