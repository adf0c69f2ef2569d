"""Computes the panorama from a graph snapshot and the git history."""

from collections import Counter
from collections.abc import Iterator
from posixpath import basename

import polars as pl
from msgspec.structs import replace

from stillroom.graph.modules import with_tooling
from stillroom.graph.panorama.layers import Edge, cycles, layers
from stillroom.graph.panorama.model import EntryPoint, Link, Module, Panorama, Ranked, Requirement
from stillroom.graph.panorama.roles import Clues, role_of
from stillroom.source.history import read_history
from stillroom.source.manifests import Package
from stillroom.source.workspace import Workspace
from stillroom.store.snapshots import Snapshot

TOP = 10
RECENT_COMMITS = 1_000
SWEEPING_COMMIT_FILES = 50
"""A commit that touches more is a reformatting or an import, and says nothing of where work goes on."""
_DEFERRED_WEIGHT, _INHERITING_WEIGHT = 0.2, 5
_LIBRARY_ROOT = r"(^|/)(__init__\.py|index\.[cm]?[jt]sx?|lib\.rs)$"


def describe(workspace: Workspace, snapshot: Snapshot) -> Panorama:
    files = with_tooling(snapshot.table("files")).join(snapshot.table("module_files"), "path", maintain_order="left")
    # A repository of nothing but tests or examples is described by those.
    source = files.filter(role="source") if (files["role"] == "source").any() else files
    in_source = pl.col("file").is_in(source["path"].implode())
    entities, calls, imports = (snapshot.table(name).filter(in_source) for name in ("entities", "calls", "imports"))
    calls = calls.filter(pl.col("target_file").is_in(source["path"].implode()), pl.col("file") != pl.col("target_file"))
    calls, imports = (_outside_tests(table, entities) for table in (calls, imports))
    dependencies = snapshot.table("dependencies").filter(~pl.col("development"))
    mains = _mains(entities)
    commits = _recent_changes(workspace)

    modules = _modules(files, source, commits)
    described = {module.name: module for module in modules if module.layer is not None}
    deferred = pl.col("status") == "deferred"
    between = dependencies.filter(kind="module").select("source", "target", "observed", "file", "line", deferred)
    links = [Link(*row) for row in between.rows() if row[0] in described and row[1] in described]
    starts = mains.filter(pl.col("file").str.contains(r"(^|/)main\.\w+$")).join(source, left_on="file", right_on="path")
    _arrange(described, links, _bonds(source, calls, snapshot.table("relations"), entities), set(starts["module"]))
    total = sum(module.lines for module in described.values())
    for name, clues in _clues(source, entities, imports, mains):
        described[name].role, described[name].confidence = role_of(described[name], clues, len(described), total)

    of_files = imports.filter(~pl.col("file").str.ends_with(".go"))  # Go imports a folder.
    pairs = pl.concat(table.select("file", "target_file") for table in (of_files, calls)).unique()
    pairs = pairs.filter(pl.col("target_file").is_in(source["path"].implode()), pl.col("file") != pl.col("target_file"))
    owners = set(source["package"])
    outside, disagreements = _requirements(dependencies.filter(pl.col("source").is_in(owners - {None})))
    paths = set(source["path"])
    return Panorama(
        name=workspace.root.name,
        lines=dict(source.group_by("language").agg(pl.col("lines").sum()).sort(-pl.col("lines"), "language").rows()),
        files=dict(Counter(files["role"]).most_common()),
        modules=modules,
        links=links,
        cycles=cycles([(link.source, link.target) for link in links if not link.deferred]),
        entry_points=list(_entry_points(snapshot.record("packages", list[Package]), source, mains)),
        most_called=_most_called(calls, entities),
        fan_in=_ranked(Counter(pairs["target_file"])),
        fan_out=_ranked(Counter(pairs["file"])),
        commits=len(commits),
        churn=_ranked(Counter(path for changed in commits for path in changed & paths)),
        outside=outside,
        disagreements=disagreements,
    )


