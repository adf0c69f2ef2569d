"""A working tree's snapshots in an object store, through which machines with separate homes share them.

Files are stored under their content's hash, and one index names them all: replacing it publishes them in one step.
"""

import hashlib
import os
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import get_args

import msgspec

from stillroom.errors import StillroomError, UsageError
from stillroom.store.home import lock, write_atomically
from stillroom.store.registry import Identity
from stillroom.store.snapshots import Kind, Snapshots

URL_VARIABLE = "STILLROOM_STORE_URL"
GRACE_SECONDS = 3600
"""A file outlives the last index that named it by this long, for the sake of a machine that is still fetching it."""


class Index(msgspec.Struct):
    files: dict[str, str] = {}
    """Path in the repository's folder to content hash; what refers to a snapshot comes after its files."""
    retired: dict[str, float] = {}
    """Content hash to the time since when nothing names it."""


class Mirror:
    def __init__(self, url: str, repository_folder: Path, identity: Identity) -> None:
        try:
            from obstore.store import from_url
        except ImportError as error:
            raise UsageError(f"{URL_VARIABLE} needs its client; install stillroom with the `fleet` extra") from error
        with _reported():
            self._objects = from_url(url, retry_config={"max_retries": 5})
        self._folder, self._prefix = repository_folder, identity.key
        self._snapshots = Snapshots(repository_folder, identity.tree)
        self._last_seen = self._snapshots.tree_folder() / "mirrored"

    def pull(self) -> bool:
        """Fetch what another machine has published since, and say whether there was any."""
        with _reported(), lock(self._folder / "snapshots.lock"):
            files = self._index().files
            if not files or (self._last_seen.exists() and self._last_seen.read_bytes() == msgspec.json.encode(files)):
                return False
            for name, digest in files.items():
                path = self._folder / name
                if ".." in path.parts or not path.is_relative_to(self._folder):
                    raise StillroomError(f"the object store's index of {self._prefix} is damaged; delete it")
                if not path.exists() or _digest(path.read_bytes()) != digest:
                    write_atomically(path, bytes(self._objects.get(f"{self._prefix}/files/{digest}").bytes()))
            write_atomically(self._last_seen, msgspec.json.encode(files))
        self._snapshots.clean_up()
        return True

    def push(self, permission: Callable[[], AbstractContextManager[object]]) -> None:
        """The index is replaced inside `permission`, which raises if a newer bootstrap has begun anywhere."""
        with _reported(), lock(self._folder / "snapshots.lock"):
            stored, files = set(self._index().files.values()), {}
            for path in self._paths():
                content = path.read_bytes()
                digest = files[path.relative_to(self._folder).as_posix()] = _digest(content)
                if digest not in stored:
                    self._objects.put(f"{self._prefix}/files/{digest}", content)
                    stored.add(digest)
            with permission():
                self._replace_index(files)
            write_atomically(self._last_seen, msgspec.json.encode(files))

    def delete(self) -> None:
        with _reported():
            self._objects.delete([each["path"] for page in self._objects.list(self._prefix) for each in page])
        self._last_seen.unlink(missing_ok=True)

    def _replace_index(self, files: dict[str, str]) -> None:
        earlier, now, named = self._index(), time.time(), set(files.values())
        unnamed = earlier.retired | dict.fromkeys(earlier.files.values(), now)
        retired = {digest: since for digest, since in unnamed.items() if digest not in named}
        expired = [digest for digest, since in retired.items() if now - since >= GRACE_SECONDS]
        index = Index(files, {digest: since for digest, since in retired.items() if digest not in expired})
        self._objects.put(f"{self._prefix}/index.json", msgspec.json.encode(index))
        self._objects.delete([f"{self._prefix}/files/{digest}" for digest in expired])

    def _index(self) -> Index:
        try:
            return msgspec.json.decode(self._objects.get(f"{self._prefix}/index.json").bytes(), type=Index)
        except (FileNotFoundError, msgspec.DecodeError):  # All of it is derived, and is made again.
            return Index()

    def _paths(self) -> list[Path]:
        snapshots = self._snapshots
        found = [each for kind in get_args(Kind) for each in (snapshots.current(kind), snapshots.draft(kind)) if each]
        files = {path for each in found for path in each.path.rglob("*") if path.is_file() and path.name[0] != "."}
        return [*sorted(files), *snapshots.references(), *snapshots.tree_folder().glob("ticket")]


def configured_mirror(repository_folder: Path, identity: Identity) -> Mirror | None:
    url = os.environ.get(URL_VARIABLE)
    return Mirror(url, repository_folder, identity) if url else None


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@contextmanager
def _reported() -> Iterator[None]:
    from obstore.exceptions import BaseError

    try:
        yield
    except (BaseError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise StillroomError(f"cannot use the object store ({reason}); check {URL_VARIABLE} and AWS_*") from error
