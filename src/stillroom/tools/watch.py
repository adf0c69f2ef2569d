"""Tells a long-running reader which files changed, without its looking at each.

Only Linux's inotify is exact: an event is queued before the write that caused it returns. Watchers elsewhere, and on
shared file systems, report late or never, so there every question looks at the files.
"""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from stillroom.source.listing import NEVER_SOURCE
from stillroom.source.workspace import AGREED_FOLDER

MAX_FOLDERS = 20_000
_LOCAL_FILE_SYSTEMS = ("ext4", "ext3", "xfs", "btrfs", "zfs", "f2fs", "tmpfs", "overlay")
_SKIPPED = (NEVER_SOURCE | {".git"}) - {AGREED_FOLDER}


class Watch:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._folders: dict[int, str] = {}
        self._events = None
        self._waiting: list[Any] = []
        if sys.platform == "linux" and _file_system(root) in _LOCAL_FILE_SYSTEMS:
            from inotify_simple import INotify

            with suppress(OSError):  # The user's share of watchers is used up.
                self._events = INotify()

    @property
    def is_on(self) -> bool:
        return self._events is not None

    def is_quiet(self) -> bool:
        """Whether `changes` would find none."""
        if self._events is None:
            return False
        self._waiting += self._events.read(timeout=0)
        return not self._waiting

    def changes(self) -> set[str] | None:
        """The files that were touched since the last call, from the root; None if they could be any."""
        if self._events is None:
            return None
        from inotify_simple import flags

        events, self._waiting = self._waiting + self._events.read(timeout=0), []
        if not self._folders or any(event.mask & (flags.ISDIR | flags.Q_OVERFLOW | flags.IGNORED) for event in events):
            try:
                self._watch_folders()
            except OSError:
                self._events.close()
                self._events = None
            return None
        # A watch outlives its folder's move to a place that is not watched, and then has no entry.
        return {self._folders[event.wd] + event.name for event in events if event.wd in self._folders}

    def _watch_folders(self) -> None:
        from inotify_simple import flags

        assert self._events is not None
        kinds = flags.MODIFY | flags.CLOSE_WRITE | flags.ATTRIB | flags.CREATE | flags.DELETE
        kinds |= flags.MOVED_FROM | flags.MOVED_TO | flags.MOVE_SELF
        self._folders = {}
        # Git's index and its private list of exclusions also decide which files count.
        waiting = [".git/", ".git/info/", ""]
        while waiting:
            folder = waiting.pop()
            place = f"{self._root}/{folder}"
            with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                # Watched before it is listed, so that a folder made meanwhile is seen one way or the other.
                self._folders[self._events.add_watch(place, kinds)] = folder
                if folder != ".git/":
                    with os.scandir(place) as found:
                        waiting += [
                            f"{folder}{e.name}/"
                            for e in found
                            if e.is_dir(follow_symlinks=False) and e.name not in _SKIPPED
                        ]
            if len(self._folders) > MAX_FOLDERS:
                raise OSError("too many folders to watch")


def _file_system(root: Path) -> str:
    mounts = (line.split() for line in os.fsdecode(Path("/proc/self/mounts").read_bytes()).splitlines())
    kinds = {re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), place): kind for _, place, kind, *_ in mounts}
    return next((kinds[str(folder)] for folder in (root, *root.parents) if str(folder) in kinds), "")
