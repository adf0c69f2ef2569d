"""The sites of a whole tree, kept between runs, since reading them means resolving every call.

It is only a cache. An entry holds for as long as the graph's rows for that file would.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial

import msgspec

from stillroom.graph.resolve import Resolver
from stillroom.graph.resolve.unit import Unit
from stillroom.graph.sources import FileReader, Sources
from stillroom.graph.staleness import stale_files
from stillroom.graph.version import code_version
from stillroom.guard.facts.sites import sites_in
from stillroom.guard.facts.table import Part, Sites
from stillroom.guard.scope import WRITTEN_HERE
from stillroom.source.survey import Survey
from stillroom.store.home import write_atomically
from stillroom.syntax.facts import Facts


class _Entry(msgspec.Struct, array_like=True, gc=False):
    role: str
    modules: list[str]
    """Those that the file imports."""
    parts: msgspec.Raw


class _Stored(msgspec.Struct):
    version: str
    survey: Survey
    entries: dict[str, _Entry]


_decode_entry = msgspec.msgpack.Decoder(_Entry).decode
_decode_parts = msgspec.msgpack.Decoder(list[tuple[Part, Sites]]).decode


class StoredSites:
    """Of the files that were written here: neither generated nor vendored."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._path = sources.workspace.snapshots.tree_folder() / "sites.cache"

    @cached_property
    def reader(self) -> FileReader:
        """For a pass that resolves files anyway, and hands what it read to `keep`."""
        return partial(_read, {path: role for path, role in self._sources.roles.items() if role != "source"})

    def keep(self, read: Mapping[str, bytes]) -> None:
        self._entries.update((path, _decode_entry(entry)) for path, entry in read.items() if entry)
        with suppress(OSError):
            stored = _Stored(code_version(), self._sources.survey, self._entries)
            write_atomically(self._path, msgspec.msgpack.encode(stored))

    def read(self, paths: Iterable[str]) -> list[str]:
        """Have the sites of these files ready, and say which of them were written here."""
        wanted = [path for path in paths if self._sources.roles[path] in WRITTEN_HERE]
        if missing := [path for path in wanted if path not in self._entries]:
            self.keep(self._sources.read_each(self.reader, missing))
        return wanted

    def of(self, path: str) -> list[tuple[Part, Sites]]:
        return _decode_parts(self._entries[path].parts)

    @cached_property
    def _entries(self) -> dict[str, _Entry]:
        try:
            stored = msgspec.msgpack.decode(self._path.read_bytes(), type=_Stored)
        except (OSError, msgspec.DecodeError):
            return {}
        sources, entries = self._sources, stored.entries
        if stored.version != code_version():
            return {}
        if stored.survey == sources.survey:
            return entries
        before = Sources(sources.workspace, stored.survey)

        def imports() -> Iterator[tuple[str, str]]:
            for path in before.files.keys() & sources.files.keys():
                modules = entries[path].modules if path in entries else _modules(sources.facts(path))
                yield from ((path, module) for module in modules)

        if (stale := stale_files(sources, before, imports)) is None:
            return {}
        return {
            path: each for path, each in entries.items() if path not in stale and each.role == sources.roles.get(path)
        }


def _read(roles: Mapping[str, str], resolver: Resolver, unit: Unit) -> bytes:
    if (role := roles.get(unit.path, "source")) not in WRITTEN_HERE:
        return b""
    parts = msgspec.Raw(msgspec.msgpack.encode(list(sites_in(resolver, unit, role))))
    return msgspec.msgpack.encode(_Entry(role, _modules(unit.facts), parts))


def _modules(facts: Facts) -> list[str]:
    return sorted({imported.module for imported in facts.imports if imported.module})
