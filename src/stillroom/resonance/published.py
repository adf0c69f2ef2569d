"""The published matrix, as a long-running reader sees it."""

import os

from stillroom.memory.embeddings import configured_embedder
from stillroom.resonance.engine import Resonance
from stillroom.resonance.matrix import FORMAT, Matrix
from stillroom.source.workspace import Workspace
from stillroom.store.registry import MAIN_TREE
from stillroom.store.snapshots import Snapshot


def current_snapshot(workspace: Workspace) -> Snapshot | None:
    """None too if it has another format, so that it is built again."""
    snapshot = workspace.snapshots.current("matrix")
    return snapshot if snapshot and snapshot.id.startswith(f"{FORMAT}-") else None


class Published:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        folders = dict.fromkeys(workspace.snapshots.tree_folder(tree) for tree in (None, MAIN_TREE))
        self._pointers = [str(folder / "matrix.pointer") for folder in folders]
        self._loaded: tuple[object, Resonance | None] = (None, None)

    def engine(self) -> Resonance | None:
        """While nothing new is published, this costs one `stat`."""
        while True:
            stamp, (loaded_stamp, engine) = self._stamp(), self._loaded
            if engine and stamp == loaded_stamp:
                return engine
            snapshot = current_snapshot(self._workspace)
            try:
                matrix = Matrix.load(snapshot) if snapshot else None
            except FileNotFoundError:
                matrix = None
            if matrix:
                self._loaded = stamp, Resonance(matrix, configured_embedder() if matrix.registry.embedder else None)
                return self._loaded[1]
            # A rebuild may have replaced and removed the snapshot between our reading the pointer and its files.
            if stamp == self._stamp():
                return None

    def _stamp(self) -> tuple[int, int, int] | None:
        for pointer in self._pointers:
            try:
                status = os.stat(pointer)  # noqa: PTH116
            except FileNotFoundError:
                continue  # A worktree borrows the main tree's matrix until it has its own.
            return status.st_ino, status.st_mtime_ns, status.st_size
        return None
