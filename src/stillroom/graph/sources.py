"""The facts of one snapshot's files, from the cache, and resolvers over them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache, partial
from itertools import chain
from typing import ClassVar, TypeVar

import msgspec

from stillroom.errors import StillroomError
from stillroom.graph.resolve import Resolver
from stillroom.graph.resolve.index import Index
from stillroom.graph.resolve.unit import Unit
from stillroom.graph.version import code_version
from stillroom.source.manifests import Package, read_packages
from stillroom.source.roles import assign_roles
from stillroom.source.survey import SourceFile, Survey
from stillroom.source.workspace import Workspace
from stillroom.store.fact_cache import FactCache
from stillroom.store.snapshots import Snapshot
from stillroom.syntax.facts import Facts, Summary
from stillroom.syntax.parsing import Parsed, parse_files, parse_some, parse_text, read_unchanged
from stillroom.syntax.pool import batched, bulk_work, in_parallel, worker_count

T = TypeVar("T")
FileReader = Callable[[Resolver, Unit], bytes]

POOL_FROM_BYTES = 1_200_000
"""Below this, what each worker loads again for itself costs more than sharing the work saves."""
_MAX_REMEMBERED = 200_000
_SLACK, _SLACK_FILES = 1.25, 50
_decode_facts = msgspec.msgpack.Decoder(Facts).decode
_decode_summary = msgspec.msgpack.Decoder(Summary).decode
_parse_overlay = lru_cache(maxsize=8)(parse_text)  # Each edit of a file is compared with the same committed text.


def cache_key(file: SourceFile) -> str:
    return f"{file.hash}.{file.path.rpartition('.')[2]}.{code_version()}"


class Sources:
    def __init__(self, workspace: Workspace, survey: Survey) -> None:
        self.workspace = workspace
        self.survey = survey
        self.files = {file.path: file for file in survey.files}

    @classmethod
    def of(cls, workspace: Workspace, snapshot: Snapshot) -> "Sources":
        return cls(workspace, snapshot.record("survey", Survey))

    @cached_property
    def cache(self) -> FactCache:
        return FactCache(self.workspace.folder)

    @cached_property
    def roles(self) -> dict[str, str]:
        return assign_roles(self.files, {path for path, file in self.files.items() if file.generated})

    @cached_property
    def manifests(self) -> dict[str, str]:
        """Their text, which is never stored: a manifest can hold a token."""
        return {path: read_unchanged(self.workspace.root, path, known) for path, known in self.survey.manifests.items()}

    @cached_property
    def declared(self) -> tuple[list[Package], dict[str, str]]:
        """The packages, and why any manifest could not be read."""
        return read_packages(self.manifests)

    @cached_property
    def summaries(self) -> dict[str, Summary]:
        self.parse()
        return {path: _decode_summary(self._encoded_summaries[cache_key(file)]) for path, file in self.files.items()}

    def parse(self, meanwhile: Callable[[], object] = tuple, again: bool = False) -> int:
        """Parse what the cache lacks, and say how many files that was."""
        if again:
            self._encoded_summaries.clear()
        if missing := self._unparsed():
            self._keep(parse_files(self.workspace.root, missing, meanwhile))
        return len(missing)

    def parse_during(self, other_work: Callable[[], object]) -> None:
        """Fill the cache for as long as a wait lasts that would leave other cores idle."""
        if parsed := parse_some(self.workspace.root, self._unparsed(), other_work):
            self._keep(parsed)

    @cached_property
    def _encoded_summaries(self) -> dict[str, bytes]:
        """By cache key."""
        return self.cache.summaries()

    def _unparsed(self) -> list[SourceFile]:
        by_key = {cache_key(file): file for file in self.files.values()}
        return [file for key, file in by_key.items() if key not in self._encoded_summaries]

    def _keep(self, batches: Iterable[list[Parsed]]) -> None:
        with self.cache.adding() as add:
            for batch in batches:
                entries = [(cache_key(parsed.file), parsed.summary, parsed.facts) for parsed in batch]
                self._encoded_summaries.update(entry[:2] for entry in entries)
                add(entries)

    def forget_unused(self) -> None:
        """Drop the facts that no kept snapshot refers to, once there are enough of them to matter."""
        cached = self.cache.summaries().keys()
        if len(cached) > _SLACK * len(self.files) + _SLACK_FILES:
            kept = (snapshot for snapshot in self.workspace.snapshots.kept("graph") if snapshot.has_record("survey"))
            used = {cache_key(file) for snapshot in kept for file in snapshot.record("survey", Survey).files}
            self.cache.remove(cached - used)

    def facts(self, path: str) -> Facts:
        file = self.files[path]
        if (stored := self.cache.facts(cache_key(file))) is not None:
            return _decode_facts(stored)
        return parse_text(path, read_unchanged(self.workspace.root, path, file.hash))[1]

    def resolver(self, overlay: Mapping[str, str] | None = None) -> Resolver:
        """`overlay` gives the text of files that replace or join the snapshot's, such as an edit under review."""
        parsed = {path: _parse_overlay(path, text) for path, text in (overlay or {}).items()}
        summaries = self.summaries | {path: summary for path, (summary, _) in parsed.items()}

        def load(path: str) -> Facts:
            return parsed[path][1] if path in parsed else self.facts(path)

        return Resolver(Index(summaries, load, self.declared[0], self.manifests))

    def read_each(self, read: FileReader, paths: list[str]) -> dict[str, bytes]:
        return dict(chain.from_iterable(self.map_files(partial(_read_each, read), paths)))

    def map_files(self, work: Callable[[Resolver, Iterator[Unit]], T], paths: list[str]) -> Iterator[T]:
        """Apply a module-level function to the resolved files, batch by batch and in order; in parallel if it pays.

        The function may run in a forked process, so it must not use polars, and should return plain data.
        """
        total, workers = sum(self.files[path].size for path in paths), worker_count()
        if total < POOL_FROM_BYTES or workers == 1:
            yield _apply(work, self.resolver(), paths)
            return
        batches = batched(paths, lambda path: self.files[path].size, workers)
        setup = partial(_Worker.set_up, self.workspace, self.survey, self.summaries, self.manifests)
        self.cache.close()  # A connection must not cross a fork.
        for _, result in in_parallel(partial(_Worker.apply, work), batches, workers, setup=setup):
            if result is None:
                raise StillroomError("a worker process was killed, perhaps for lack of memory; run the command again")
            yield result


