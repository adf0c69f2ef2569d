"""What every part of the Python API starts from."""

from os import PathLike
from pathlib import Path

from stillroom.source.workspace import Workspace
from stillroom.store.home import home_folder


class ProjectBase:
    def __init__(self, path: str | PathLike[str] = ".", *, home: str | PathLike[str] | None = None) -> None:
        """Open the repository that holds `path`. `home` takes the place of `STILLROOM_HOME`."""
        self.workspace = Workspace.open(Path(path), home_folder(home))

    def may_reach(self, other: "ProjectBase") -> bool:
        """Whether an agent here may be told of another: a worktree of this repository, or one that the user scanned."""
        there = other.workspace
        return there.identity.repository == self.workspace.identity.repository or bool(there.snapshots.current("graph"))
