"""Groups files into modules: folders, at the grain at which people talk about a repository."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import cache

import polars as pl

from stillroom.source.paths import folders_above

SPLIT_ABOVE_SHARE = 0.2
"""A folder that holds more of the source than this is described by its subfolders."""
MANY_PACKAGES = 5
SPLIT_ABOVE_SHARE_AMONG_MANY = 0.4
"""Where the authors have drawn many packages, those are the better description."""
_TOOLING = (
    r"^(\.[^/]+|scripts?|fuzz|hack|build|buildSrc|build-logic|fastlane)/|(^|/)src/jmh\w*/"
    r"|(^|/)([^/]+\.config\.[cm]?[jt]s|[^/]+\.gradle\.kts|Package(@.+)?\.swift|module-info\.java)$"
    r"|^(setup\.py|noxfile\.py|configure\.py)$|\.rake$|^(crates/[^/]+/)?build\.rs$"
)


def with_tooling(files: pl.DataFrame) -> pl.DataFrame:
    """Gives the role `tooling` to source that builds or checks the product, unless there is no other."""
    is_source, is_tooling = pl.col("role") == "source", pl.col("path").str.contains(_TOOLING)
    chosen = is_source & is_tooling & (is_source & ~is_tooling).any()
    return files.with_columns(role=pl.when(chosen).then(pl.lit("tooling")).otherwise("role"))


def module_finder(
    source_lines: Mapping[str, int], packages: Iterable[str], fixed: Iterable[str]
) -> Callable[[str], str]:
    """From a folder to its module's folder, given each folder's lines of source.

    The folders of `packages`, and the `fixed` ones, are always modules. So is the top of a tree that holds no source.
    """
    beneath: Counter[str] = Counter()
    for folder, lines in source_lines.items():
        for holder in folders_above(f"{folder}/") if folder else [""]:
            beneath[holder] += lines
    starts = {"", *packages}
    many = sum(bool(beneath[folder]) for folder in starts) >= MANY_PACKAGES
    largest = beneath[""] * (SPLIT_ABOVE_SHARE_AMONG_MANY if many else SPLIT_ABOVE_SHARE)
    starts.update(fixed)

    @cache
    def module_of(folder: str) -> str:
        parent, _, name = folder.rpartition("/")
        if name == "src" and parent and folder not in starts and beneath[folder]:  # It is how a package holds its code.
            return module_of(parent)
        if folder in starts or not parent or beneath[parent] > largest or (beneath[parent] and not beneath[folder]):
            return folder
        return module_of(parent)

    return module_of
