"""Paths from a repository's root, written with `/`."""

import os
from collections.abc import Iterator
from pathlib import Path


def folders_above(path: str) -> Iterator[str]:
    """From the folder that holds a path up to the root, which is the empty string."""
    while path:
        path = path.rpartition("/")[0]
        yield path


def is_utf8(name: str) -> bool:
    """False of a name that held other bytes, which no table or record can store."""
    return name.isascii() or name == name.encode(errors="replace").decode()


def resolved(path: Path) -> Path:
    """With its links followed. `Path.resolve` raises on a loop of them before Python 3.13."""
    return Path(os.path.realpath(path))


def is_linked(path: Path) -> bool:
    """Whether a link lies on the way to a path, which starts from a resolved folder and need not exist."""
    return resolved(path) != path or any(map(os.path.islink, (path, *path.parents)))
