"""The analyst that needs no model: it finds the conventions that counting can prove."""

from pathlib import Path

import msgspec

from stillroom.analysts.analyst import Analysis, Gate, Study
from stillroom.knowledge.recipe import MINER, Observation, Recipe
from stillroom.store.snapshots import Snapshot

_RECORD = "mined"


class Mined(msgspec.Struct):
    recipes: list[Recipe]
    """Best first."""
    failures: dict[str, str]
    """Each rule family that failed, with why."""


def failed_families(draft: Snapshot) -> dict[str, str]:
    return draft.record(_RECORD, Mined).failures if draft.has_record(_RECORD) else {}


class Miner:
    name = MINER

    def __init__(self) -> None:
        self._mined: dict[Path, list[Recipe] | Exception] = {}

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
        if draft.path not in self._mined:
            try:
                self._mined = {draft.path: _mined_once(study)}
            except Exception as error:  # Or each dimension would make the whole pass again, to fail again.
                self._mined = {draft.path: error}
        if isinstance(mined := self._mined[draft.path], Exception):
            raise mined
        return [recipe for recipe in mined if recipe.dimension == dimension]


def _mined_once(study: Study) -> list[Recipe]:
    if not study.draft.has_record(_RECORD):
        from stillroom.analysts.miner.mining import mine
        from stillroom.graph.sources import Sources

        study.draft.write_record(_RECORD, mine(Sources.of(study.workspace, study.graph)))
    return study.draft.record(_RECORD, Mined).recipes
