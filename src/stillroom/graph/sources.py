"""The facts of one snapshot's files, from the cache, and resolvers over them."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, lru_cache, partial
from typing import ClassVar, TypeVar

import msgspec

from stillroom.errors import StillroomError
from stillroom.graph.resolve import Resolver
from stillroom.graph.resolve.index import Index
from stillroom.graph.resolve.unit import Unit
from stillroom.graph.version import code_version
from stillroom.source.manifests import Package, read_packages
from stillroom.source.survey import SourceFile, Survey
from stillroom.source.workspace import Workspace
from stillroom.store.fact_cache import FactCache
from stillroom.store.snapshots import Snapshot
from stillroom.syntax.facts import Facts, Summary
from stillroom.syntax.parsing import parse_files, parse_text, read_unchanged
from stillroom.syntax.pool import batched, bulk_work, in_parallel, worker_count

T = TypeVar("T")

POOL_FROM_BYTES = 1_200_000
"""Below this, what each worker loads again for itself costs more than sharing the work saves."""
_MAX_REMEMBERED = 240_000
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
        return self.summaries

    def parse(self, meanwhile: Callable[[], object] = tuple, again: bool = False) -> int:
        """Parse what the cache lacks, and say how many files that was."""
        known = {} if again else self.cache.summaries()
        keys = {path: cache_key(file) for path, file in self.files.items()}
        missing = list({key: self.files[path] for path, key in keys.items() if key not in known}.values())
        if missing:
            with self.cache.adding() as add:
                for batch in parse_files(self.workspace.root, missing, meanwhile):
                    entries = [(cache_key(parsed.file), parsed.summary, parsed.facts) for parsed in batch]
                    known.update(entry[:2] for entry in entries)
                    add(entries)
        self.summaries = {path: _decode_summary(known[key]) for path, key in keys.items()}
        return len(missing)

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
        del self.cache
        for _, result in in_parallel(partial(_Worker.apply, work), batches, workers, setup=setup):
            if result is None:
                raise StillroomError("a worker process was killed, perhaps for lack of memory; run the command again")
            yield result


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
