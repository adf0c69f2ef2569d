"""The connected agent's work on one repository: what it has done, and what is due."""

from collections.abc import Collection, Sequence
from functools import cached_property

from stillroom.analysts.candidates import Candidates, Completion
from stillroom.analysts.evidence_pack import EvidencePack, evidence_pack
from stillroom.analysts.submission import Verdict, judge_batch
from stillroom.errors import UsageError
from stillroom.knowledge.dimensions import Dimension, Plan, choose_dimensions
from stillroom.knowledge.recipe import Observation, Recipe
from stillroom.knowledge.stored import list_recipes
from stillroom.source.secrets import mask
from stillroom.tools.view import GraphView

AGENT = "agent"


class Mission:
    def __init__(self, view: GraphView) -> None:
        self.view = view
        self.store = Candidates(view.workspace, AGENT)

    @cached_property
    def plan(self) -> Plan:
        return choose_dimensions(self.view.sources)

    def dimension(self, name: str) -> Dimension:
        chosen = {dimension.id: dimension for dimension in self.plan.dimensions}
        if found := chosen.get(name := name.strip().lower()):
            return found
        problem = f"is off here ({self.plan.off[name]})" if name in self.plan.off else "is no dimension"
        raise UsageError(f"{name[:100]} {problem}; choose from {', '.join(chosen)}")

    def verdicts(self, dimension: str) -> list[Verdict]:
        return [verdict for verdict in self.store.verdicts() if verdict.recipe.dimension == dimension]

    def known(self) -> list[Recipe]:
        """Everyone's recipes. Of the agent's own that await review, the database has the latest word."""
        listed = [r for r in list_recipes(self.view.workspace) if r.author != AGENT or r.state != "pending"]
        decided = {recipe.id for recipe in listed}
        return listed + [v.recipe for v in self.store.verdicts() if not v.reason and v.recipe.id not in decided]

    def pack(self, dimension: Dimension) -> EvidencePack:
        return evidence_pack(self.view, dimension, self.known())

    def due(self) -> dict[str, list[str]]:
        """In tier order, each with the files that changed since it was completed; none if it never was."""
        done = self.store.completions(Completion)
        changed = {name: completion.changed_files(self.view.hashes) for name, completion in done.items()}
        return {d.id: changed.get(d.id, []) for d in self.plan.dimensions if d.id not in done or changed[d.id]}

    def submit(self, dimension: Dimension, items: Sequence[object]) -> list[Verdict]:
        verdicts = judge_batch(self.view, dimension.id, AGENT, items, self.known())
        self.store.keep(verdicts)
        return verdicts

    def complete(self, dimension: Dimension, summary: str, withdrawn: Collection[str] = ()) -> None:
        """It falls due again when a file that it cited, or was shown, changes."""
        accepted = {v.recipe.id: v.recipe for v in self.verdicts(dimension.id) if not v.reason}
        if unknown := set(withdrawn) - accepted.keys():
            yours = ", ".join(accepted) or "none"
            raise UsageError(f"cannot withdraw {min(unknown)[:100]}; your recipes in {dimension.id} are: {yours}")
        self.store.withdraw(withdrawn)
        cited = {place.file for key in accepted.keys() - set(withdrawn) for place in accepted[key].evidence}
        hashes = self.view.hashes
        relied_on = {path: hashes[path] for path in sorted(cited.union(self.pack(dimension).files)) if path in hashes}
        finding = Observation(dimension.id, mask(" ".join(summary.split())), AGENT)
        self.store.complete(Completion(dimension.id, [finding], relied_on))
