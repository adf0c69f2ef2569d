"""What tells one git repository from another that is put in its place."""

import hashlib
from functools import cached_property
from pathlib import Path

from stillroom.source.git import GitError, git, resolve_commit


class GitAncestry:
    def __init__(self, root: Path, git_folder: Path) -> None:
        self._root = root
        try:
            settings = (git_folder / "config").stat()
            self.stamp = f"{settings.st_ino}.{settings.st_mtime_ns}"
        except OSError:
            self.stamp = ""

    @cached_property
    def first_commit(self) -> str | None:
        if not (head := resolve_commit(self._root)):
            return None
        return git(self._root, "rev-list", "--max-parents=0", "--first-parent", head).decode().split()[-1]

    @cached_property
    def origin(self) -> str:
        try:
            url = git(self._root, "config", "--get", "remote.origin.url").strip()
        except GitError:
            return ""
        # Hashed, and without its credentials, which differ from one clone in CI to the next.
        return hashlib.sha256(url.rpartition(b"@")[2]).hexdigest()[:16]

    def holds(self, commit: str) -> bool:
        return resolve_commit(self._root, commit) is not None
