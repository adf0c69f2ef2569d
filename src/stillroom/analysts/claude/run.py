"""One run on one repository: the dimensions that are due, three at a time, within the cap."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import copy_context

from msgspec.structs import replace

from stillroom.analysts.analyst import Study
from stillroom.analysts.claude.analyze import Analyzing
from stillroom.analysts.claude.budget import LIKELY_TOKENS, WRITING_TOKENS, Account, dimension_tokens, turns_for
from stillroom.analysts.claude.client import Client
from stillroom.analysts.claude.ledger import Ledger
from stillroom.analysts.claude.produce import Desk, produce
from stillroom.analysts.claude.prompts import prompt
from stillroom.analysts.claude.reflection import reflection
from stillroom.analysts.claude.report import Effort, Report
from stillroom.analysts.claude.results import Result, Results
from stillroom.analysts.claude.settings import CLAUDE, Settings
from stillroom.analysts.claude.stage import Job
from stillroom.analysts.evidence_pack import evidence_pack
from stillroom.analysts.submission import Verdict
from stillroom.errors import StillroomError
from stillroom.graph.panorama import Panorama
from stillroom.knowledge.audit import Audit
from stillroom.knowledge.dimensions import Dimension, choose_dimensions
from stillroom.knowledge.evidence import missing_evidence
from stillroom.knowledge.recipe import MINER, Recipe
from stillroom.knowledge.stored import list_recipes
from stillroom.source.workspace import Workspace
from stillroom.tools import GraphView

AT_ONCE = 3
_EXPLORING_SHARE = 0.75


class Run:
    def __init__(
        self,
        study: Study,
        settings: Settings,
        mined: Sequence[Recipe],
        check: Callable[[], object],
        ledger: Ledger | None = None,
    ) -> None:
        self.view, self.client = GraphView(study.workspace, study.graph), Client(settings, check, ledger=ledger)
        if study.draft.has_record("panorama"):
            self.view.panorama = study.draft.record("panorama", Panorama)
        self._audit = study.draft.record("guard", Audit).findings if study.draft.has_record("guard") else []
        self.results, self.plan = Results(self.view), choose_dimensions(self.view.sources)
        self.efforts: dict[str, Effort] = {}
        self.writing: dict[str, Effort] = {}
        self._check, self._lock, self._turns = check, threading.Lock(), turns_for(len(self.view.sources.files))
        self._dimensions = {dimension.id: dimension for dimension in self.plan.dimensions}
        self._due, self._failures = self.results.due(self.plan.dimensions, False), dict[str, Exception]()
        self._unfinished: set[str] = set()
        self._stored = self.results.stored()
        self._others = _known_recipes(study.workspace, mined)

    def fill(
        self, wanted: Sequence[str], full: bool, produce: bool, started: Callable[[str], object]
    ) -> Iterator[list[str]]:
        """Yields each tier once all of it has finished or failed. No request is under way meanwhile."""
        chosen = [self._dimensions[name] for name in wanted]
        self._check()
        self.results.begin(chosen, full)
        self._due = self.results.due(chosen, False)
        self._unfinished = {name for name in wanted if self._needs_work(name, produce)}

        def attempt(name: str) -> None:
            started(name)
            with suppress(Exception):  # `result` remembers it, and raises it again for whoever asks.
                self.result(name, produce)
            self._check()

        for tier in self.plan.tiers:
            names = [dimension.id for dimension in tier if dimension.id in wanted]
            # Under a small cap, one finished dimension is worth more than three that were begun.
            with ThreadPoolExecutor(max(1, min(AT_ONCE, self.client.account.left // LIKELY_TOKENS))) as pool:
                try:
                    running = {pool.submit(copy_context().run, attempt, name) for name in names}
                    while running:  # Windows cannot interrupt a wait that has no timeout.
                        done, running = wait(running, 0.5, FIRST_EXCEPTION)
                        for future in done:
                            future.result()
                except BaseException:
                    self.client.halt("interrupted; run again to go on")
                    raise
            yield names

    def result(self, name: str, produce: bool) -> Result:
        effort = self.efforts.setdefault(name, Effort())
        if name in self._failures:
            raise self._failures[name]
        if self._needs_work(name, produce):
            try:
                with self._job(effort, dimension_tokens(self._turns), self._share()) as job:
                    self.client.check()
                    if name in self._due:
                        self._analyze(job, self._dimensions[name])
                    if self._needs_work(name, produce):
                        self._produce(job, self._dimensions[name])
            except Exception as error:
                self._failures[name] = error
                raise
            finally:
                self._unfinished.discard(name)
            effort.outcome = "passed" if self._stored[name].gate.passed else "degraded"
        return self._stored[name]

    def write(self, name: str, work: Callable[[Job], object]) -> None:
        """Work beside the dimensions. Its failure is reported and fails nothing, since the next run takes it up."""
        effort = self.writing[name] = Effort()
        with suppress(Exception), self._job(effort, WRITING_TOKENS) as job:
            work(job)
            effort.outcome = "passed" if effort.usage.requests else "kept"
        self._check()

    def report(self) -> Report:
        settings, efforts = self.client.settings, {k: self.efforts[k] for k in self._dimensions if k in self.efforts}
        return Report(settings.model, settings.token_cap, self.client.account.usage, efforts, self.writing)

    def _needs_work(self, name: str, produce: bool) -> bool:
        return name in self._due or (produce and not self._stored[name].is_finished)

    def _share(self) -> float:
        """What is left goes to the unfinished dimensions in equal parts, with one part for the writing."""
        fair = self.client.account.left / (len(self._unfinished) + 1)
        return _EXPLORING_SHARE * min(max(fair, LIKELY_TOKENS), dimension_tokens(self._turns))

    @contextmanager
    def _job(self, effort: Effort, most: int, wind_up_at: float = float("inf")) -> Iterator[Job]:
        started = time.perf_counter()
        try:
            yield Job(self.client, Account(most, effort.usage, self.client.account), effort, self._lock, wind_up_at)
        except Exception as error:
            effort.outcome = "failed"
            effort.note(str(error) if isinstance(error, StillroomError) else repr(error))
            raise
        finally:
            effort.seconds = round(effort.seconds + time.perf_counter() - started, 2)

    def _analyze(self, job: Job, dimension: Dimension) -> None:
        with self._lock:
            pack, kin = evidence_pack(self.view, dimension, self._others), self.results.kin(dimension)
            tiers_before = (each.id for each in self.plan.dimensions if each.tier < dimension.tier)
            earlier = [self._stored[name] for name in tiers_before if name in self._stored and name not in self._due]
            brief = prompt(
                "dimension",
                id=dimension.id,
                title=dimension.title,
                guide=dimension.guide,
                later=", ".join(each.id for each in self.plan.dimensions if each.tier > dimension.tier) or "none",
                evidence=pack.evidence,
                reflection=reflection(dimension, earlier, self._audit, self.view.workspace),
            )
        found = Analyzing(job, self.view, pack.profile, brief).run(self._turns)
        notebook = found.notebook
        files = self.results.relied_on({*pack.files, *found.read, *notebook.files})
        if not found.gate.passed:
            job.effort.note(f"no recipes were asked for: {found.gate.reason}")
            stale = missing_evidence(self.view.workspace, self.results.recipes(dimension.id))
            self._check()
            self.results.withdraw(stale)
        self._save(Result(dimension.id, [], files, found.summary, notebook.findings, notebook.hints, found.gate, kin))
        del self._due[dimension.id]

    def _produce(self, job: Job, dimension: Dimension) -> None:
        result, earlier = self._stored[dimension.id], self.results.recipes(dimension.id)
        outgoing = {recipe.id for recipe in earlier}

        def known() -> list[Recipe]:
            return [*self._others, *(r for r in self.results.recipes() if r.id not in outgoing - desk.accepted)]

        def keep(verdicts: list[Verdict]) -> None:
            self._check()
            self.results.keep(verdicts)

        desk = Desk(self.view, dimension.id, known, keep)
        produce(job, desk, dimension, result, earlier)
        self._check()
        self.results.withdraw(() if desk.was_cut_off else outgoing - desk.accepted)
        cited = {place.file for recipe in self.results.recipes(dimension.id) for place in recipe.evidence}
        self._save(replace(result, files=result.files | self.results.relied_on(cited), is_produced=True))

    def _save(self, result: Result) -> None:
        self._check()
        self.results.complete(result)
        self._stored[result.dimension] = result


def _known_recipes(workspace: Workspace, mined: Sequence[Recipe]) -> list[Recipe]:
    """What the model need not find: all but its own unreviewed recipes, with the miner's as they are in this run."""
    known = {recipe.id: recipe for recipe in mined}
    for recipe in list_recipes(workspace, lambda _: None):
        is_own_draft = recipe.author == CLAUDE and recipe.state == "pending"
        was_mined_again = recipe.author == MINER and recipe.id in known
        if not is_own_draft and not was_mined_again:
            known[recipe.id] = recipe
    return list(known.values())
