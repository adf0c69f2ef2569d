"""Writes the arrays that questions are answered from."""

import polars as pl

from stillroom.graph.questions.lookup import CALLS, IMPORTS, LINK_KINDS, RECORD
from stillroom.store.home import replacing
from stillroom.store.snapshots import Snapshot

_CONSTRUCTORS = ["__init__", "__new__", "__construct", "constructor"]
_TEST_NAME = r"^(?i:test)|^(Benchmark|Fuzz|Example)"
_TEST_MARK = r"(?m)^[@#\[]*([\w.:]+[.:])?(test|rstest|test_case|\w*Test|Fact|Theory|TestMethod|TestCase)\b"


def write_lookup(snapshot: Snapshot) -> None:
    columns = ["id", "file", "name", "kind", "line", "end_line", "parent", "decorators", "modifiers"]
    entities = snapshot.table("entities", columns)
    constructs = (pl.col("kind") == "method") & pl.col("name").is_in(_CONSTRUCTORS)
    kind = pl.when(constructs).then(pl.lit("constructor")).otherwise("kind")
    entities = entities.with_columns(kind=kind).with_row_index("entity")
    calls = snapshot.table("calls", ["line", "name", "caller", "target", "confidence", "reason"])
    links = _links(snapshot, calls)
    # One join numbers every end and every parent, since most of its cost is in hashing the ids.
    ends = pl.concat([links["source"], links["target"], entities["parent"]]).to_frame("id")
    numbers = ends.join(entities.select("id", "entity"), "id", "left", maintain_order="left")["entity"]
    count = links.height
    links = links.with_columns(source=numbers[:count], target=numbers[count : 2 * count])
    links = links.drop_nulls().sort("target", maintain_order=True)

    test_files = snapshot.table("files", ["path", "role"]).filter(role="test")["path"]
    is_named_as_test = pl.col("name").str.contains(_TEST_NAME) & pl.col("file").is_in(test_files.implode())
    is_test = pl.col("kind").is_in(["function", "method"]) & (
        is_named_as_test | pl.col("decorators").str.contains(_TEST_MARK)
    )
    is_ruby_class = (pl.col("kind") == "class") & pl.col("file").str.ends_with(".rb")
    is_reopened = is_ruby_class | pl.col("modifiers").str.contains("partial")
    arrays = {
        **{f"{column}s": entities[column] for column in ("id", "kind", "line", "end_line")},
        **{f"{column}s": links[column] for column in links.columns},
        "parents": numbers[2 * count :],
        "tests": entities.select(pl.col("entity").filter(is_test)).to_series(),
        "test_files": test_files,
        "prototypes": entities["entity"].filter(entities["modifiers"].str.contains("prototype")),
        "reopened": entities.select(pl.col("entity").filter(is_reopened)).to_series(),
        "unresolved": calls["name"].filter(calls["reason"] == "unknown"),
    }
    with replacing(snapshot.path / f"{RECORD}.json") as temporary:  # Python's lists would take twice as long.
        pl.DataFrame({name: array.implode() for name, array in arrays.items()}).write_ndjson(temporary)


def _links(snapshot: Snapshot, calls: pl.DataFrame) -> pl.DataFrame:
    relations = pl.concat(
        snapshot.table(name, ["source", "target", "kind", "line"]) for name in ("relations", "structural")
    )
    imports = snapshot.table("imports", ["file", "target_file", "line"]).drop_nulls()
    kind, line = pl.col("kind").cast(pl.Enum(LINK_KINDS)).to_physical(), pl.col("line").alias("link_line")
    parts = (
        calls.drop_nulls("target").select("target", line, source="caller", link_kind=CALLS, confidence="confidence"),
        relations.select("target", line, "source", link_kind=kind, confidence=1.0),
        imports.select(line, target="target_file", source="file", link_kind=IMPORTS, confidence=1.0),
    )
    return pl.concat(parts, how="diagonal_relaxed")
