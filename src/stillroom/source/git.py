"""Runs git on a repository that is not trusted: only plumbing that starts no hook, filter or pager."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

from stillroom.errors import StillroomError, UsageError

_SAFE_SETTINGS = ("core.fsmonitor=false", "log.showSignature=false", "protocol.allow=never", "core.quotePath=false")
# A git hook that calls us exports these for its own repository, which need not be the one that we were given.
INHERITED_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX")


class GitError(StillroomError):
    pass


def git(root: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    """The output of one git command. `status` and working-tree `diff` run the repository's filters: do not use them."""
    environment = {name: value for name, value in os.environ.items() if name not in INHERITED_VARIABLES}
    environment.update(GIT_OPTIONAL_LOCKS="0", GIT_TERMINAL_PROMPT="0", GIT_NO_LAZY_FETCH="1", LC_ALL="C")
    settings = [word for setting in _SAFE_SETTINGS for word in ("-c", setting)]
    try:
        done = subprocess.run(
            ["git", "-C", str(root), *settings, *arguments], input=stdin, capture_output=True, env=environment
        )
    except FileNotFoundError as error:
        raise UsageError("git is not installed; install it and put it on PATH") from error
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise GitError(f"git failed in {root}: {reason or f'exit {done.returncode}'}")
    return done.stdout


def split_paths(output: bytes) -> list[str]:
    """The entries of `-z` output."""
    return os.fsdecode(output).split("\0")[:-1]


def resolve_commit(root: Path, revision: str = "HEAD") -> str | None:
    """The commit that a revision names; none outside git, before the first commit, or for an unknown name."""
    try:
        return git(root, "rev-parse", "--verify", "-q", "--end-of-options", f"{revision}^{{commit}}").decode().strip()
    except GitError:
        return None


def tree_blobs(root: Path, commit: str) -> dict[str, str]:
    """Path to blob id, for each regular file of a commit."""
    entries = (entry.split("\t", 1) for entry in split_paths(git(root, "ls-tree", "-rz", commit)))
    return {path: details.rpartition(" ")[2] for details, path in entries if details.startswith("100")}


def read_blobs(root: Path, blob_ids: Iterable[str]) -> dict[str, bytes]:
    """The content of each blob that the clone has."""
    output = git(root, "cat-file", "--batch", stdin="".join(f"{blob}\n" for blob in set(blob_ids)).encode())
    blobs, position = {}, 0
    while position < len(output):
        end = output.index(b"\n", position)
        blob, *details = output[position:end].decode().split()
        position = end + 1
        if details != ["missing"]:
            blobs[blob] = output[position : position + int(details[1])]
            position += int(details[1]) + 1
    return blobs
