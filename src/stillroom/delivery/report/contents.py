"""What the report shows, read from the store."""

import re
from base64 import b64decode
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from markupsafe import Markup

from stillroom.analysts.analyst import Analysis
from stillroom.analysts.claude.report import Effort, Report
from stillroom.analysts.claude.settings import CLAUDE
from stillroom.delivery.report.layout import ModuleMap, lay_out
from stillroom.graph.panorama import Panorama
from stillroom.guard.model import Finding
from stillroom.knowledge.audit import Audit
from stillroom.knowledge.counting import tallies
from stillroom.knowledge.dimensions import Dimension, Plan, all_dimensions
from stillroom.knowledge.guarding import present_sources
from stillroom.knowledge.recipe import Evidence, Recipe
from stillroom.knowledge.rulebook import every_builtin
from stillroom.knowledge.stored import list_recipes
from stillroom.resonance.model import Rebuilt
from stillroom.resonance.published import current_snapshot
from stillroom.resonance.strata.overview import read_strata
from stillroom.source.workspace import Workspace
from stillroom.store.snapshots import Snapshot

_MONTHS = 12
_DRIFT_ROWS = 10
_LEVELS = ("error", "warning", "note")


class Pass(NamedTuple):
    """One analyst's work on a dimension."""

    analyst: str
    analysis: Analysis | None
    """A connected agent has no gate."""
    effort: Effort | None
    """What Claude spent on it in its last run."""


class Card(NamedTuple):
    dimension: Dimension
    state: str
    passes: list[Pass]
    recipes: int

    @property
    def is_blank(self) -> bool:
        """It found nothing, spent nothing and did not fail."""
        return not self.recipes and self.state == "completed" and not any(each.effort for each in self.passes)


class Broken(NamedTuple):
    """A rule with its findings."""

    id: str
    title: str
    mend: str
    level: str
    findings: list[Finding]


def _gravest(findings: list[Finding]) -> str:
    """A doubt or a recorded exception is only a note, whatever its rule."""
    return min((finding.level for finding in findings), key=_LEVELS.index)


class Drift(NamedTuple):
    months: list[str]
    shares: dict[str, list[float]]
    """For each cluster, its share of each month."""


@dataclass(frozen=True)
class Contents:
    workspace: Workspace
    work: Snapshot
    thorough: bool
    """Also locate each recipe's exceptions, and work out the drift. Both go through the whole repository again."""

    @cached_property
    def panorama(self) -> Panorama:
        return self.work.record("panorama", Panorama)

    @cached_property
    def plan(self) -> Plan:
        return self.work.record("dimensions", Plan)

    @cached_property
    def titles(self) -> dict[str, str]:
        return {key: dimension.title for key, dimension in all_dimensions().items()}

    @cached_property
    def recipes(self) -> list[Recipe]:
        recipes = list_recipes(self.workspace, None if self.thorough else lambda _: None)
        return [recipe for recipe in recipes if recipe.state != "rejected"]

    @cached_property
    def exceptions(self) -> dict[str, list[Evidence]]:
        broken = [recipe for recipe in self.recipes if recipe.exceptions and recipe.check and self.thorough]
        counted = tallies(present_sources(self.workspace), broken) if broken else []
        return {
            recipe.id: [Evidence(file, max(line, 1)) for file, line in sorted(tally.exceptions)]
            for recipe, tally in zip(broken, counted, strict=True)
        }

    @cached_property
    def cards(self) -> list[Card]:
        """Those with the most to say first."""
        counts, cards = Counter(recipe.dimension for recipe in self.recipes), []
        for dimension in self.plan.dimensions:
            analysed, produced = (
                {
                    path.stem.rpartition(".")[2]: path.stem
                    for path in self.work.path.glob(f"{stage}.{dimension.id}.*.json")
                }
                for stage in ("analyze", "produce")
            )
            effort = self._efforts.get(dimension.id) if CLAUDE in analysed else None
            has_failed = analysed.keys() - produced.keys() or (effort and effort.outcome == "failed")
            passes = [
                Pass(
                    name,
                    self.work.record(analysed[name], Analysis) if name in analysed else None,
                    effort if name == CLAUDE else None,
                )
                for name in sorted(analysed | produced)
            ]
            state = "failed" if has_failed else "completed" if produced else "not filled"
            cards.append(Card(dimension, state, passes, counts[dimension.id]))
        return sorted(cards, key=lambda card: (card.state == "completed", -card.recipes))

    @cached_property
    def _efforts(self) -> dict[str, Effort]:
        tree = Snapshot(self.workspace.snapshots.tree_folder())
        runs = tree.record(CLAUDE, dict[str, Report]).values() if tree.has_record(CLAUDE) else ()
        return {name: effort for run in runs for name, effort in run.dimensions.items()}

    @cached_property
    def modules(self) -> ModuleMap:
        return lay_out(self.panorama)

    @cached_property
    def audit(self) -> Audit | None:
        return self.work.record("guard", Audit) if self.work.has_record("guard") else None

    @cached_property
    def broken(self) -> list[Broken]:
        """The gravest first."""
        findings = defaultdict(list)
        for finding in self.audit.findings if self.audit else ():
            findings[finding.rule].append(finding)
        words = {rule.id: (rule.title, rule.mend) for rule in every_builtin()} if findings else {}
        words |= {recipe.id: (recipe.title, recipe.do) for recipe in self.recipes}
        broken = [Broken(key, *words.get(key, (key, "")), _gravest(found), found) for key, found in findings.items()]
        return sorted(broken, key=lambda rule: (_LEVELS.index(rule.level), -len(rule.findings)))

    @cached_property
    def matrix(self) -> Rebuilt | None:
        snapshot = current_snapshot(self.workspace)
        return snapshot.record("rebuilt", Rebuilt) if snapshot else None

    @cached_property
    def resonance_map(self) -> Markup:
        """The matrix's own drawing, whose labels are escaped. It goes into the page, so that it takes the theme."""
        found = re.search(r";base64,([^)]+)", self.matrix.map_markdown) if self.matrix else None
        drawing = b64decode(found[1]).decode() if found else ""
        return Markup(re.sub(r'^<svg[^>]* width="(\d+)" height="(\d+)"', r'<svg viewBox="0 0 \1 \2"', drawing))

    @cached_property
    def drift(self) -> Drift:
        rows = read_strata(self.workspace, _MONTHS).drift if self.thorough else []
        months, totals = sorted({row.month for row in rows}), defaultdict[str, float](float)
        for row in rows:
            totals[row.cluster] += row.share
        shares = {(row.cluster, row.month): row.share for row in rows}
        leading = sorted(filter(totals.get, totals), key=lambda name: -totals[name])[:_DRIFT_ROWS]
        return Drift(months, {name: [shares.get((name, month), 0) for month in months] for name in leading})
