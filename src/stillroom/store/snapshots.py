"""Derived data: immutable snapshot folders, published by swapping a pointer."""

from __future__ import annotations

import hashlib
import io
import os
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar, get_args

import msgspec

from stillroom.errors import StillroomError
from stillroom.store.home import lock, write_atomically
from stillroom.store.marks import holding, is_held
from stillroom.store.registry import MAIN_TREE

if TYPE_CHECKING:
    import polars as pl

    from stillroom.store.superseding import Claim

Kind = Literal["graph", "knowledge", "matrix", "bootstrap", "delivery"]
"""A `bootstrap` snapshot holds what each phase found on the way to the knowledge; `delivery`, the preview."""
T = TypeVar("T")

KEPT = 5
_READERS = ".readers"
_SEAL = "published"
"""The sizes of a snapshot's files when it was published. It is emptied if one of them proves unreadable."""


class DamagedError(StillroomError, msgspec.DecodeError):
    pass


def fingerprint(*parts: object) -> str:
    """A short content hash of anything that msgspec can encode."""
    return hashlib.sha256(msgspec.msgpack.encode(parts, order="deterministic")).hexdigest()[:20]


class Snapshot:
    """A folder of tables and records. Each is written whole, so its presence means that its step finished."""

    def __init__(self, path: Path, claim: Claim | None = None) -> None:
        self.path = path
        self.id = path.name
        self._claim = claim

    def held(self) -> AbstractContextManager[None]:
        """For a reader that may outlast several publications: clean-up spares the snapshot meanwhile."""
        return holding(self.path / _READERS)

    @contextmanager
    def decoding(self, path: Path, failure: type[Exception]) -> Iterator[None]:
        """A power cut can leave a file of the right size that holds nothing. The next run builds the snapshot again."""
        try:
            yield
        except failure as error:
            with suppress(OSError):
                (self.path / _SEAL).write_bytes(b"")
                path.unlink()
            raise DamagedError(f"{path} was damaged, and will be rebuilt; run the command again") from error

    def table_path(self, name: str) -> Path:
        return self.path / f"{name}.parquet"

    def has_table(self, name: str) -> bool:
        return self.table_path(name).exists()

    def table(self, name: str, columns: list[str] | None = None) -> pl.DataFrame:
        import polars as pl

        with self.decoding(self.table_path(name), pl.exceptions.ComputeError):
            return pl.read_parquet(self.table_path(name), columns=columns, glob=False)

    def lazy_table(self, name: str) -> pl.LazyFrame:
        import polars as pl

        return pl.scan_parquet(self.table_path(name), glob=False)

    def write_table(self, name: str, table: pl.DataFrame) -> None:
        # Through memory, since polars would report a full disk as a malformed file.
        table.write_parquet(data := io.BytesIO(), compression="lz4", statistics=False)
        self.write_file(self.table_path(name).name, data.getvalue())

    def has_record(self, name: str) -> bool:
        return (self.path / f"{name}.json").exists()

    def record(self, name: str, shape: type[T]) -> T:
        path = self.path / f"{name}.json"
        with self.decoding(path, msgspec.DecodeError):
            return msgspec.json.decode(path.read_bytes(), type=shape)

    def write_record(self, name: str, value: object) -> None:
        self.write_file(f"{name}.json", msgspec.json.encode(value))

    def write_file(self, name: str, data: bytes) -> None:
        _check(self._claim)
        write_atomically(self.path / name, data)


class Pointer(msgspec.Struct):
    history: list[str] = []
    """Published snapshot ids, the current one first."""
    sizes: dict[str, int] = {}
    """The current snapshot's files as published, by which damage is noticed."""
    published_at: float = 0.0


class Draft(msgspec.Struct):
    id: str
    needs: list[str] = []
    """Snapshots that it is being built from, as `kind/id`; clean-up spares them."""


