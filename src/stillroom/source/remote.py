"""Repositories named by a git URL: cloned under the home folder, never prompting, never showing credentials."""

import hashlib
import os
import re
import shutil
import stat
import subprocess
from pathlib import Path

from stillroom.errors import UsageError
from stillroom.source.git import INHERITED_VARIABLES
from stillroom.source.workspace import Workspace
from stillroom.store.home import lock, prepare_home

POLL_SECONDS = 20
STALL_SECONDS = 120
TRANSFER_SECONDS = 3600
_PROTOCOLS = ("https", "http", "ssh", "git", "file")
_URL = re.compile(r"(?P<scheme>[a-z][a-z0-9+.-]*)://(?:(?P<login>[^/]*)@)?(?P<place>[^?#]*).*", re.I | re.S)
_SCP_STYLE = re.compile(r"\w[\w.-]*@\w[\w.-]*:.+")
_QUIET = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}


def is_url(source: str) -> bool:
    return bool(_URL.fullmatch(source) or _SCP_STYLE.fullmatch(source))


def public_url(url: str) -> str:
    """The URL without credentials. An ssh login name is part of the address; an https one is often a token."""
    if not (parts := _URL.fullmatch(url)):
        return url
    scheme, login = parts["scheme"].lower(), (parts["login"] or "").partition(":")[0]
    if scheme not in _PROTOCOLS:
        raise UsageError(f"cannot clone a {scheme}:// URL; use one of {', '.join(_PROTOCOLS)}")
    if re.match(r"[^/\[]*:(?!\d+(/|$))", parts["place"]):
        raise UsageError("the URL has no valid host; percent-encode any /, ? or # in its password")
    return f"{scheme}://{f'{login}@' if login and scheme == 'ssh' else ''}{parts['place']}"


def clone_folder(home: Path, url: str) -> Path:
    """Its last part names the repository; the one before keeps apart two that share a name."""
    address = public_url(url).rstrip("/").removesuffix(".git").rstrip("/")
    name = re.sub(r"[^\w.-]+", "-", re.split(r"[/:]", address)[-1]).strip("-.") or "repository"
    return home.resolve() / "clones" / hashlib.sha256(address.encode()).hexdigest()[:10] / name[:60]


def is_clone(workspace: Workspace) -> bool:
    return workspace.root.parent.parent == workspace.home.resolve() / "clones"


def update_clone(home: Path, url: str) -> Path:
    """Clone, or move the clone to the remote's HEAD. Credentials in the URL are kept in the clone's own settings."""
    folder = clone_folder(prepare_home(home), url)
    with lock(folder.parent.with_suffix(".lock")):
        if not folder.exists():
            partial = folder.with_name(".partial")
            remove_tree(partial)
            _git(home, url, "clone", "-q", "--origin=origin", "--no-tags", "--single-branch", "--", url, str(partial))
            partial.rename(folder)
            return folder
        if url != public_url(url):
            _git(folder, url, "fetch", "-q", "--no-tags", "--", url, "HEAD")
            _git(folder, url, "config", "remote.origin.url", url)
        else:
            _git(folder, url, "fetch", "-q", "--no-tags", "origin", "HEAD")
        (folder / ".git" / "index.lock").unlink(missing_ok=True)  # Under our lock, it can only be a killed run's.
        _git(folder, url, "reset", "-q", "--hard", "FETCH_HEAD")
    return folder


def remote_head(home: Path, url: str) -> str:
    folder = clone_folder(home, url)
    place, remote = (folder, "origin") if folder.exists() else (home, url)
    return _git(place, url, "ls-remote", "--", remote, "HEAD", seconds=POLL_SECONDS).partition("\t")[0]


def remove_tree(folder: Path) -> None:
    """Git's objects are read-only, which Windows takes as a refusal to delete them."""
    for path in folder.glob("**/objects/*/*"):
        if not path.is_symlink():
            path.chmod(stat.S_IRWXU)
    shutil.rmtree(folder, ignore_errors=True)


def _git(folder: Path, url: str, *arguments: str, seconds: int = TRANSFER_SECONDS) -> str:
    environment = {name: value for name, value in os.environ.items() if name not in INHERITED_VARIABLES} | _QUIET
    environment.update(GIT_ALLOW_PROTOCOL=":".join(_PROTOCOLS), GIT_LFS_SKIP_SMUDGE="1", LC_ALL="C")
    environment.update(GIT_HTTP_LOW_SPEED_LIMIT="1", GIT_HTTP_LOW_SPEED_TIME=str(STALL_SECONDS))
    command = ["git", "-C", str(folder), "-c", f"core.hooksPath={os.devnull}", *arguments]
    try:
        # In a session of its own, ssh has no terminal to ask on.
        done = subprocess.run(
            command, input=b"", capture_output=True, env=environment, timeout=seconds, start_new_session=True
        )
        if not done.returncode:
            return done.stdout.decode(errors="replace")
        # Git repeats the URL in some of its messages, and in more than one spelling.
        said = re.sub(r"(?<=://)\S*@|\?[^\s']+", "", done.stderr.decode(errors="replace").strip())
        reason = said.splitlines()[0].removeprefix("fatal: ") if said else f"exit {done.returncode}"
    except subprocess.TimeoutExpired:
        reason = f"no answer in {seconds} s"
    raise UsageError(f"cannot fetch {public_url(url)} ({reason}); check the URL, and that git can reach it unprompted")
