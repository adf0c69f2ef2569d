"""A repository's commits, with each changed file under the name that it has today."""

from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

import msgspec

from stillroom.source.git import GitError, git
from stillroom.source.workspace import Workspace

MAX_COMMITS = 10_000
MAX_LOG_SECONDS = 900
_SELECTION = ("--no-merges", "--date-order")
_FORMAT = (
    *("log", "-z", "--format=%x00%H%x00%at%x00%an%x00%ae%x00%B", "--encoding=UTF-8", "--name-status", "--root"),
    *("--no-textconv", "--no-ext-diff", "--no-color", "--no-notes", "--no-relative", "-l1000", "-O/dev/null"),
)


class Change(msgspec.Struct, frozen=True, array_like=True, gc=False):
    status: str
    """`A`dded, `M`odified, `D`eleted, `R`enamed, or `T` for a changed type."""
    path: str
    """The file's latest name. It may since have been deleted."""
    path_then: str
    renamed_from: str | None = None


class Commit(msgspec.Struct, frozen=True, array_like=True, gc=False):
    id: str
    at: int
    """When it was written, in Unix seconds."""
    author: str
    email: str
    message: str
    changes: tuple[Change, ...]

    @property
    def by_bot(self) -> bool:
        return "[bot]" in self.author or self.author.lower().endswith(("-bot", " bot"))


def read_history(workspace: Workspace, limit: int = MAX_COMMITS, known: Iterable[Commit] = ()) -> list[Commit]:
    """The latest commits of `HEAD`, newest first and without merges. Those `known` from an earlier call are reused."""
    head = workspace.head()
    if head is None:
        return []
    selection = (*_SELECTION, f"--max-count={limit}", head, "--")
    commits = {commit.id: commit for commit in known}
    if not commits:
        return _follow_renames(_log(workspace, *selection))
    wanted = git(workspace.root, "rev-list", *selection).decode().split()
    if new := "".join(f"{name}\n" for name in wanted if name not in commits):
        commits.update((commit.id, commit) for commit in _log(workspace, "--no-walk", "--stdin", stdin=new.encode()))
    return _follow_renames([commits[name] for name in wanted])


def _log(workspace: Workspace, *selection: str, stdin: bytes = b"") -> list[Commit]:
    try:
        output = git(workspace.root, *_FORMAT, "-M", *selection, stdin=stdin, seconds=MAX_LOG_SECONDS)
    except GitError:
        # A partial clone lacks the old contents that similarity needs; exact renames need only their ids.
        output = git(workspace.root, *_FORMAT, "-M100%", *selection, stdin=stdin, seconds=MAX_LOG_SECONDS)
    fields = iter(output.split(b"\0")[1:])
    commits = []
    while header := [field.decode(errors="replace") for field in islice(fields, 5)]:
        name, at, author, email, message = header
        commits.append(Commit(name, int(at or 0), author, email, message.strip(), tuple(_changes(fields))))
    return commits


def _changes(fields: Iterator[bytes]) -> Iterator[Change]:
    for field in takewhile(bool, fields):
        status = field.decode().strip()[0]
        renamed_from = next(fields).decode(errors="replace") if status == "R" else None
        path = next(fields).decode(errors="replace")
        yield Change(status, path, path, renamed_from)


def _follow_renames(commits: list[Commit]) -> list[Commit]:
    """An old name leads to its file until a new file takes it, so edits on a branch that missed the rename follow."""
    names: list[str] = []
    files: dict[str, int] = {}
    touched = []
    for commit in reversed(commits):
        found = [files.get(change.renamed_from or change.path_then) for change in commit.changes]
        for change, file in zip(commit.changes, found, strict=True):
            if file is None or (change.status == "A" and names[file] != change.path_then):
                file = len(names)
                names.append(change.path_then)
            elif change.renamed_from:
                names[file] = change.path_then
            files[change.path_then] = file
        touched.append([files[change.path_then] for change in commit.changes])
    return [
        msgspec.structs.replace(
            commit,
            changes=tuple(
                Change(change.status, names[file], change.path_then, change.renamed_from)
                for change, file in zip(commit.changes, changed, strict=True)
            ),
        )
        for commit, changed in zip(commits, reversed(touched), strict=True)
    ]
