"""Fills the graph's tables: rows of stale files are resolved, and the rest are taken over from the parent snapshot."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import polars as pl

from stillroom.graph.calls import CUT_SHORT, call_rows
from stillroom.graph.entities import entity_rows, import_rows, relation_rows
from stillroom.graph.resolve import Resolver
from stillroom.graph.resolve.unit import Unit
from stillroom.graph.sources import FileReader, Sources
from stillroom.graph.tables import Row, frame
from stillroom.store.snapshots import Snapshot

_ROWS: dict[str, Callable[[Resolver, Unit], Iterator[Row]]] = {
    "entities": entity_rows,
    "relations": relation_rows,
    "imports": import_rows,
    "calls": call_rows,
}


def link(
    sources: Sources,
    snapshot: Snapshot,
    tables: list[str],
    parent: Snapshot | None,
    stale: set[str] | None,
    also: FileReader | None,
) -> dict[str, bytes]:
    """Write the named tables. With `stale` None, nothing is taken over."""
    paths = [path for path in sources.files if stale is None or path in stale]
    batches = sources.map_files(partial(_columns, tables, also), paths)
    parts: dict[str, list[pl.DataFrame]] = {table: [] for table in tables}
    read: dict[str, bytes] = {}
    for batch, also_read in batches:
        read |= also_read
        for table, columns in zip(tables, batch, strict=True):
            parts[table].append(frame(table, columns))
    for table in tables:
        rows = pl.concat(parts.pop(table), rechunk=True)
        if parent and stale is not None:
            kept = parent.table(table).filter(pl.col("file").is_in(sources.files.keys() - stale))
            if table == "calls":  # A target that only moved keeps its id.
                lines = snapshot.table("entities", ["id", "line"]).rename({"id": "target", "line": "target_line"})
                kept = (
                    kept.drop("target_line").join(lines, "target", "left", maintain_order="left").select(rows.columns)
                )
            rows = pl.concat([kept, rows]).sort("file", maintain_order=True)
        if table == "calls":
            snapshot.write_record("cut_short", sorted(set(rows["file"].filter(rows["reason"] == CUT_SHORT))))
        snapshot.write_table(table, rows)
    return read


def _columns(
    tables: list[str], also: FileReader | None, resolver: Resolver, units: Iterator[Unit]
) -> tuple[list[list[Row]], dict[str, bytes]]:
    rows: dict[str, list[Row]] = {table: [] for table in tables}
    read = {}
    for unit in units:
        for table in tables:
            # Each table starts afresh, so that its rows do not depend on which others are made with it.
            resolver.memo.start_over()
            with suppress(RecursionError):  # Absurd nesting costs the rest of this one file.
                rows[table].extend(_ROWS[table](resolver, unit))
        if also:
            read[unit.path] = also(resolver, unit)
    return [list(zip(*rows[table], strict=True)) for table in tables], read