def _read_each(read: FileReader, resolver: Resolver, units: Iterator[Unit]) -> list[tuple[str, bytes]]:
    return [(unit.path, read(resolver, unit)) for unit in units]


def _apply(work: Callable[[Resolver, Iterator[Unit]], T], resolver: Resolver, paths: list[str]) -> T:
    def units() -> Iterator[Unit]:
        for path in paths:
            resolver.memo.start_file()
            yield resolver.index.unit(path)

    with bulk_work():
        return work(resolver, units())


class _Worker:
    """A worker's resolver, which starts afresh whenever it has come to hold too much."""

    resolver: ClassVar[Resolver]

    @classmethod
    def set_up(
        cls, workspace: Workspace, survey: Survey, summaries: dict[str, Summary], manifests: dict[str, str]
    ) -> None:
        sources = Sources(workspace, survey)
        sources.summaries, sources.manifests = summaries, manifests
        cls.resolver = sources.resolver()

    @classmethod
    def apply(cls, work: Callable[[Resolver, Iterator[Unit]], T], paths: list[str]) -> T:
        if len(lasting := cls.resolver.memo.lasting.known) + cls.resolver.index.size > _MAX_REMEMBERED:
            lasting.clear()
            cls.resolver.index.unload()
        return _apply(work, cls.resolver, paths)
