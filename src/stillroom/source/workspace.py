"""A working tree together with its place in the store: what every phase is handed."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from stillroom.errors import UsageError
from stillroom.source.ancestry import GitAncestry
from stillroom.source.git import GitError, git, resolve_commit
from stillroom.source.paths import is_utf8, resolved
from stillroom.store.home import home_folder
from stillroom.store.registry import Identity, Registry
from stillroom.store.snapshots import Snapshots

AGREED_FOLDER = ".stillroom"


@dataclass(frozen=True)
class Workspace:
    root: Path
    home: Path
    identity: Identity

    @classmethod
    def open(cls, path: Path, home: Path | None = None) -> "Workspace":
        """The repository that holds `path`. Outside git, that is the nearest known folder, or `path` itself."""
        home = home or home_folder()
        if not path.is_dir():
            problem = "is not a folder" if path.exists() else "does not exist"
            raise UsageError(f"{path} {problem}; name the folder of a repository")
        path, registry = path.resolve(), Registry(home)
        if not is_utf8(str(path)):
            raise UsageError(f"{path} has a name that is not UTF-8; rename it")
        if checkout := _git_checkout(path):
            root, anchor = checkout
            return cls(root, home, registry.identify(root, anchor, GitAncestry(root, anchor)))
        # Only a folder that was scanned claims its subfolders; one where a command merely ran does not.
        scanned = {
            root: identity
            for identity, root in registry.roots().items()
            if path.is_relative_to(root) and not (root / ".git").exists()
            if root == path or cls(root, home, identity).snapshots.pointer("graph").history
        }
        root = max(scanned, key=lambda known: len(known.parts), default=path)
        return cls(root, home, registry.identify(root, root, None))

    @classmethod
    def named(cls, key: str, home: Path | None = None) -> "Workspace":
        """A registered working tree, by its key."""
        home, identity = home or home_folder(), Identity.parse(key)
        root = Registry(home).roots().get(identity)
        if root is None or not root.is_dir():
            raise UsageError(f"repository {key} is unknown or has moved; run `stillroom bootstrap` in its folder")
        return cls(root, home, identity)

    @classmethod
    def known(cls, home: Path) -> list["Workspace"]:
        """Every registered working tree, whether or not its folder is still there."""
        return [cls(root, home, identity) for identity, root in Registry(home).roots().items()]

    @property
    def folder(self) -> Path:
        """Derived data that the repository's worktrees share."""
        return self.home / "repositories" / self.identity.repository

    @cached_property
    def snapshots(self) -> Snapshots:
        return Snapshots(self.folder, self.identity.tree)

    @cached_property
    def in_git(self) -> bool:
        return (self.root / ".git").exists()

    def head(self) -> str | None:
        return resolve_commit(self.root) if self.in_git else None

    def contains(self, relative: str) -> bool:
        """Whether a path is a regular file that is reached through no link, and so cannot lead outside."""
        path = self.root / relative
        is_inside = ".." not in path.parts and path.is_relative_to(self.root) and is_utf8(relative)
        return is_inside and os.path.isfile(path) and resolved(path) == path  # noqa: PTH113 - it never raises


def _git_checkout(path: Path) -> tuple[Path, Path] | None:
    """The working tree's root and the git directory that its worktrees share."""
    root = next((folder for folder in (path, *path.parents) if (folder / ".git").exists()), None)
    if root is None or (root != path and _is_ignored(root, path)):
        return None
    if (root / ".git").is_dir():
        return root, root / ".git"
    try:
        return root, resolved(root / os.fsdecode(git(root, "rev-parse", "--git-common-dir")).rstrip("\n"))
    except GitError as error:
        mend = "if its repository was moved, run `git worktree repair` in that"
        raise UsageError(f"git cannot open the repository that {root / '.git'} names; {mend}") from error


def _is_ignored(root: Path, path: Path) -> bool:
    """A project unpacked in an ignored folder, say under a home that is kept in git, stands alone."""
    try:
        git(root, "check-ignore", "-q", "--", str(path))
    except GitError:
        return False
    return True
