"""Modules, and what each depends on."""

import polars as pl

from stillroom.source.manifests import Package
from stillroom.store.snapshots import Snapshot


def write_dependencies(snapshot: Snapshot, packages: list[Package]) -> None:
    """`modules` is written last: its presence says that the phase is done."""
    files = snapshot.table("files").with_columns(module=pl.col("path").str.replace(r"(^|/)[^/]*$", ""))
    modules = files.group_by("module").agg(pl.col("package").first(), files=pl.len()).sort("module")
    snapshot.write_table("modules", modules)
