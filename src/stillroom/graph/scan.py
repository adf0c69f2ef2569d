"""The phases from `files` to `dependency_graph`. Each adds to a snapshot the tables that it still lacks."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

import msgspec

from stillroom.errors import UsageError
from stillroom.graph.version import code_version
from stillroom.source.survey import Survey, take_survey
from stillroom.source.workspace import Workspace
from stillroom.store.home import lock, prepare_home
from stillroom.store.snapshots import Snapshot, fingerprint
from stillroom.syntax.languages import LANGUAGE_NAMES, language_name

if TYPE_CHECKING:
    from stillroom.graph.sources import FileReader, Sources

ATTEMPTS = 3
ENTITY_TABLES = ("entities", "relations")
CALL_TABLES = ("imports", "calls")


class Origin(msgspec.Struct):
    version: str
    parent: str | None
    full: bool


class Parsing(msgspec.Struct):
    parsed: int
    """How many files were not in the cache."""
    with_syntax_errors: list[str]
    skipped: dict[str, str]
    """Every path that was left out, with the reason."""


class ScanReport(msgspec.Struct):
    snapshot: str
    changed: bool
    files: int
    languages: dict[str, int]
    parsed: int
    skipped: dict[str, str]
    seconds: dict[str, float]


class Scan:
    """One snapshot on its way to being published."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot) -> None:
        self.workspace = workspace
        self.snapshot = snapshot

    @classmethod
    def start(cls, workspace: Workspace, survey: Survey, full: bool = False) -> Scan:
        if not survey.files:
            raise UsageError(_no_source(workspace, survey))
        parent = None if full else workspace.snapshots.current("graph")
        # A full scan gets a folder of its own, since readers may be in the one that its content would name.
        snapshot_id = _snapshot_id(survey) + (f"-{os.urandom(3).hex()}" if full else "")
        if parent and parent.id.startswith(snapshot_id):
            snapshot_id = parent.id
        snapshot = workspace.snapshots.start("graph", snapshot_id, (parent,) if parent else ())
        if not snapshot.has_record("survey"):
            snapshot.write_record("origin", Origin(code_version(), parent.id if parent else None, full))
            snapshot.write_record("survey", survey)
        return cls(workspace, snapshot)

    @cached_property
    def sources(self) -> Sources:
        from stillroom.graph.sources import Sources

        return Sources.of(self.workspace, self.snapshot)

    def write_files(self) -> None:
        if not self.snapshot.has_table("files"):
            from stillroom.graph.files import files_table

            self.snapshot.write_table("files", files_table(self.sources))

    def parse(self) -> Parsing:
        if self.snapshot.has_record("parsing"):
            return msgspec.structs.replace(self.snapshot.record("parsing", Parsing), parsed=0)
        sources = self.sources
        parsed = sources.parse(lambda: import_module("stillroom.graph.linking"), again=self._origin.full)
        failures = {path: summary.failure for path, summary in sources.summaries.items() if summary.failure}
        broken = [path for path, summary in sources.summaries.items() if summary.has_errors]
        parsing = Parsing(parsed, broken, sources.survey.skipped | sources.declared[1] | failures)
        self.snapshot.write_record("parsing", parsing)
        return parsing

    def link(self, *tables: str, also: FileReader | None = None) -> dict[str, bytes]:
        """Returns what `also` read from each file that had to be resolved."""
        from stillroom.graph.linking import link

        missing = [table for table in tables if not self.snapshot.has_table(table)]
        return link(self.sources, self.snapshot, missing, *self._reusable, also) if missing else {}

    def finish(self) -> None:
        """Add the modules and their dependencies, and publish."""
        from stillroom.graph.dependencies import write_dependencies

        if not self.snapshot.has_table("modules"):
            write_dependencies(self.snapshot, self.sources.declared[0])
        self.workspace.snapshots.publish("graph", self.snapshot)
        self.sources.forget_unused()

    @cached_property
    def _origin(self) -> Origin:
        return self.snapshot.record("origin", Origin)

    @cached_property
    def _reusable(self) -> tuple[Snapshot | None, set[str] | None]:
        from stillroom.graph.sources import Sources
        from stillroom.graph.staleness import stale_files

        parent = None if self._origin.full else self.workspace.snapshots.current("graph")
        if parent is None or parent.record("origin", Origin).version != code_version():
            return None, None
        before = Sources.of(self.workspace, parent)
        return parent, stale_files(
            self.sources, before, lambda: parent.table("imports", ["file", "module"]).unique().rows()
        )


def survey_tree(workspace: Workspace, max_files: int | None = None) -> Survey:
    prepare_home(workspace.home)
    return take_survey(workspace, language_name, code_version(), max_files)


def current_graph(workspace: Workspace) -> Snapshot:
    """The graph of the files as they are now, scanning first if they changed."""
    return workspace.snapshots.open("graph", scan(workspace).snapshot)


def scan(workspace: Workspace, max_files: int | None = None, full: bool = False) -> ScanReport:
    seconds: dict[str, float] = {}
    with _timed(seconds, "files"):
        survey = survey_tree(workspace, max_files)
    current = workspace.snapshots.current("graph")
    if current and not full and current.id.startswith(_snapshot_id(survey)):
        return _report(current, survey, False, 0, seconds)

    from stillroom.store.fact_cache import FactCache
    from stillroom.syntax.parsing import TreeChangedError
    from stillroom.syntax.pool import bulk_work

    with lock(workspace.folder / "scan.lock"), bulk_work():
        for _ in range(ATTEMPTS - 1):
            try:
                return _build(workspace, survey, full, seconds)
            except TreeChangedError:
                survey = survey_tree(workspace, max_files)
            except msgspec.DecodeError:
                FactCache(workspace.folder).discard()
        return _build(workspace, survey, full, seconds)


def _build(workspace: Workspace, survey: Survey, full: bool, seconds: dict[str, float]) -> ScanReport:
    with _timed(seconds, "ast"):
        work = Scan.start(workspace, survey, full)
        parsing = work.parse()
    with _timed(seconds, "files"):
        work.write_files()
    with _timed(seconds, "entity_graph and call_graph"):  # One pass, so that each file is loaded once.
        work.link(*ENTITY_TABLES, *CALL_TABLES)
    with _timed(seconds, "dependency_graph"):
        work.finish()
    return _report(work.snapshot, survey, True, parsing.parsed, seconds)


def _snapshot_id(survey: Survey) -> str:
    return fingerprint(code_version(), survey)


def _report(snapshot: Snapshot, survey: Survey, changed: bool, parsed: int, seconds: dict[str, float]) -> ScanReport:
    languages = dict(Counter(file.language for file in survey.files).most_common())
    cut_short = dict.fromkeys(snapshot.record("cut_short", list[str]), "some of its calls took too long to resolve")
    skipped = snapshot.record("parsing", Parsing).skipped | cut_short
    return ScanReport(snapshot.id, changed, len(survey.files), languages, parsed, skipped, seconds)


def _no_source(workspace: Workspace, survey: Survey) -> str:
    if survey.skipped:
        path, reason = next(iter(survey.skipped.items()))
        return f"no source files to read in {workspace.root}: {path} was skipped ({reason}); name another folder"
    if not any(entry.name != ".git" for entry in workspace.root.iterdir()):
        return f"{workspace.root} is empty; name the folder of a repository"
    return f"no source files in {workspace.root}; stillroom reads {', '.join(LANGUAGE_NAMES)}"


@contextmanager
def _timed(seconds: dict[str, float], phase: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    seconds[phase] = round(seconds.get(phase, 0) + time.perf_counter() - started, 3)
