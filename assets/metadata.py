"""What materialisations and checks show."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import dagster as dg
import polars as pl

from stillroom.delivery.markdown import table
from stillroom.knowledge.recipe import Recipe
from stillroom.knowledge.wording import recipe_markdown
from stillroom.store.snapshots import Snapshot

Result = dg.MaterializeResult[Any]
SHOWN = 30
"""Rows of a preview. The whole is in the store, and in `stillroom sql`."""


def made(version: str, *checks: dg.AssetCheckResult, **metadata: Any) -> Result:
    return dg.MaterializeResult(metadata=metadata, check_results=checks, data_version=dg.DataVersion(version))


def checked(name: str, passed: bool, **metadata: Any) -> dg.AssetCheckResult:
    return dg.AssetCheckResult(check_name=name, passed=passed, severity=dg.AssetCheckSeverity.WARN, metadata=metadata)


def described(snapshot: Snapshot, name: str) -> dict[str, Any]:
    """A table's schema and size, under the keys that Dagster's UI knows."""
    rows = snapshot.lazy_table(name)
    columns = [dg.TableColumn(column, str(kind)) for column, kind in rows.collect_schema().items()]
    return {
        "dagster/column_schema": dg.TableSchema(columns),
        "dagster/row_count": rows.select(pl.len()).collect().item(),
    }


def counts(snapshot: Snapshot, name: str, column: str) -> dict[str, int]:
    values = snapshot.table(name, [column])[column].drop_nulls().value_counts()
    return dict(sorted(values.iter_rows(), key=lambda row: (-row[1], row[0])))


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> dg.MarkdownMetadataValue:
    listed = list(rows)
    return dg.MetadataValue.md((table(header, listed[:SHOWN]) if listed else "None.") + _more(listed))


def reasons(by_path: Mapping[str, str]) -> dg.MarkdownMetadataValue:
    return markdown_table(("path", "reason"), by_path.items())


def recipes_preview(recipes: Sequence[Recipe]) -> dg.MarkdownMetadataValue:
    return dg.MetadataValue.md(("\n\n".join(map(recipe_markdown, recipes[:SHOWN])) or "None.") + _more(recipes))


def _more(items: Sequence[object]) -> str:
    return f"\n\nAnd {len(items) - SHOWN:,} more." if len(items) > SHOWN else ""
