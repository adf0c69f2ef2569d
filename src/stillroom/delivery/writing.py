"""Writing into a repository that is not trusted, and whose files people also edit."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from stillroom.delivery.blocks import Marked, Page
from stillroom.errors import UsageError
from stillroom.source.git import GitError, git, split_paths
from stillroom.source.paths import resolved
from stillroom.source.workspace import Workspace
from stillroom.store.home import replacing

MAX_FILE_BYTES = 5_000_000
_INSTRUCTIONS = (".md", ".mdc", ".markdown", "rules")


class Change(msgspec.Struct, frozen=True):
    path: str
    action: Literal["created", "updated", "removed", "unchanged", "edited"]
    """`edited` means by hand, in the part that export writes."""


class Draft(msgspec.Struct, frozen=True):
    change: Change
    text: str
    """Empty to remove the file."""


def real_path(workspace: Workspace, name: str) -> Path:
    """Where a file is written. A link is followed only to another instruction file of the repository."""
    path = workspace.root / name
    real = resolved(path)
    if any(map(Path.is_symlink, (real, *real.parents))):
        raise UsageError(f"{name} is reached through a loop of links; make it a plain file")
    if not real.is_relative_to(workspace.root) or ".git" in map(str.lower, real.relative_to(workspace.root).parts):
        raise UsageError(f"{name} is reached through a link that leaves the working tree; make it a plain file")
    if real.name != path.name and not real.name.lower().endswith(_INSTRUCTIONS):
        raise UsageError(f"{name} is a link to something other than instructions; make it a plain file")
    if (real.exists() and not real.is_file()) or any(map(Path.is_file, real.parents)):
        raise UsageError(f"{name} cannot be a file, since something else is in its way; move that")
    return real


def ignored(workspace: Workspace, paths: Iterable[str]) -> set[str]:
    """Those of these paths that git would leave out of a commit."""
    listed = os.fsencode("".join(f"./{path}\0" for path in paths))
    with suppress(GitError):  # Git also fails if there is none.
        found = git(workspace.root, "check-ignore", "-z", "--stdin", stdin=listed) if workspace.in_git else b""
        return {path.removeprefix("./") for path in split_paths(found)}
    return set()


def existing_text(workspace: Workspace, name: str) -> str:
    """Every byte of the file, so that encoding it again gives them back; empty if there is none."""
    path = real_path(workspace, name)
    if not path.exists():
        return ""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise UsageError(f"{name} is over {MAX_FILE_BYTES:,} bytes; shorten it")
    data = path.read_bytes()
    if b"\0" in data:
        raise UsageError(f"{name} is UTF-16 or binary, which agents do not read; save it as UTF-8")
    return data.decode(errors="surrogateescape")


def draft_page(workspace: Workspace, name: str, page: Page, force: bool) -> Draft:
    text = existing_text(workspace, name)
    marked = Marked(text, name, bool(page.front_matter))
    if not marked.block and not page.shared and text.strip():
        raise UsageError(f"{name} exists and stillroom did not write it; rename it, or drop that target")
    if marked.is_edited and marked.digest != page.digest and not force:
        return Draft(Change(name, "edited"), text)
    return draft_text(workspace, name, marked.holding(page))


def draft_removal(workspace: Workspace, name: str, force: bool) -> Draft | None:
    """None for a file with no block of ours."""
    try:
        text = existing_text(workspace, name)
    except UsageError:
        return None  # We would not have written there.
    marked = Marked(text, name)
    if marked.is_edited and not force:
        return Draft(Change(name, "edited"), text)
    return draft_text(workspace, name, marked.emptied()) if marked.block else None


def draft_text(workspace: Workspace, name: str, text: str) -> Draft:
    present = existing_text(workspace, name)
    if text.replace("\r\n", "\n") == present.replace("\r\n", "\n"):
        return Draft(Change(name, "unchanged"), present)
    return Draft(Change(name, "removed" if not text else "updated" if present else "created"), text)


def write(workspace: Workspace, draft: Draft) -> None:
    path = real_path(workspace, draft.change.path)
    if draft.change.action == "removed":
        path.unlink()
        with suppress(OSError):  # Folders go only while they are empty.
            for folder in path.relative_to(workspace.root).parents[:-1]:
                (workspace.root / folder).rmdir()
    elif draft.change.action != "unchanged":
        with replacing(path) as temporary:
            temporary.write_bytes(draft.text.encode(errors="surrogateescape"))
            if path.exists():
                shutil.copymode(path, temporary)
