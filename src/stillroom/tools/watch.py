"""Tells a long-running reader that no file has changed, without its looking at each.

Only Linux's inotify is exact: an event is queued before the write that caused it returns. Watchers elsewhere, and on
shared file systems, report late or never, so there every question looks at the files.
"""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from stillroom.source.listing import _NEVER_SOURCE
from stillroom.source.workspace import AGREED_FOLDER

MAX_FOLDERS = 20_000
_LOCAL_FILE_SYSTEMS = ("ext4", "ext3", "xfs", "btrfs", "zfs", "f2fs", "tmpfs", "overlay")
_SKIPPED = (_NEVER_SOURCE | {".git"}) - {AGREED_FOLDER}


class Watch:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._folders: dict[int, str] = {}
        self._events = None
        if sys.platform == "linux" and _file_system(root) in _LOCAL_FILE_SYSTEMS:
            from inotify_simple import INotify

            with suppress(OSError):  # The user's share of watchers is used up.
                self._events = INotify()

    def is_quiet(self) -> bool:
        """True only if nothing has changed since the last call."""
        if self._events is None:
            return False
        from inotify_simple import flags

        events = self._events.read(timeout=0)
        if not self._folders or any(event.mask & (flags.ISDIR | flags.Q_OVERFLOW | flags.IGNORED) for event in events):
            try:
                self._watch_folders()
            except OSError:
                self._events.close()
                self._events = None
            return False
        return not events

    def _watch_folders(self) -> None:
        from inotify_simple import flags

        assert self._events is not None
        kinds = flags.MODIFY | flags.CLOSE_WRITE | flags.ATTRIB | flags.CREATE | flags.DELETE
        kinds |= flags.MOVED_FROM | flags.MOVED_TO | flags.MOVE_SELF
        self._folders = {}
        # Git's index and its private list of exclusions also decide which files count.
        waiting = [str(self._root / name) for name in (".git", ".git/info", "")]
        while waiting:
            folder = waiting.pop()
            with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                # Watched before it is listed, so that a folder made meanwhile is seen one way or the other.
                self._folders[self._events.add_watch(folder, kinds)] = folder
                if not folder.endswith("/.git"):
                    with os.scandir(folder) as found:
                        waiting += [e.path for e in found if e.is_dir(follow_symlinks=False) and e.name not in _SKIPPED]
            if len(self._folders) > MAX_FOLDERS:
                raise OSError("too many folders to watch")


def _file_system(root: Path) -> str:
    mounts = (line.split() for line in os.fsdecode(Path("/proc/self/mounts").read_bytes()).splitlines())
    kinds = {re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), place): kind for _, place, kind, *_ in mounts}
    return next((kinds[str(folder)] for folder in (root, *root.parents) if str(folder) in kinds), "")
