"""Writes the arrays that questions are answered from."""

import polars as pl

from stillroom.graph.questions.lookup import CALLS, IMPORTS, LINK_KINDS, Lookup
from stillroom.store.snapshots import Snapshot

_TEST_NAME = r"^(?i:test)|^(Benchmark|Fuzz|Example)"
_TEST_MARK = r"(?m)^[@#\[]*([\w.:]+[.:])?(test|rstest|test_case|\w*Test|Fact|Theory|TestMethod|TestCase)\b"


def write_lookup(
    snapshot: Snapshot,
    files: pl.DataFrame,
    entities: pl.DataFrame,
    relations: pl.DataFrame,
    calls: pl.DataFrame,
    imports: pl.DataFrame,
) -> None:
    entities = entities.with_row_index("entity")
    kind, certain = pl.col("kind").cast(pl.Enum(LINK_KINDS)).to_physical().cast(int), pl.lit(100, int)
    percent = (pl.col("confidence") * 100).round().cast(int)
    named = (
        calls.drop_nulls("target").select("caller", "target", pl.lit(CALLS, int), "line", percent),
        relations.select("source", "target", kind, "line", certain),
        imports.drop_nulls("target_file").select(
            "file", "target_file", pl.lit(IMPORTS, int), "line", certain.alias("%")
        ),
    )
    columns = "source", "target", "kind", "line", "percent"
    links = pl.concat(part.rename(dict(zip(part.columns, columns, strict=True))) for part in named)
    # One join numbers every end and every parent, since most of its cost is in hashing the ids.
    ends = pl.concat([links["source"], links["target"], entities["parent"]]).to_frame("id")
    numbers = ends.join(entities.select("id", "entity"), "id", "left", maintain_order="left")["entity"]
    count = links.height
    links = links.with_columns(source=numbers[:count], target=numbers[count : 2 * count])
    links = links.drop_nulls().sort("target", maintain_order=True)

    test_files = files.filter(role="test")["path"]
    is_named_as_test = pl.col("name").str.contains(_TEST_NAME) & pl.col("file").is_in(test_files.implode())
    functions = entities.select("entity", "kind", "name", "file", "decorators").filter(
        pl.col("kind").is_in(["function", "method"])
    )
    tests = functions.filter(is_named_as_test | pl.col("decorators").str.contains(_TEST_MARK))
    unresolved = calls.select("name", "reason").filter(reason="unknown")["name"].value_counts().sort("name")
    values = (
        *(entities[column].to_list() for column in ("id", "kind", "line", "end_line")),
        numbers[2 * count :].to_list(),
        *(links[column].to_list() for column in columns),
        *(tests["entity"].to_list(), test_files.to_list(), dict(unresolved.iter_rows())),
    )
    snapshot.write_record("lookup", dict(zip(Lookup.__struct_fields__, values, strict=True)))
