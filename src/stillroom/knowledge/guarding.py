"""Runs the guard on a working tree."""

from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path

import msgspec

from stillroom.errors import UsageError
from stillroom.graph.scan import ATTEMPTS, survey_tree
from stillroom.graph.sources import Sources
from stillroom.guard.baseline import Baseline, base_commit, committed_since
from stillroom.guard.model import Verdict
from stillroom.guard.review import review, unchecked
from stillroom.knowledge.rulebook import rules_for
from stillroom.source.paths import resolved
from stillroom.source.workspace import Workspace
from stillroom.syntax.parsing import TreeChangedError


def present_sources(workspace: Workspace) -> Sources:
    """The files as they are now. Nothing is linked, and only a check on facts has the changed ones parsed."""
    return Sources(workspace, survey_tree(workspace))


def guard(sources: Sources, files: list[Path], since: str | None, everything: bool, strict: bool) -> Verdict:
    for _ in range(ATTEMPTS - 1):
        try:
            return _guard(sources, files, since, everything, strict)
        except msgspec.DecodeError:  # The fact cache is damaged, and is only a cache.
            sources.cache.discard()
        except (TreeChangedError, FileNotFoundError):  # A file was saved or deleted meanwhile.
            pass
        sources = present_sources(sources.workspace)
    return _guard(sources, files, since, everything, strict)


def _guard(sources: Sources, files: list[Path], since: str | None, everything: bool, strict: bool) -> Verdict:
    workspace = sources.workspace
    commit = base_commit(workspace, since)
    names = [_relative(workspace, file) for file in files]
    named = _within(names, sources.files) if files else None
    rules = rules_for(sources, sources.files if named is None else named)
    verdict = review(sources, rules, commit, named, everything=everything, strict=strict)
    verdict.notes += [unchecked(sources, path) for path in _within(names, sources.survey.skipped)]
    if workspace.snapshots.pointer("knowledge").history and not workspace.snapshots.current("knowledge"):
        verdict.notes.append("the mined rules are damaged and were not checked; run `stillroom bootstrap`")
    return verdict


def guard_written_since(sources: Sources, moment: float) -> Verdict:
    """Check what was written at or after a Unix time, committed or not. What a checkout or merge brought is not."""
    workspace = sources.workspace
    written = {path for path in sources.files if (workspace.root / path).stat().st_mtime >= moment}
    before = None
    if written and (head := workspace.head()):
        before, committed = committed_since(workspace, moment)
        written &= committed | Baseline(sources, head).changed
    return guard(sources, [*map(Path, written)], before, False, False) if written else Verdict([], False, 0, [], [], [])


def _relative(workspace: Workspace, file: Path) -> str:
    path = workspace.root / file
    if not path.exists() and not path.is_symlink():
        raise UsageError(f"{file} does not exist; name a file or folder of the repository")
    path = resolved(path) if path.is_dir() else resolved(path.parent) / path.name
    if not path.is_relative_to(workspace.root):
        raise UsageError(f"{file} is outside {workspace.root}; name its repository with -C")
    return path.relative_to(workspace.root).as_posix()


def _within(names: list[str], paths: Iterable[str]) -> list[str]:
    """The paths that are named, or that lie in a folder that is."""
    named = set(names)
    if "." in named:
        return list(paths)
    return [path for path in paths if not named.isdisjoint(accumulate(path.split("/"), "{}/{}".format))]
