"""The columns of the graph's tables, and the making of a table from rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

Columns = dict[str, type]
Row = tuple[str | int | float | None, ...]


def _columns(text: str, **other_types: type) -> Columns:
    return {name: other_types.get(name, str) for name in text.split()}


SCHEMAS: dict[str, Columns] = {
    "files": _columns("path language role package size lines hash", size=int, lines=int),
    "entities": _columns(
        "id file name qualified_name kind line end_line parent signature doc modifiers decorators parameters",
        line=int,
        end_line=int,
        parameters=int,
    ),
    "relations": _columns("file line source target kind", line=int),
    "imports": _columns("file line module name alias target_file modifiers nested", line=int, nested=bool),
    "calls": _columns(
        "file line name target_file target_line confidence reason caller target external feeds",
        line=int,
        target_line=int,
        confidence=float,
    ),
}


def frame(table: str, columns: Sequence[Sequence[object]]) -> pl.DataFrame:
    """A table from its columns' values; `zip(*rows)` gives them, and none at all is an empty table."""
    import polars as pl

    schema = SCHEMAS[table]
    return pl.DataFrame(dict(zip(schema, columns or [()] * len(schema), strict=True)), schema=schema)
