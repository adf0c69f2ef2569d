"""Paths from a repository's root, written with `/`."""

from collections.abc import Iterator


def folders_above(path: str) -> Iterator[str]:
    """From the folder that holds a path up to the root, which is the empty string."""
    while path:
        path = path.rpartition("/")[0]
        yield path
