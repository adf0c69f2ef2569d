"""The `files` table: each source file with its role and its build target."""

import polars as pl

from stillroom.graph.sources import Sources
from stillroom.graph.tables import frame
from stillroom.source.manifests import package_finder


def files_table(sources: Sources) -> pl.DataFrame:
    files, roles = sources.files, sources.roles
    package_of = package_finder(sources.declared[0])
    rows = [
        (path, file.language, roles[path], package and package.name, file.size, file.lines, file.hash)
        for path, file in files.items()
        for package in [package_of(path, file.language)]
    ]
    return frame("files", list(zip(*rows, strict=True)))
