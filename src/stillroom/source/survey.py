"""The files of a working tree as they are now, with their content hashes."""

import os
import re
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from stillroom.source.git import read_blobs, tree_blobs
from stillroom.source.listing import chooser, list_paths
from stillroom.source.manifests import is_manifest
from stillroom.source.roles import says_it_is_generated
from stillroom.source.settings import read_config
from stillroom.source.text import content_hash, decode
from stillroom.source.workspace import Workspace
from stillroom.store.home import write_atomically

MAX_FILE_BYTES = 2_000_000
MINIFIED_MEAN_LINE = 300
_MINIFIED_FROM_BYTES = 2_000
_MINIFIED_NAME = re.compile(r"[.-]min\.[cm]?js$")
SECRET_NAME = re.compile(r"(^|/)(\.env[^/]*|[^/]*\.secrets?\.\w+)$")
# Some file systems keep times to two seconds: a file newer than that could change again unnoticed.
_CLOCK_STEP_NS = 2_000_000_000
_GRAPH = "graph"


class SourceFile(msgspec.Struct, array_like=True, gc=False):
    path: str
    language: str
    """Empty for a manifest that is not also source code."""
    hash: str = ""
    size: int = 0
    lines: int = 0
    generated: bool = False
    problem: str = ""


class Survey(msgspec.Struct):
    files: list[SourceFile]
    manifests: dict[str, str]
    """Path to content hash."""
    skipped: dict[str, str]
    """Path to the reason."""


class _Stamps(msgspec.Struct):
    version: str = ""
    files: dict[str, tuple[tuple[int, int, int], SourceFile]] = {}


def take_survey(
    workspace: Workspace,
    language_of: Callable[[str], str],
    version: str,
    max_files: int | None = None,
    purpose: str = _GRAPH,
) -> Survey:
    """List and hash the tree. A file whose size and times are those of the last survey for this purpose is not read."""
    stamps_path = workspace.snapshots.tree_folder() / f"{purpose}.stamps"
    own = _read_stamps(stamps_path, version)
    # The first survey for another purpose starts from what the graph's has read.
    earlier = own or _read_stamps(stamps_path.with_stem(_GRAPH), version)
    stamps, settled_before = _Stamps(version), time.time_ns() - _CLOCK_STEP_NS
    listing, is_chosen = list_paths(workspace), chooser(read_config(workspace).scan)
    survey = Survey([], {}, {_shown(path): reason for path, reason in listing.skipped.items()})
    for path in listing.paths:
        language = language_of(path)
        language, manifest = language if language and is_chosen(path) else "", is_manifest(path)
        if not language and not manifest:
            continue
        if not path.isprintable():
            survey.skipped[_shown(path)] = "its name is not printable UTF-8"
            continue
        location = f"{workspace.root}/{path}"
        try:
            status = os.lstat(location)
            if not stat.S_ISREG(status.st_mode):
                continue
            stamp = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            last_stamp, file = earlier.get(path, (None, None))
            if file is None or last_stamp != stamp or (file.language != language and purpose == _GRAPH):
                file = read_source(location, SourceFile(path, language), status.st_size)
            file.language = language
        except (FileNotFoundError, NotADirectoryError):
            continue  # Deleted, but still in git's index.
        except OSError as error:
            survey.skipped[path] = f"unreadable: {error.strerror}"
            continue
        if status.st_mtime_ns < settled_before:
            stamps.files[path] = (stamp, file)
        if file.problem:
            survey.skipped[path] = file.problem
            continue
        if manifest:
            survey.manifests[path] = file.hash
        if language:
            survey.files.append(file)
    if stamps.files != own:
        with suppress(OSError):  # They only save time, so a reader needs no room to write.
            write_atomically(stamps_path, msgspec.msgpack.encode(stamps))
    if max_files is not None:
        survey.skipped.update((file.path, "cut by --max-files") for file in survey.files[max_files:])
        del survey.files[max_files:]
    return survey


def _read_stamps(path: Path, version: str) -> dict[str, tuple[tuple[int, int, int], SourceFile]]:
    try:
        known = msgspec.msgpack.decode(path.read_bytes(), type=_Stamps)
    except (OSError, msgspec.DecodeError):
        return {}
    return known.files if known.version == version else {}


def _shown(path: str) -> str:
    return path if path.isprintable() else ascii(path)[1:-1]


def read_source(location: str, file: SourceFile, size: int) -> SourceFile:
    if SECRET_NAME.search(file.path):
        file.problem = "named as a secret file"
    elif size > MAX_FILE_BYTES:
        file.problem = f"larger than {MAX_FILE_BYTES:,} bytes"
    else:
        with open(location, "rb") as stream:  # noqa: PTH123 - a Path for each file is a tenth of a quiet scan
            text = decode(stream.read())
        file.hash, file.size, file.generated = content_hash(text), len(text), says_it_is_generated(text)
        file.lines = text.count("\n") + (not text.endswith("\n") and bool(text))
        file.problem = _content_problem(file, text)
    return file


def _content_problem(file: SourceFile, text: str) -> str:
    if text.count("\0") * 100 > len(text):
        return "binary"
    is_dense = file.size > _MINIFIED_FROM_BYTES and file.size > MINIFIED_MEAN_LINE * file.lines
    # Deeply nested or table-like code in other languages has long lines too, and nobody minifies it.
    if file.language == "javascript" and (is_dense or _MINIFIED_NAME.search(file.path)):
        return "minified"
    return ""


def differing_from(workspace: Workspace, commit: str, hashes: dict[str, str]) -> dict[str, str | None]:
    """Of files with these content hashes, those that differ from a commit, each with its text there, if any."""
    blob_ids = tree_blobs(workspace.root, commit)
    suspects = [path for path, content in hashes.items() if blob_ids.get(path) != content]
    blobs = read_blobs(workspace.root, (blob_ids[path] for path in suspects if path in blob_ids))
    texts = {path: decode(blobs[blob_ids[path]]) if blob_ids.get(path) in blobs else None for path in suspects}
    return {path: text for path, text in texts.items() if text is None or content_hash(text) != hashes[path]}
