"""Runs git on a repository that is not trusted: only plumbing that starts no hook, filter or pager."""

import os
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from stillroom.errors import StillroomError, UsageError

MAX_SECONDS = 60
_SAFE_SETTINGS = ("core.fsmonitor=false", "log.showSignature=false", "log.mailmap=false", "core.quotePath=false")
# No protocol is allowed, since git before 2.39.4 fetches what a partial clone lacks, by a program of its choosing.
_SAFE_VARIABLES = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
# A git hook that calls us exports these for its own repository, which need not be the one that we were given.
INHERITED_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX")

if sys.platform == "win32":  # Or a `git.exe` in the current folder, which is the repository, would be the one to run.
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"


class GitError(StillroomError):
    pass


def git(root: Path, *arguments: str, stdin: bytes = b"", seconds: int = 0) -> bytes:
    """The output of one git command. `status` and working-tree `diff` run the repository's filters: do not use them."""
    environment = {name: value for name, value in os.environ.items() if name not in INHERITED_VARIABLES}
    command = ["git", "-C", str(root), *(word for setting in _SAFE_SETTINGS for word in ("-c", setting)), *arguments]
    try:
        done = subprocess.run(
            command, input=stdin, capture_output=True, env=environment | _SAFE_VARIABLES, timeout=seconds or MAX_SECONDS
        )
    except subprocess.TimeoutExpired as error:
        mend = "see whether `git status` ends there, and mend the ignore file or git setting that holds it up"
        raise StillroomError(f"git gave no answer in {error.timeout:.0f} s in {root}; {mend}") from error
    except FileNotFoundError as error:
        raise UsageError("git is not installed; install it and put it on PATH") from error
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise GitError(f"git failed in {root} ({reason or f'exit {done.returncode}'}); `git status` there says more")
    return done.stdout


def split_paths(output: bytes) -> list[str]:
    """The entries of `-z` output."""
    return output.decode(sys.getfilesystemencoding(), "surrogateescape").split("\0")[:-1]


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
