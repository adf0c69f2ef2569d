"""Many repositories at once: the roster, backfills and the service."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from stillroom.errors import UsageError
from stillroom.project.pipeline import known_dimensions
from stillroom.resources.analysts import DEFAULT, check_kind, make_analyst
from stillroom.resources.bootstrap import Options
from stillroom.resources.repositories import add_repository, entry_of, pull, remove_repository, trees_of
from stillroom.source.remote import is_url, public_url
from stillroom.source.settings import MAX_SETTINGS_BYTES
from stillroom.source.text import read_text
from stillroom.store.home import home_folder
from stillroom.store.roster import Entry, Roster

if TYPE_CHECKING:
    from stillroom.pipelines.backfill import Listener, Outcome


class Fleet:
    def __init__(self, *, home: str | PathLike[str] | None = None) -> None:
        self.home = home_folder(home)

    def repositories(self) -> list[Entry]:
        return list(Roster(self.home).entries().values())

    def add(self, source: str, analyst: str | None = None) -> Entry:
        """Add a folder or a git URL. `analyst` is the one that automatic runs will use."""
        check_kind(analyst or DEFAULT)
        return entry_of(self.home, add_repository(self.home, source, analyst).identity.key)

    def remove(self, name: str) -> Entry:
        """Remove a repository with its snapshots and our clone of it. Its memories and usage stay."""
        entry = self.find(name)
        remove_repository(self.home, entry.key)
        return entry

    def find(self, name: str) -> Entry:
        """By key, URL or folder."""
        source = public_url(name) if is_url(name) else str(Path(name).resolve())
        entries = self.repositories()
        named = [entry for entry in entries if entry.key == name.lower()] or [e for e in entries if e.source == source]
        return named[0] if named else entry_of(self.home, source if is_url(name) else name)

    def pull(self) -> list[str]:
        """Fetch the snapshots that other machines have published, and name the repositories that had new ones."""
        return [key for key, tree in trees_of(self.home, self.repositories()).items() if pull(tree)]

    def update_partitions(self) -> None:
        """Show the roster in Dagster now, without waiting for the sensor."""
        from stillroom.assets.names import Names
        from stillroom.pipelines.instance import open_instance
        from stillroom.pipelines.runner import match_partitions_to_roster

        with open_instance(self.home) as instance:
            match_partitions_to_roster(instance, Names(), self.home)

    def backfill(
        self,
        repositories: Iterable[str] = (),
        *,
        analyst: str = DEFAULT,
        dimensions: Iterable[str] = (),
        full: bool = False,
        model: str | None = None,
        token_cap: int | None = None,
        progress: Listener = bool,
    ) -> list[Outcome]:
        """Bootstrap these repositories, or all. One that fails is tried again, then reported, and holds up no other."""
        make_analyst(analyst)  # A missing key is told before any work.
        options = Options(full=full, dimensions=known_dimensions(dimensions), model=model, token_cap=token_cap)
        entries = [self.find(name) for name in repositories] or self.repositories()
        if not entries:
            raise UsageError("there are no repositories yet; add some with `stillroom repos add`")

        from stillroom.pipelines.backfill import backfill

        return backfill(self.home, entries, options, analyst, progress)


def sources_in(name: str, folder: Path) -> list[str]:
    """A URL, a folder, or a file that lists them one to a line. A listed path starts from the file's folder."""
    path = folder / name
    if is_url(name) or not path.is_file():
        return [_source(name, folder)]
    if path.stat().st_size > MAX_SETTINGS_BYTES or "\0" in (text := read_text(path)):
        raise UsageError(
            f"{path} is no list of repositories: one folder or URL a line, {MAX_SETTINGS_BYTES:,} bytes at most"
        )
    lines = (line.partition(" #")[0].strip().strip("\"'") for line in text.splitlines())
    return [_source(line, path.parent) for line in lines if line and not line.startswith("#")]


def _source(name: str, folder: Path) -> str:
    return name if is_url(name) else str(folder / (Path.home() / name[2:] if name.startswith("~/") else name))