def _outside_tests(sites: pl.DataFrame, entities: pl.DataFrame) -> pl.DataFrame:
    """Rust keeps its tests in the files that they test."""
    tests = entities.filter(pl.col("decorators").str.contains(r"cfg\((all\()?test\b|^(#\[)?(\w+::)?test\b"))
    lines = tests.select("file", line=pl.int_ranges("line", pl.col("end_line") + 1)).explode("line")
    return sites.join(lines, ["file", "line"], "anti")


def _ranked(counts: Counter[str]) -> list[Ranked]:
    ordered = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return [Ranked(name, count) for name, count in ordered[:TOP] if count > 1]


def _recent_changes(workspace: Workspace) -> list[set[str]]:
    commits = (commit for commit in read_history(workspace, RECENT_COMMITS) if not commit.by_bot)
    return [{change.path for change in c.changes} for c in commits if len(c.changes) <= SWEEPING_COMMIT_FILES]


def _modules(files: pl.DataFrame, source: pl.DataFrame, commits: list[set[str]]) -> list[Module]:
    """Largest first, and those with source before the others. The former have layer 0 until they are arranged."""
    modules = []
    for table, layer in ((source, 0), (files.join(source, "module", "anti"), None)):
        module_of = dict(table.select("path", "module").iter_rows())
        touched = Counter(name for changed in commits for name in {module_of.get(path) for path in changed})
        groups = table.sort(-pl.col("lines"), "path").group_by("module")
        rows = groups.agg(
            pl.col("package", "language").first(), pl.len(), pl.col("lines").sum(), pl.col("role").first()
        )
        for row in rows.sort(-pl.col("lines"), "module").iter_rows():
            modules.append(replace(Module(*row), layer=layer, commits=touched[row[0]]))
    return modules


def _bonds(source: pl.DataFrame, calls: pl.DataFrame, relations: pl.DataFrame, entities: pl.DataFrame) -> Counter[Edge]:
    """How firmly one module stands on another, beyond importing it: by calling it, and more by inheriting from it."""
    module_of = dict(source.select("path", "module").iter_rows())
    bases = relations.filter(pl.col("kind").is_in(["inherits", "conforms", "overrides"]))
    bases = bases.join(entities.select(target="id", target_file="file"), "target")
    bonds: Counter[Edge] = Counter()
    for table, weight in ((calls, 1), (bases, _INHERITING_WEIGHT)):
        for file, target_file, count in table.group_by("file", "target_file").len().iter_rows():
            bonds[module_of.get(file, ""), module_of[target_file]] += weight * count
    return bonds


def _arrange(modules: dict[str, Module], links: list[Link], bonds: Counter[Edge], programs: set[str]) -> None:
    """In a cycle, the module where a program starts is on top, however much the others take from it."""
    weights = {
        (link.source, link.target): (link.uses + bonds[link.source, link.target])
        * (_DEFERRED_WEIGHT if link.deferred else 1)
        * (link.target not in programs)
        for link in links
    }
    layer, upward = layers(list(modules), weights)
    for module in modules.values():
        module.layer = layer[module.name]
    for link in links:
        link.upward = (link.source, link.target) in upward
        modules[link.source].fan_out += 1
        modules[link.target].fan_in += 1


def _clues(
    source: pl.DataFrame, entities: pl.DataFrame, imports: pl.DataFrame, mains: pl.DataFrame
) -> Iterator[tuple[str, Clues]]:
    types = entities.filter(pl.col("kind").is_in(["class", "struct", "protocol"])).group_by(path="file").agg("name")
    outside = imports.filter(pl.col("target_file").is_null()).group_by(path="file").agg(outside="module")
    table = source.join(types, "path", "left").join(outside, "path", "left")
    holders = Counter(part for module in source["module"] for part in set(module.split("/")))
    with_main = set(mains["file"])
    for (module,), part in table.group_by("module"):
        *parents, own = module.split("/")
        telling = [name for name in parents if holders[name] < source.height / 2]
        stems = [basename(path).rpartition(".")[0] for path in part["path"]]
        names = stems + [name for names in part["name"].to_list() for name in names or ()]
        imported = [names or [] for names in part["outside"].to_list()]
        path = "/".join(name for name in (*telling, own) if name not in ("src", "main"))
        yield module, Clues(path, names, imported, not with_main.isdisjoint(part["path"]))


