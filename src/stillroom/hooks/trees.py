"""Which working tree a hook is about. An agent wanders, and the folders that it passes through are not all projects."""

import os
from functools import cache
from pathlib import Path

from stillroom.project import Project
from stillroom.store.hook_health import checkout_of


@cache
def project_at(folder: Path) -> Project:
    """The conversation's: that of its folder or, outside git, the one that it was started in."""
    started_in = os.environ.get("CLAUDE_PROJECT_DIR")
    return Project(started_in if started_in and not checkout_of(folder) else folder)


def project_of(file: Path, here: Project) -> Project | None:
    """A file's own worktree, if that belongs to the conversation's repository or to one that was scanned."""
    root, own = checkout_of(file.parent), here.workspace
    if file.parent.resolve().is_relative_to(own.root) and not (root and own.root in root.parents):
        return here
    if root is None:
        return None
    return project if here.may_reach(project := project_at(root)) else None
