"""Modules, and what each depends on: as manifests declare it, and as the code shows it."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import polars as pl

from stillroom.graph.conformance import structural_edges
from stillroom.graph.declarations import Declarations, Use
from stillroom.graph.modules import module_finder, with_tooling
from stillroom.graph.questions.indexing import write_lookup
from stillroom.graph.scan import Origin
from stillroom.graph.tables import Row
from stillroom.source.manifests import Package, package_finder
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


def write_dependencies(snapshot: Snapshot, packages: list[Package]) -> None:
    """`modules` is written last: its presence says that the phase is done."""
    files = _placed(with_tooling(snapshot.table("files")), packages)
    snapshot.write_table("structural", structural_edges(snapshot, files.filter(language="go")["path"]))
    declared = Declarations(packages)
    uses = _within_reach(_uses(snapshot, files), declared)
    rows = [
        *_between_modules(uses),
        *declared.compared(_tally(uses, "owner", "target_owner"), _tally(uses, "owner", "outside")),
    ]
    snapshot.write_record("packages", packages)
    snapshot.write_table("dependencies", pl.DataFrame(rows, _COLUMNS, orient="row"))
    snapshot.write_table("module_files", files.select("path", "module"))
    if snapshot.record("origin", Origin).parent is None:  # A scan after an edit leaves this to the first question.
        write_lookup(snapshot)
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


def _uses(snapshot: Snapshot, files: pl.DataFrame) -> pl.DataFrame:
    """A row for each place where a file uses another file, or imports something from `outside`."""
    outside = pl.when(pl.col("target_file").is_null()).then(pl.col("module").str.replace(r"\b::.*", ""))
    deferred = pl.col("nested") | pl.col("modifiers").str.contains("type|dynamic")
    found = (
        snapshot.table("imports")
        .select("file", "line", "target_file", outside=outside, imported=True, deferred=deferred)
        .unique()
    )
    implicit = files.filter(~pl.col("language").is_in(_IMPORTS_NAME_EVERY_USE))["path"]
    if len(implicit):
        named = pl.concat(snapshot.table(name, ["file", "line", "target"]) for name in ("calls", "relations"))
        homes = snapshot.table("entities", ["id", "file"]).select(target="id", target_file="file")
        unstated = named.filter(pl.col("file").is_in(implicit.implode())).join(homes, "target").drop("target")
        found = pl.concat([found, unstated.with_columns(imported=False, deferred=False)], how="diagonal")
    users = files.select(
        "module", "owner", file="path", development=pl.col("role").is_in(["test", "example", "vendored", "tooling"])
    )
    used = files.select(target_file="path", target_module="module", target_owner="owner")
    return found.join(users, "file").join(used, "target_file", "left")


def _within_reach(uses: pl.DataFrame, declared: Declarations) -> pl.DataFrame:
    """The uses that the build allows, those that bind most coming first."""
    pairs = uses.select("owner", "target_owner").drop_nulls().unique().rows()
    schema = {"owner": int, "target_owner": int, "reach": str}
    reaches = pl.DataFrame([(*pair, declared.reach(*pair)) for pair in pairs], schema, orient="row")
    uses = uses.join(reaches, ["owner", "target_owner"], "left")
    # A call whose result has a type from further away, or a wrong guess, is no dependency.
    uses = uses.filter(pl.col("imported") | pl.col("reach").ne_missing("none"))
    uses = uses.with_columns(pl.col("development") | pl.col("reach").eq_missing("development"))
    return uses.sort("development", "deferred", ~pl.col("imported"), "file", "line")


def _tally(uses: pl.DataFrame, source: str, target: str) -> Iterator[tuple[tuple[Any, Any], Use]]:
    """Uses by tests count only where there are no others."""
    groups = uses.drop_nulls([source, target]).group_by(source, target, maintain_order=True)
    count = (pl.col("development") == pl.col("development").first()).sum().alias("count")
    totals = groups.agg(count, pl.col("file", "line", "development", "imported", "deferred").first())
    return ((row[:2], Use(*row[2:])) for row in totals.sort(source, target).iter_rows())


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
