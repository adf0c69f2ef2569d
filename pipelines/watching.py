"""A working tree's stamp, at the price of one `stat` a file and folder for as long as none of them changes."""

import os
import time
import zlib
from array import array
from contextlib import suppress

import msgspec

from stillroom.graph.scan import survey_tree
from stillroom.resources.bootstrap import last_ticket
from stillroom.resources.inputs import SETTINGS_FILE, agreed_paths, learning_version, tree_stamp
from stillroom.source.git import git
from stillroom.source.listing import list_paths
from stillroom.source.manifests import is_manifest
from stillroom.source.workspace import Workspace
from stillroom.store.home import write_atomically
from stillroom.syntax.languages import language_name

TRUSTED_SECONDS = 900
"""What no watched path shows, such as a first file in an empty folder, is noticed after this long at most."""
_CLOCK_STEP_SECONDS = 2


class _Look(msgspec.Struct):
    settings: tuple[str, str, int | None]
    paths: list[bytes]
    signature: int
    stamp: str
    at: float


def max_files_of(workspace: Workspace) -> int | None:
    """Automatic runs keep to the limit of the last bootstrap."""
    ticket = last_ticket(workspace)
    return ticket.options.max_files if ticket else None


def current_stamp(workspace: Workspace) -> str:
    path, now = workspace.snapshots.tree_folder() / "watched", time.time()
    settings = (learning_version(), ascii(workspace.root), max_files := max_files_of(workspace))
    with suppress(FileNotFoundError, msgspec.DecodeError):
        last = msgspec.msgpack.decode(path.read_bytes(), type=_Look)
        if last.settings == settings and now - last.at < TRUSTED_SECONDS and last.signature == _stat(last.paths)[0]:
            return last.stamp
    paths = _watched_paths(workspace)
    signature, changed_at = _stat(paths)
    stamp = tree_stamp(workspace, survey_tree(workspace, max_files))
    if changed_at < now - _CLOCK_STEP_SECONDS:  # A file that is newer could change again without its time showing it.
        with suppress(OSError):  # It only saves time, and `status` must work on a full disk.
            write_atomically(path, msgspec.msgpack.encode(_Look(settings, paths, signature, stamp, now)))
    return stamp


def _watched_paths(workspace: Workspace) -> list[bytes]:
    listed = [*list_paths(workspace).paths, *agreed_paths(workspace)]
    watched = {path for path in listed if language_name(path) or is_manifest(path) or SETTINGS_FILE.fullmatch(path)}
    folders = {""}
    for path in listed:
        while (path := path.rpartition("/")[0]) not in folders:
            folders.add(path)
    paths = [os.fsencode(f"{workspace.root}/{path}") for path in sorted(watched | folders)]
    if workspace.in_git:
        git_folder = git(workspace.root, "rev-parse", "--absolute-git-dir").rstrip(b"\n")
        # Not the folder itself, whose time moves with every `git status` that an editor runs.
        paths += [git_folder + name for name in (b"/HEAD", b"/logs/HEAD", b"/index", b"/info/exclude")]
    return paths


def _stat(paths: list[bytes]) -> tuple[int, float]:
    """A checksum of the paths' sizes and times, and the latest of those times."""
    numbers = array("d")
    for path in paths:
        try:
            status = os.lstat(path)
        except OSError:
            numbers.extend((0, 0, 0))
        else:
            numbers.extend((status.st_mtime, status.st_ctime, status.st_size))
    return zlib.crc32(numbers), max(numbers[::3])