class Snapshots:
    """One working tree's pointers into its repository's snapshots. With a claim, writing needs it to be current."""

    def __init__(self, repository_folder: Path, tree: str, claim: Claim | None = None) -> None:
        self._repository_folder = repository_folder
        self._tree = tree
        self._claim = claim

    def tree_folder(self, tree: str | None = None) -> Path:
        return self._repository_folder / "trees" / f"@{self._tree if tree is None else tree}"

    def pointer_path(self, kind: Kind) -> Path:
        """The file whose replacement publishes a snapshot. A worktree borrows rules and matrix until it has its own."""
        own = self.tree_folder() / f"{kind}.pointer"
        return own if kind == "graph" or own.exists() else self.tree_folder(MAIN_TREE) / own.name

    def pointer(self, kind: Kind) -> Pointer:
        return _read(self.pointer_path(kind), Pointer) or Pointer()

    def current(self, kind: Kind) -> Snapshot | None:
        """The published snapshot; none if there is none or it is damaged, so that it is built again."""
        pointer = self.pointer(kind)
        if not pointer.history:
            return None
        snapshot = self.open(kind, pointer.history[0])
        return snapshot if _sizes(snapshot).items() >= pointer.sizes.items() else None

    def open(self, kind: Kind, snapshot_id: str) -> Snapshot:
        return Snapshot(self._repository_folder / "snapshots" / kind / snapshot_id, self._claim)

    def start(self, kind: Kind, snapshot_id: str, needs: tuple[Snapshot, ...] = ()) -> Snapshot:
        """Make this the tree's draft. What an earlier run finished under the same id is kept, unless it was damaged."""
        snapshot = self.open(kind, snapshot_id)
        with lock(self._repository_folder / "snapshots.lock"):
            _check(self._claim)
            seal = snapshot.path / _SEAL
            published = _read(seal, dict[str, int]) if seal.exists() else {}
            if published is None or not _sizes(snapshot).items() >= published.items():
                _remove(snapshot.path)
            draft = Draft(snapshot_id, [_name(other.path) for other in needs])
            write_atomically(self.tree_folder() / f"{kind}.draft", msgspec.json.encode(draft))
            snapshot.path.mkdir(parents=True, exist_ok=True)
        return snapshot

    def draft(self, kind: Kind) -> Snapshot | None:
        """The snapshot that was last started, published or not."""
        draft = _read(self.tree_folder() / f"{kind}.draft", Draft)
        return self.open(kind, draft.id) if draft else None

    def publish(self, kind: Kind, snapshot: Snapshot) -> None:
        """Make a snapshot current, and remove those that no tree refers to any more."""
        path = self.tree_folder() / f"{kind}.pointer"
        with lock(self._repository_folder / "snapshots.lock"):
            _check(self._claim)
            earlier = [known for known in (_read(path, Pointer) or Pointer()).history if known != snapshot.id]
            sizes = _sizes(snapshot)
            write_atomically(snapshot.path / _SEAL, msgspec.json.encode(sizes))
            write_atomically(path, msgspec.json.encode(Pointer([snapshot.id, *earlier][:KEPT], sizes, time.time())))
            self._remove_unused(kind)

    def kept(self, kind: Kind) -> list[Snapshot]:
        """Every snapshot of this kind that the repository still holds."""
        return [Snapshot(path) for path in (self._repository_folder / "snapshots" / kind).glob("*")]

    def clean_up(self, drop: bool = False) -> None:
        """Remove the snapshots that nothing refers to; with `drop`, this tree first lets go of all of its own."""
        with lock(self._repository_folder / "snapshots.lock"):
            for path in self.references() if drop else ():
                path.unlink(missing_ok=True)
            for kind in get_args(Kind):
                self._remove_unused(kind)

    def references(self) -> list[Path]:
        """The tree's pointers and drafts."""
        return sorted(path for path in self.tree_folder().glob("*.*") if path.suffix in (".pointer", ".draft"))

    def _remove_unused(self, kind: Kind) -> None:
        trees = self._repository_folder / "trees"
        used: set[str] = set()
        for path in trees.glob(f"*/{kind}.pointer"):
            used.update(f"{kind}/{known}" for known in (_read(path, Pointer) or Pointer()).history)
        for path in trees.glob("*/*.draft"):
            if draft := _read(path, Draft):
                used.update([f"{path.stem}/{draft.id}", *draft.needs])
        for snapshot in self.kept(kind):
            if _name(snapshot.path) not in used and not is_held(snapshot.path / _READERS):
                _remove(snapshot.path)


def _check(claim: Claim | None) -> None:
    if claim:
        claim.check()


def _name(folder: Path) -> str:
    return f"{folder.parent.name}/{folder.name}"


def _read(path: Path, shape: type[T]) -> T | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=shape)
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def _sizes(snapshot: Snapshot) -> dict[str, int]:
    try:
        with os.scandir(snapshot.path) as entries:
            return {
                entry.name: entry.stat().st_size
                for entry in entries
                if entry.is_file() and not entry.name.startswith(".") and entry.name != _SEAL
            }
    except FileNotFoundError:
        return {}


def _remove(folder: Path) -> None:
    import shutil

    # Windows refuses to delete a file that a reader has open; the next clean-up gets it.
    shutil.rmtree(folder, ignore_errors=True)
