"""The file plane: a working tree's text files, their words, their symbols and the graph's links between them."""

import re
from collections.abc import Mapping

import polars as pl

from stillroom.graph.version import code_version
from stillroom.memory.postings import batches
from stillroom.resonance.links import Link
from stillroom.resonance.terms import SCHEMA, count_terms
from stillroom.source.survey import SourceFile, take_survey
from stillroom.source.text import read_text
from stillroom.source.workspace import Workspace
from stillroom.store.snapshots import Snapshot
from stillroom.store.usage import node

INDEXED_CHARACTERS = 200_000
_FILES_AT_ONCE = 4000
_KEY_FILE = re.compile(r"(\.(pem|key|p12|pfx|jks|keystore|tfvars)|(^|/)(id_(rsa|dsa|ecdsa|ed25519)|\.netrc|\.pypirc))$")
_NOT_PROSE = re.compile(r"([.-]lock(\.\w+)?|\.(pot?|xliff|svg|map|csv|tsv|jsonl|sum|snap))$")


def list_files(workspace: Workspace) -> list[SourceFile]:
    """Documents and settings too, which the graph leaves out. A plain folder has files only once it was scanned."""
    if not workspace.in_git and not workspace.snapshots.current("graph"):
        return []
    survey = take_survey(workspace, _kind_of, code_version(), purpose="recall")
    return [file for file in survey.files if file.language]


def _kind_of(path: str) -> str:
    return "" if _KEY_FILE.search(path) else "text"


def is_worth_reading(file: SourceFile) -> bool:
    return not file.generated and not _NOT_PROSE.search(file.path)


def content_terms(
    workspace: Workspace, sources: Mapping[str, str], texts: Mapping[str, str], known: pl.DataFrame | None
) -> pl.DataFrame:
    """`hash`, `term` and `count` for `sources` (content hash to path) and `texts`; the `known` are not read again."""
    empty = SCHEMA.to_frame().select("term", "count", hash=pl.lit("", pl.String)).clear()
    kept = empty if known is None else known.filter(pl.col("hash").is_in([*sources, *texts]))
    tables = [kept]
    for hashes in batches(sorted({*sources, *texts}.difference(kept["hash"].unique())), _FILES_AT_ONCE):
        bodies = [texts[name] if name in texts else _read(workspace, sources[name]) for name in hashes]
        counted = count_terms([body[:INDEXED_CHARACTERS] for body in bodies])
        tables.append(counted.select("term", "count", hash=pl.Series(hashes).gather(counted["row"])))
    return pl.concat(tables)


def _read(workspace: Workspace, path: str) -> str:
    try:
        return read_text(workspace.root / path)
    except FileNotFoundError:
        return ""  # Deleted since it was listed.


def symbols(graph: Snapshot) -> dict[str, str]:
    """The names that each file defines. Their docs are among the file's words."""
    entities = graph.table("entities", ["file", "name", "kind"]).filter(pl.col("kind") != "module")
    names = entities.group_by("file").agg(pl.col("name").str.join(" "))
    return {node("file", path): text for path, text in names.iter_rows() if path}


def graph_links(graph: Snapshot) -> list[Link]:
    """A link for each pair of files where one imports or calls the other: weaker the more files either is tied to."""
    pairs = pl.concat([graph.table(name, ["file", "target_file"]) for name in ("imports", "calls")]).drop_nulls()
    counted = pairs.filter(pl.col("file") != pl.col("target_file")).group_by("file", "target_file").len()
    ties = pl.col("len").sqrt()
    strength = ties / (ties.sum().over("file") * ties.sum().over("target_file")).sqrt()
    linked = counted.sort("file", "target_file").select("file", "target_file", strength)
    return [(node("file", one), node("file", other), weight) for one, other, weight in linked.iter_rows()]
