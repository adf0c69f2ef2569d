"""Citations: what they show, and whether that is still there."""

from collections.abc import Iterable
from textwrap import dedent

from msgspec.structs import replace

from stillroom.guard.hits import MAX_CODE, squeezed
from stillroom.knowledge.recipe import Evidence, Example, Recipe
from stillroom.source.secrets import mask
from stillroom.source.survey import MAX_FILE_BYTES, SECRET_NAME
from stillroom.source.text import read_text
from stillroom.source.workspace import Workspace
from stillroom.store.snapshots import fingerprint

MAX_CITED_LINES = 80
MAX_EXAMPLE_LINES = 12


class Citations:
    """Reads each cited file once, and never one outside the repository."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._files: dict[str, list[str]] = {}

    def cited(self, evidence: Evidence) -> list[str]:
        """Empty if the file, or any of the lines, does not exist."""
        lines, end = self._lines(evidence.file), evidence.end_line or evidence.line
        return lines[evidence.line - 1 : end] if 0 < evidence.line <= end <= len(lines) else []

    def sealed(self, evidence: Evidence) -> Evidence:
        return replace(evidence, hash=_hash(self.cited(evidence)))

    def is_in_place(self, evidence: Evidence) -> bool:
        """The cited lines are still somewhere in their file."""
        cited = self.cited(evidence)
        if not evidence.hash or (cited and _hash(cited) == evidence.hash):
            return bool(cited)
        lines, length = self._lines(evidence.file), max(evidence.end_line - evidence.line, 0) + 1
        return any(_hash(lines[start : start + length]) == evidence.hash for start in range(len(lines)))

    def example(self, file: str, line: int, end_line: int = 0) -> Example:
        """The real code at a place: the given lines, or as many as close the first one's brackets."""
        lines = self._lines(file)[line - 1 : min(end_line or line + MAX_EXAMPLE_LINES, line + MAX_EXAMPLE_LINES - 1)]
        if not end_line:
            depths = [sum(map(text.count, "([")) - sum(map(text.count, ")]")) for text in lines]
            lines = lines[: next((n for n in range(1, len(lines) + 1) if sum(depths[:n]) <= 0), 1)]
        code = mask(dedent("\n".join(lines))).split("\n")
        return Example(file, line, "\n".join(text[:MAX_CODE].rstrip() for text in code))

    def _lines(self, file: str) -> list[str]:
        if file not in self._files:
            path = self._workspace.root / file
            may_read = "\0" not in file and self._workspace.contains(file) and not _is_private(file)
            text = read_text(path) if may_read and path.stat().st_size <= MAX_FILE_BYTES else None
            self._files[file] = [] if text is None else text.removesuffix("\n").split("\n")
        return self._files[file]


def missing_evidence(workspace: Workspace, recipes: Iterable[Recipe]) -> dict[str, list[Evidence]]:
    """For each recipe that has lost any, the citations that are gone."""
    citations = Citations(workspace)
    gone = {recipe.id: [cited for cited in recipe.evidence if not citations.is_in_place(cited)] for recipe in recipes}
    return {recipe_id: evidence for recipe_id, evidence in gone.items() if evidence}


def _is_private(file: str) -> bool:
    return ".git" in file.lower().replace("\\", "/").split("/") or bool(SECRET_NAME.search(file))


def _hash(lines: list[str]) -> str:
    return fingerprint(squeezed("".join(lines)))[:12]
