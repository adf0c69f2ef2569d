"""The phases that `stillroom scan` runs too. Their data version is the stamp of the content that they read."""

import polars as pl

from stillroom.assets.metadata import Result, checked, counts, described, made, markdown_table, reasons
from stillroom.graph.scan import CALL_TABLES, ENTITY_TABLES, Scan
from stillroom.guard.facts.stored import StoredSites
from stillroom.resources.bootstrap import Bootstrap

LEAST_PARSED = 0.9
LEAST_RESOLVED = 0.5


def files(bootstrap: Bootstrap) -> Result:
    """Source files with their language, size, content hash, package and role."""
    bootstrap.advance(Scan.write_files)
    graph = bootstrap.graph
    return made(
        bootstrap.ticket.stamp,
        **described(graph, "files"),
        languages=counts(graph, "files", "language"),
        roles=counts(graph, "files", "role"),
        commit=bootstrap.workspace.head(),
        skipped=reasons(bootstrap.sources.survey.skipped),
    )


def ast(bootstrap: Bootstrap) -> Result:
    """Facts from each file's syntax tree: definitions, imports, calls and bindings, cached by content."""
    parsing = bootstrap.advance(Scan.parse)
    paths = bootstrap.sources.files
    faults = dict.fromkeys(parsing.with_syntax_errors, "syntax error; the rest of it was read")
    faults |= {path: reason for path, reason in parsing.skipped.items() if path in paths}
    share = 1 - len(faults) / len(paths)
    return made(
        bootstrap.ticket.stamp,
        checked("files_parsed", share >= LEAST_PARSED, share=round(share, 4), faults=reasons(faults)),
        files=len(paths),
        parsed=parsing.parsed,
        from_cache=len(paths) - parsing.parsed,
    )


def entity_graph(bootstrap: Bootstrap) -> Result:
    """Modules, types and functions, and how they contain, inherit from and refer to each other."""
    bootstrap.advance(_link_and_read_sites)
    graph = bootstrap.graph
    return made(
        bootstrap.ticket.stamp,
        **described(graph, "entities"),
        entities=counts(graph, "entities", "kind"),
        edges=counts(graph, "relations", "kind"),
    )


def _link_and_read_sites(scan: Scan) -> None:
    """The calls, and the sites that the miner counts, come from the same pass, which resolves each file once."""
    sites = StoredSites(scan.sources)
    if read := scan.link(*ENTITY_TABLES, *CALL_TABLES, also=sites.reader):
        sites.keep(read)


def call_graph(bootstrap: Bootstrap) -> Result:
    """Each call with its target, a confidence and the reason for it."""
    bootstrap.advance(lambda scan: scan.link(*CALL_TABLES))
    calls = bootstrap.graph.table("calls", ["target", "external"])
    inside, outside = calls["target"].count(), calls.filter(pl.col("target").is_null())["external"].count()
    share = (inside + outside) / calls.height if calls.height else 1.0
    return made(
        bootstrap.ticket.stamp,
        checked("calls_resolved", share >= LEAST_RESOLVED, share=round(share, 4), inside=inside, outside=outside),
        **described(bootstrap.graph, "calls"),
        reasons=counts(bootstrap.graph, "calls", "reason"),
    )


def dependency_graph(bootstrap: Bootstrap) -> Result:
    """Modules and what they depend on, as declared and as observed. The graph is published here."""
    bootstrap.advance(Scan.finish)
    graph = bootstrap.graph
    disputed = graph.table("dependencies").filter(pl.col("status") != "ok").select("source", "target", "status")
    return made(
        bootstrap.ticket.stamp,
        **described(graph, "modules"),
        dependencies=counts(graph, "dependencies", "kind"),
        disagreements=markdown_table(disputed.columns, disputed.iter_rows()),
        snapshot=graph.id,
    )
