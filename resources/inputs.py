"""Everything that a bootstrap's results depend on, as one stamp."""

import re
import zlib
from functools import cache
from pathlib import Path

import stillroom
from stillroom.graph.version import code_version
from stillroom.source.listing import list_paths
from stillroom.source.paths import is_linked
from stillroom.source.remote import is_clone
from stillroom.source.settings import MAX_SETTINGS_BYTES
from stillroom.source.survey import Survey
from stillroom.source.text import content_hash, read_text
from stillroom.source.workspace import AGREED_FOLDER, Workspace
from stillroom.store.snapshots import fingerprint

_LEARNING_PACKAGES = ("guard", "knowledge", "analysts", "resources")
SETTINGS_FILE = re.compile(r"(?!.*\.md$)([^/]*|(.*/)?\..*|.*\.(toml|ya?ml|json|ini|cfg|mk)|.*/(Makefile|[Jj]ustfile))")
"""Files that may say how the project is built, formatted or tested."""


@cache
def learning_version() -> str:
    """The version of the graph's code and of the code and data that learn from it."""
    folder, checksum = Path(stillroom.__file__).parent, 0
    for path in sorted(path for package in _LEARNING_PACKAGES for path in (folder / package).rglob("*.*")):
        if path.is_file() and "__pycache__" not in path.parts:
            checksum = zlib.crc32(path.read_bytes(), checksum)
    return f"{code_version()}.{checksum:08x}"


def agreed_paths(workspace: Workspace) -> list[str]:
    folder = workspace.root / AGREED_FOLDER
    found = () if is_linked(folder) else folder.glob("**/*.toml")
    return sorted(path.relative_to(workspace.root).as_posix() for path in found)


def tree_stamp(workspace: Workspace, survey: Survey) -> str:
    """It comes from content alone, so two clones of one commit have the same."""
    paths = list_paths(workspace).paths
    settings = [*filter(SETTINGS_FILE.fullmatch, paths), *agreed_paths(workspace)]
    return fingerprint(learning_version(), survey, workspace.head(), [_hashed(workspace, path) for path in settings])


def commit_stamp(commit: str) -> str:
    """The stamp of a repository that is known by its URL, which can be had without fetching it."""
    return fingerprint(learning_version(), commit)


def source_stamp(workspace: Workspace, stamp_of_tree: str) -> str:
    """Whichever of the two the sensor will compare."""
    return commit_stamp(workspace.head() or "") if is_clone(workspace) else stamp_of_tree


def _hashed(workspace: Workspace, relative: str) -> tuple[str, str]:
    path = workspace.root / relative
    try:
        readable = workspace.contains(relative) and path.stat().st_size <= MAX_SETTINGS_BYTES
        return ascii(relative), content_hash(read_text(path)) if readable else ""
    except OSError:
        return ascii(relative), ""
