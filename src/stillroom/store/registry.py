"""Repository identity: readable ids that survive a move and are shared by git worktrees."""

import os
import re
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

import msgspec

from stillroom.errors import StillroomError
from stillroom.store.home import lock, prepare_home, replacing

MAIN_TREE = ""
USER_NAMESPACE = "default"
"""The user's own memories are kept under this name, so no repository gets it."""


class Repository(msgspec.Struct):
    anchor: str
    """The git directory that its worktrees share, or the folder itself outside git."""
    first_commit: str | None = None
    trees: dict[str, str] = {}
    """Working tree name to its root; the first one seen is `MAIN_TREE`."""
    origin: str = ""
    stamp: str = ""


class Ancestry(Protocol):
    """What git says of a repository. Only the stamp is free."""

    stamp: str
    """It changes at least whenever the git directory is made anew."""

    @property
    def first_commit(self) -> str | None: ...

    @property
    def origin(self) -> str:
        """A hash of where it was cloned from; empty if from nowhere."""

    def holds(self, commit: str) -> bool: ...


class Identity(msgspec.Struct, frozen=True):
    repository: str
    tree: str = MAIN_TREE

    @property
    def key(self) -> str:
        """The name of this working tree everywhere, Dagster's partitions included."""
        return f"{self.repository}@{self.tree}" if self.tree else self.repository

    @classmethod
    def parse(cls, key: str) -> "Identity":
        repository, _, tree = key.partition("@")
        return cls(repository, tree)


class Registry:
    def __init__(self, home: Path) -> None:
        self._home = home
        self.path = home / "repositories.json"

    def repositories(self) -> dict[str, Repository]:
        try:
            return msgspec.json.decode(self.path.read_bytes(), type=dict[str, Repository])
        except (FileNotFoundError, NotADirectoryError):
            return {}  # Registering the first repository then says what is wrong with the home.
        except msgspec.DecodeError as error:
            mend = "delete it, and each repository is named after its folder again"
            raise StillroomError(f"{self.path} is damaged ({error}); {mend}") from error

    def roots(self) -> dict[Identity, Path]:
        """Every known working tree."""
        return {
            Identity(name, tree): Path(root)
            for name, repository in self.repositories().items()
            for tree, root in repository.trees.items()
        }

    def identify(self, root: Path, anchor: Path, ancestry: Ancestry | None) -> Identity:
        """The identity of a working tree, which is registered on first sight. A plain folder has no ancestry."""
        unchanged = None
        for name, known in self.repositories().items():
            for tree, known_root in known.trees.items() if known.anchor == str(anchor) else ():
                if known_root != str(root):
                    continue
                if not ancestry or (
                    known.stamp == ancestry.stamp and (known.first_commit or not ancestry.first_commit)
                ):
                    return Identity(name, tree)
                unchanged = Identity(name, tree) if _is_same(known, ancestry) else None
        try:
            with self._editing() as repositories:
                return _register(repositories, root, anchor, ancestry)
        except (OSError, StillroomError):
            if unchanged:  # A reader needs no room to write.
                return unchanged
            raise

    def adopt(self, roots: Mapping[Identity, Path]) -> None:
        """Take over the names that other machines gave, so that a repository has one name on all of them."""
        if missing := roots.keys() - self.roots().keys():
            with self._editing() as repositories:
                for identity in sorted(missing, key=lambda identity: identity.key):
                    root = roots[identity]
                    anchor = root if root.is_dir() and not (root / ".git").exists() else root / ".git"
                    repository = repositories.setdefault(identity.repository, Repository(str(anchor)))
                    repository.trees.setdefault(identity.tree, str(root))

    @contextmanager
    def _editing(self) -> Iterator[dict[str, Repository]]:
        prepare_home(self._home)
        with lock(self._home / "repositories.lock"):
            repositories = self.repositories()
            yield repositories
            with replacing(self.path) as temporary, temporary.open("wb") as file:
                file.write(msgspec.json.format(msgspec.json.encode(repositories)))
                file.flush()
                os.fsync(file.fileno())  # Earned data is filed under these names, so they must outlive a power cut.


def _is_same(known: Repository, found: Ancestry) -> bool:
    """A shallow clone lacks the first commit, and is known by its origin. Without commits, nothing can be told."""
    if not known.first_commit or not found.first_commit:
        return True
    return found.holds(known.first_commit) or known.origin == found.origin != ""


def _register(repositories: dict[str, Repository], root: Path, anchor: Path, ancestry: Ancestry | None) -> Identity:
    first_commit = ancestry.first_commit if ancestry else None
    for former in repositories.values():
        if ancestry and former.anchor == str(anchor) and not _is_same(former, ancestry):
            # Another has taken its place. It keeps its id and memories, for when it is seen again.
            former.anchor, former.trees = f"{anchor} (replaced)", {}

    def same_place(repository: Repository) -> bool:
        # `git init` in a known plain folder moves the anchor into it.
        return repository.anchor in (str(anchor), str(root))

    def moved_here(repository: Repository) -> bool:
        return bool(first_commit) and repository.first_commit == first_commit and not Path(repository.anchor).exists()

    known = (name for test in (same_place, moved_here) for name, found in repositories.items() if test(found))
    name = next(known, None) or _unused_name(anchor.parent.name if anchor.name == ".git" else root.name, repositories)
    repository = repositories.setdefault(name, Repository(str(anchor)))
    repository.anchor = str(anchor)
    if ancestry and (first_commit or not repository.first_commit):
        repository.first_commit, repository.origin, repository.stamp = first_commit, ancestry.origin, ancestry.stamp
    trees = repository.trees
    tree = next((tree for tree, known_root in trees.items() if known_root == str(root)), None)
    if tree is None:
        main_is_here = MAIN_TREE in trees and Path(trees[MAIN_TREE]).exists()
        tree = _unused_name(root.name, trees) if main_is_here else MAIN_TREE
        trees[tree] = str(root)
    return Identity(name, tree)


def _unused_name(folder_name: str, taken: Container[str]) -> str:
    # Lower case, since the name becomes a folder on file systems that ignore case.
    stem = re.sub(r"[^\w.-]+", "-", os.fsencode(folder_name).decode(errors="replace").lower()).strip("-.")[:60]
    name = stem = stem or "repository"
    number = 1
    while name in taken or name == USER_NAMESPACE:
        number += 1
        name = f"{stem}-{number}"
    return name
