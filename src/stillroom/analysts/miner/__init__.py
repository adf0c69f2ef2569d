"""The analyst that needs no model: it finds the conventions that counting can prove."""

import zlib
from functools import cache
from pathlib import Path

from stillroom.analysts.analyst import Analysis, Gate, Study
from stillroom.knowledge.recipe import MINER, Observation, Recipe

_RECORD = "mined"


class Miner:
    name = MINER

    def __init__(self) -> None:
        self._mined: dict[Path, list[Recipe]] = {}

    def analyze(self, study: Study, dimension: str) -> Analysis:
        recipes = self._recipes(study, dimension)
        findings = [Observation(dimension, recipe.title, self.name, recipe.evidence) for recipe in recipes]
        conforming = sum(recipe.conforming for recipe in recipes)
        cases = conforming + sum(recipe.exceptions for recipe in recipes)
        reason = f"{conforming} of {cases} cases conform" if recipes else "no convention has enough support"
        return Analysis(dimension, self.name, findings, Gate(bool(recipes), 100 * conforming // max(cases, 1), reason))

    def produce(self, study: Study, analysis: Analysis) -> list[Recipe]:
        return self._recipes(study, analysis.dimension)

    def _recipes(self, study: Study, dimension: str) -> list[Recipe]:
        """One pass over the repository serves every dimension, in this process and in later ones."""
        draft = study.draft
        if not draft.has_record(_RECORD):
            from stillroom.analysts.miner.mining import mine
            from stillroom.graph.sources import Sources

            draft.write_record(_RECORD, mine(Sources.of(study.workspace, study.graph)))
            self._mined.pop(draft.path, None)
        if draft.path not in self._mined:
            self._mined = {draft.path: draft.record(_RECORD, list[Recipe])}
        return [recipe for recipe in self._mined[draft.path] if recipe.dimension == dimension]


@cache
def miner_version() -> str:
    """A checksum of the code and the tables that decide what is mined."""
    package = Path(__file__).parent
    folders = (package, package.parent.parent / "guard" / "facts")
    files = sorted(path for folder in folders for suffix in ("py", "toml") for path in folder.rglob(f"*.{suffix}"))
    return f"{zlib.crc32(b''.join(path.read_bytes() for path in files)):08x}"
