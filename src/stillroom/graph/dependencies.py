"""Modules, and what each depends on: as manifests declare it, and as the code shows it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import polars as pl

from stillroom.graph.conformance import structural_edges
from stillroom.graph.modules import module_finder
from stillroom.graph.outside import EXACT, package_named, providers
from stillroom.graph.questions.indexing import write_lookup
from stillroom.graph.tables import Row
from stillroom.source.manifests import Dependency, Package, package_finder
from stillroom.store.snapshots import Snapshot

_IMPORTS_NAME_EVERY_USE = ["python", "typescript", "javascript", "vue", "svelte", "go", "dart", "c", "cpp", "objc"]
"""In the other languages a file can use another without importing it, so calls and references count too."""
_COLUMNS = {
    **dict.fromkeys(("source", "target", "kind", "ecosystem", "version"), str),
    "development": bool,
    "declared": bool,
    "observed": int,
    "status": str,
    "file": str,
    "line": int,
    "manifest": str,
}


@dataclass(slots=True)
class _Use:
    """How often one thing uses another, and the place that binds them most."""

    count: int
    file: str
    line: int
    development: bool
    imported: bool
    deferred: bool
    """Only for types, or inside functions: nothing needs it at load time."""


def write_dependencies(snapshot: Snapshot, packages: list[Package]) -> None:
    """`modules` is written last: its presence says that the phase is done."""
    files = _placed(snapshot.table("files"), packages)
    entities, relations, imports = snapshot.table("entities"), snapshot.table("relations"), snapshot.table("imports")
    calls = snapshot.table("calls", ["file", "line", "name", "caller", "target", "confidence", "reason"])
    go_files = files.filter(language="go")["path"].implode()
    structural = structural_edges(*(table.filter(pl.col("file").is_in(go_files)) for table in (entities, relations)))
    snapshot.write_table("structural", structural)
    write_lookup(snapshot, files, entities, pl.concat([relations, structural]), calls, imports)

    uses = _uses(files, entities, relations, calls, imports)
    rows = [*_between_modules(uses), *_of_packages(packages, uses)]
    snapshot.write_record("packages", packages)
    snapshot.write_table("dependencies", pl.DataFrame(rows, _COLUMNS, orient="row"))
    snapshot.write_table("module_files", files.select("path", "module"))
    snapshot.write_table("modules", _modules(files))


def _placed(files: pl.DataFrame, packages: list[Package]) -> pl.DataFrame:
    """The files, each with its `module` and its `owner`: the position of its package in the list."""
    files = files.with_columns(folder=pl.col("path").str.replace(r"(^|/)[^/]*$", ""))
    source_lines = pl.col("lines").filter(role="source").sum()
    places = files.group_by("folder", "language").agg(pl.col("path").first(), source_lines).rows()
    lines: Counter[str] = Counter()
    for folder, _, _, count in places:
        lines[folder] += count
    # Go allows no cycle between its packages, and grouping them would invent some.
    go_packages = [folder for folder, language, _, count in places if language == "go" and count]
    module_of = module_finder(lines, [package.folder for package in packages], go_packages)
    package_of, positions = package_finder(packages), {id(package): i for i, package in enumerate(packages)}
    found = [
        (folder, language, module_of(folder) or ".", positions.get(id(package_of(path, language))))
        for folder, language, path, _ in places
    ]
    schema = {"folder": str, "language": str, "module": str, "owner": int}
    return files.join(pl.DataFrame(found, schema, orient="row"), ["folder", "language"], maintain_order="left")


def _modules(files: pl.DataFrame) -> pl.DataFrame:
    """A module with any source is described by its source; another, by what it holds most of."""
    kinds = files.group_by("module", "package", "language", "role").agg(pl.col("lines").sum(), files=pl.len())
    ranked = kinds.sort("module", pl.col("role") != "source", -pl.col("lines"), "language", "role", "package")
    described = pl.col("package", "language", "role").first(), pl.col("files", "lines").sum().cast(pl.Int64)
    return ranked.group_by(name="module", maintain_order=True).agg(*described)


def _uses(
    files: pl.DataFrame, entities: pl.DataFrame, relations: pl.DataFrame, calls: pl.DataFrame, imports: pl.DataFrame
) -> pl.DataFrame:
    """A row for each place where a file uses another file, or imports something from `outside`."""
    outside = pl.when(pl.col("target_file").is_null()).then("module")
    deferred = pl.col("nested") | pl.col("modifiers").str.contains("type|dynamic")
    found = imports.select("file", "line", "target_file", outside=outside, imported=True, deferred=deferred).unique()
    implicit = files.filter(~pl.col("language").is_in(_IMPORTS_NAME_EVERY_USE))["path"]
    if len(implicit):
        named = pl.concat([table.select("file", "line", "target") for table in (calls, relations)])
        homes = entities.select(target="id", target_file="file")
        unstated = named.filter(pl.col("file").is_in(implicit.implode())).join(homes, "target").drop("target")
        found = pl.concat([found, unstated.with_columns(imported=False, deferred=False)], how="diagonal")
    users = files.select(
        "module", "owner", file="path", development=pl.col("role").is_in(["test", "example", "vendored"])
    )
    used = files.select(target_file="path", target_module="module", target_owner="owner")
    return (
        found.join(users, "file")
        .join(used, "target_file", "left")
        .sort("development", "deferred", ~pl.col("imported"), "file", "line")
    )


def _tally(uses: pl.DataFrame, source: str, target: str) -> Iterator[tuple[tuple[Any, Any], _Use]]:
    """Uses by tests count only where there are no others."""
    groups = uses.drop_nulls([source, target]).group_by(source, target, maintain_order=True)
    count = (pl.col("development") == pl.col("development").first()).sum().alias("count")
    totals = groups.agg(count, pl.col("file", "line", "development", "imported", "deferred").first())
    return ((row[:2], _Use(*row[2:])) for row in totals.sort(source, target).iter_rows())


def _between_modules(uses: pl.DataFrame) -> Iterator[Row]:
    for (source, target), use in _tally(uses, "module", "target_module"):
        if source != target:
            status = "deferred" if use.deferred else "ok"
            yield (
                source,
                target,
                "module",
                None,
                None,
                use.development,
                None,
                use.count,
                status,
                use.file,
                use.line,
                None,
            )


def _of_packages(packages: list[Package], uses: pl.DataFrame) -> Iterator[Row]:
    inside = {(package.ecosystem, _key(package.name)): package.name for package in packages}

    @cache
    def inherited(owner: int) -> dict[str, Dependency]:
        """What the packages above it declare: a workspace's root installs tools for all its members."""
        package = packages[owner]
        roots = (p for p in packages if p.ecosystem == package.ecosystem and p is not package)
        above = (p for p in roots if not p.folder or package.folder.startswith(f"{p.folder}/"))
        return {_key(d.name): d for p in above for d in (Dependency(p.name), *p.dependencies)}

    observed: dict[int, dict[str, tuple[str, _Use]]] = {owner: {} for owner in range(len(packages))}

    def note(owner: int, name: str, use: _Use) -> None:
        if known := observed[owner].get(_key(name)):
            best = min(known[1], use, key=lambda one: one.development)
            use = replace(best, count=known[1].count + use.count)
        observed[owner][_key(name)] = name, use

    for (owner, other), use in _tally(uses, "owner", "target_owner"):
        note(owner, packages[other].name, use)
    for (owner, module), use in _tally(uses, "owner", "outside"):
        ecosystem, own = packages[owner].ecosystem, packages[owner].dependencies
        if guess := package_named(ecosystem, module):
            found = providers(ecosystem, module, own)
            if not found and ecosystem in EXACT:
                found = providers(ecosystem, module, (Dependency(packages[owner].name), *inherited(owner).values()))
            for name in [needed.name for needed in found] or [guess] * (ecosystem in EXACT):
                note(owner, name, use)

    for owner, package in enumerate(packages):
        declared, is_exact = {_key(d.name): d for d in package.dependencies}, package.ecosystem in EXACT
        for key in sorted((declared.keys() | observed[owner].keys()) - {_key(package.name)}):
            name, seen = observed[owner].get(key) or (declared[key].name, None)
            needed = declared.get(key) or inherited(owner).get(key)
            # A go.mod does not say what only tests need.
            development = (
                needed.development if needed and package.ecosystem != "go" else bool(seen and seen.development)
            )
            if seen and needed:
                status = "ok"
            elif seen:
                status = "undeclared" if is_exact and seen.imported else "unknown"
            else:  # Development tools are run, not imported.
                status = "unused" if is_exact and not development and observed[owner] else "unknown"
            own_name = inside.get((package.ecosystem, key))
            yield (
                *(package.name, own_name or name, "package" if own_name else "outside", package.ecosystem),
                *(needed and needed.version, development, bool(needed), seen.count if seen else 0, status),
                *(seen and seen.file, seen and seen.line, package.manifest),
            )


def _key(name: str) -> str:
    return name.lower().replace("_", "-")
