"""The version of the code that derives a graph and its sites. What another version derived is built again."""

import os
import zlib
from functools import cache
from pathlib import Path

from stillroom import __version__

_DERIVING_PACKAGES = ("source", "syntax", "graph", "guard/facts")


@cache
def code_version() -> str:
    """The release, with a checksum of the code itself, since an install from git changes without a new number."""
    checksum = 0
    for package in _DERIVING_PACKAGES:
        for folder, subfolders, names in os.walk(Path(__file__).parent.parent / package):
            subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
            for name in sorted(names):
                checksum = zlib.crc32(Path(folder, name).read_bytes(), checksum)
    return f"{__version__}+{checksum:08x}"
