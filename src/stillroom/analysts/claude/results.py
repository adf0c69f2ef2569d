"""What earlier runs paid for, and which of it is due again."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec
import polars as pl
from msgspec.structs import replace

from stillroom.analysts.analyst import Analysis, Gate
from stillroom.analysts.candidates import Candidates, Completion
from stillroom.analysts.claude.findings import Finding
from stillroom.analysts.claude.settings import CLAUDE
from stillroom.analysts.evidence_pack import bears_on, cues, files_of
from stillroom.knowledge.dimensions import Dimension
from stillroom.knowledge.recipe import Observation, Recipe
from stillroom.memory.model import AGENTS_NOTE
from stillroom.tools import GraphView

MOST_CHANGED = 0.5
SHARED_FILES = 5
_TREE = "(tree)"
"""The row that holds every file's hash as the last run found it."""


class Result(Completion, frozen=True):
    summary: str = ""
    noted: list[Finding] = msgspec.field(default_factory=list)
    hints: dict[str, str] = msgspec.field(default_factory=dict)
    gate: Gate = Gate(False, 0, "")
    kin: list[str] = msgspec.field(default_factory=list)
    """The files, or folders, that were of the dimension's kind."""
    is_produced: bool = False
    outdated: str = ""
    """Why it must be redone whatever its files say."""

    def analysis(self) -> Analysis:
        """Only findings that passed the gate are shown, and as unreviewed."""
        findings = [
            Observation(self.dimension, f"{AGENTS_NOTE} {finding.claim}", CLAUDE, tuple(finding.evidence))
            for finding in (self.noted if self.gate.passed else ())
        ]
        return Analysis(self.dimension, CLAUDE, findings, self.gate)

    @property
    def is_finished(self) -> bool:
        return self.is_produced or not self.gate.passed


def shared_files(results: Sequence[Result]) -> dict[str, list[str]]:
    """The files that most dimensions cite, with those dimensions."""
    citing = defaultdict(list)
    for result in results:
        for file in sorted({place.file for finding in result.noted for place in finding.evidence}):
            citing[file].append(result.dimension)
    shared = sorted((file for file in citing if len(citing[file]) > 1), key=lambda file: -len(citing[file]))
    return {file: citing[file] for file in shared[:SHARED_FILES]}


class Results(Candidates):
    def __init__(self, view: GraphView, author: str = CLAUDE) -> None:
        super().__init__(view.workspace, author)
        self._view = view

    def stored(self) -> dict[str, Result]:
        return self.completions(Result)

    def recipes(self, dimension: str | None = None) -> list[Recipe]:
        accepted = (verdict.recipe for verdict in self.verdicts() if not verdict.reason)
        return [recipe for recipe in accepted if dimension in (None, recipe.dimension)]

    def relied_on(self, files: set[str]) -> dict[str, str]:
        return {path: self._view.hashes[path] for path in sorted(files & self._view.hashes.keys())}

    def due(self, dimensions: Sequence[Dimension], full: bool) -> dict[str, str]:
        """Those to analyse, each with the reason."""
        stored = self.stored()
        everything = self._why_everything(stored, full)
        reasons = {each.id: self._why(each, stored.get(each.id), everything) for each in dimensions}
        return {name: why for name, why in reasons.items() if why}

    def begin(self, dimensions: Sequence[Dimension], full: bool) -> None:
        """What outdates results is written down first, so that an interrupted run is finished by a plain one."""
        stored = self.stored()
        if why := self._why_everything(stored, full):
            outdated = [each.id for each in dimensions if each.id in stored] if full else list(stored)
            for name in outdated:
                self.complete(replace(stored[name], outdated=why))
        self.complete(Result(_TREE, [], self._view.hashes))

    def kin(self, dimension: Dimension) -> list[str]:
        """A dimension that no words mark out, such as the architecture, is concerned by a new folder."""
        files = files_of(self._view, dimension)
        if dimension.id == "testing-quality":
            return files
        if dimension.id not in cues():
            return sorted({path.rpartition("/")[0] + "/" for path in files})
        paths = pl.DataFrame({"path": files}, schema={"path": pl.String})
        return paths.filter(bears_on(dimension, "path"))["path"].to_list()

    def _why_everything(self, stored: dict[str, Result], full: bool) -> str:
        if full:
            return "--full was given"
        now = self._view.hashes
        before = stored[_TREE].files if _TREE in stored else now
        paths = before.keys() | now.keys()
        is_most = sum(before.get(path) != now.get(path) for path in paths) > MOST_CHANGED * len(paths)
        return "over half of the files changed" if is_most else ""

    def _why(self, dimension: Dimension, result: Result | None, everything: str) -> str:
        if result is None:
            return "not analysed yet"
        if why := everything or result.outdated:
            return why
        if changed := result.changed_files(self._view.hashes):
            return f"{changed[0]} changed"
        added = set(self.kin(dimension)).difference(result.kin)
        return f"{min(added)} is new" if added else ""
