"""The commit that the working tree is compared with."""

from functools import cached_property, lru_cache

from stillroom.errors import UsageError
from stillroom.graph.sources import Sources
from stillroom.source.git import GitError, git, read_blobs, resolve_commit, split_paths, tree_blobs
from stillroom.source.text import content_hash, decode
from stillroom.source.workspace import Workspace
from stillroom.syntax.languages import language_name

_DEEPEN = "in a shallow clone, fetch the history first (`git fetch --unshallow`, or `fetch-depth: 0` in CI)"
_blobs_of = lru_cache(maxsize=1)(tree_blobs)  # A commit never changes, and a server asks after every edit.


def base_commit(workspace: Workspace, since: str | None) -> str | None:
    """`HEAD`, or its merge base with `since`. None where there is no commit."""
    if since is None:
        return workspace.head()
    if not workspace.in_git:
        raise UsageError(f"--since needs a git repository, and {workspace.root} is none; leave it out")
    commit = resolve_commit(workspace.root, since)
    if commit is None:
        raise UsageError(f"--since {since!r} names no commit in this clone; check the spelling or, {_DEEPEN}")
    try:
        return git(workspace.root, "merge-base", "HEAD", commit).decode().strip()
    except GitError as error:
        raise UsageError(f"--since {since!r} shares no history with HEAD; {_DEEPEN}") from error


def committed_since(workspace: Workspace, moment: float) -> tuple[str | None, set[str]]:
    """The branch's last commit before a Unix time, and the files that commits since then changed, merges aside."""
    root, second = workspace.root, int(moment)
    before = git(root, "rev-list", "-1", "--first-parent", f"--min-age={second}", "HEAD", "--").decode().strip()
    commits = git(root, "rev-list", "--no-merges", f"--max-age={second}", "HEAD", "--")
    paths = git(root, "diff-tree", "--stdin", "--root", "--no-commit-id", "--name-only", "-r", "-z", stdin=commits)
    return before or None, set(split_paths(paths))


class Baseline:
    """With no commit, every file is new."""

    def __init__(self, sources: Sources, commit: str | None) -> None:
        self.commit = commit
        self._sources = sources

    @cached_property
    def changed(self) -> set[str]:
        """The files that were added or edited."""
        files = self._sources.files
        return {path for path in files if path in self.texts or path not in self._blobs or path in self._unreadable}

    @cached_property
    def texts(self) -> dict[str, str]:
        """What the commit has for each file that has since been edited, moved or deleted."""
        files = self._sources.files
        texts = {path: decode(self._content[blob]) for path, blob in self._suspects.items() if blob in self._content}
        return {
            path: text for path, text in texts.items() if path not in files or content_hash(text) != files[path].hash
        }

    @property
    def unread(self) -> list[str]:
        """New source files that the survey skipped."""
        return [path for path in self._sources.survey.skipped if language_name(path) and path not in self._blobs]

    @cached_property
    def _blobs(self) -> dict[str, str]:
        return _blobs_of(self._sources.workspace.root, self.commit) if self.commit else {}

    @cached_property
    def _suspects(self) -> dict[str, str]:
        files, root = self._sources.files, self._sources.workspace.root
        return {
            path: blob
            for path, blob in self._blobs.items()
            if (files[path].hash != blob if path in files else language_name(path) and not (root / path).exists())
        }

    @cached_property
    def _content(self) -> dict[str, bytes]:
        return read_blobs(self._sources.workspace.root, self._suspects.values()) if self._suspects else {}

    @cached_property
    def _unreadable(self) -> set[str]:
        """A partial clone may lack the old text."""
        return {path for path, blob in self._suspects.items() if blob not in self._content}