def _mains(entities: pl.DataFrame) -> pl.DataFrame:
    is_free = (pl.col("kind") == "function") & (pl.col("parent") == pl.col("file"))
    is_static = (pl.col("kind") == "method") & pl.col("modifiers").str.contains("static")
    is_main = ((pl.col("name") == "main") & is_free) | (pl.col("name").is_in(["main", "Main"]) & is_static)
    is_marked = pl.col("decorators").str.contains(r"(?m)^@?(main|UIApplicationMain)$")
    found = entities.filter(is_main | is_marked | (pl.col("name") == "__main__.py"))
    file = pl.col("file")
    is_rust_library = file.str.ends_with(".rs") & ~file.str.contains(r"(^|/)(main\.rs$|bin/)")
    found = found.filter(~is_rust_library, ~file.str.contains(r"(Example|Benchmark)\.\w+$"))
    return found.unique("file", keep="last", maintain_order=True)


def _entry_points(packages: list[Package], source: pl.DataFrame, mains: pl.DataFrame) -> Iterator[EntryPoint]:
    owners = set(source["package"])
    for package in packages:
        if package.name in owners:
            yield from (EntryPoint("command", name, target) for name, target in package.commands)
    weights = source.select(file="path", weight=pl.col("lines").sum().over("module", "language"))
    for file, line, name in (
        mains.join(weights, "file").sort(-pl.col("weight"), "file").select("file", "line", "name").iter_rows()
    ):
        yield EntryPoint("main", name, f"{file}:{line}")
    sized = source.filter(pl.col("package").is_not_null() | (pl.col("language") == "python")).with_columns(
        pl.col("lines").sum().over("package"), depth=pl.col("path").str.count_matches("/")
    )
    roots = sized.filter(
        pl.col("path").str.contains(_LIBRARY_ROOT), pl.col("depth") <= pl.col("depth").min().over("package") + 1
    )
    roots = roots.sort(-pl.col("lines"), "depth", "path").unique("package", keep="first", maintain_order=True)
    for path, name, module in roots.select("path", "package", "module").iter_rows():
        yield EntryPoint("library", name or module, path)


def _most_called(calls: pl.DataFrame, entities: pl.DataFrame) -> list[Ranked]:
    first_overload = pl.col("target").str.replace(r"#\d+$", "")
    counts = calls.group_by(id=first_overload).agg(pl.col("caller").n_unique()).filter(pl.col("caller") > 1)
    closures = pl.col("parent").is_in(entities.filter(pl.col("kind").is_in(["function", "method"]))["id"].implode())
    top = counts.join(entities.filter(~closures), "id").sort(-pl.col("caller").cast(int), "id").head(TOP)
    rows = top.select("qualified_name", "caller", "file", "line").iter_rows()
    return [Ranked(name, count, f"{file}:{line}") for name, count, file, line in rows]


def _requirements(dependencies: pl.DataFrame) -> tuple[list[Requirement], list[Requirement]]:
    """The outside packages, each once and the most used first; and where manifests and imports disagree."""
    location = pl.coalesce(pl.format("{}:{}", "file", "line"), "manifest").alias("location")
    columns = "source", "target", pl.col("version").fill_null(""), "observed", "status", location
    by_use = -pl.col("observed"), "target", "source"
    declared = dependencies.filter(kind="outside", declared=True).sort(by_use)
    once = declared.with_columns(pl.col("observed").sum().over("target")).unique("target", keep="first")
    differing = dependencies.filter(pl.col("status").is_in(["undeclared", "unused"]))
    outside, disagreements = (
        [Requirement(*row) for row in t.sort(by_use).select(columns).rows()] for t in (once, differing)
    )
    return outside, disagreements
