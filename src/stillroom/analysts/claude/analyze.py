"""SCAN, EXPLORE, VERIFY and SUMMARIZE, and then the gate."""

from dataclasses import dataclass
from typing import NamedTuple

from stillroom.analysts.analyst import Gate
from stillroom.analysts.claude.budget import Limits
from stillroom.analysts.claude.client import TimedOutError
from stillroom.analysts.claude.findings import Notebook, note_findings
from stillroom.analysts.claude.gate import LEAST_CHARACTERS, LEAST_FILES, Judgement, judge
from stillroom.analysts.claude.prompts import prompt
from stillroom.analysts.claude.stage import Bound, Job, Stage, with_fast_retry
from stillroom.source.secrets import mask
from stillroom.tools import READ_TOOLS, GraphView

SCAN_TURNS, VERIFY_TURNS, BARREN_TURNS = 2, 4, 3
SUMMARY_TURNS = 3
MAX_SUMMARY = 6_000
NOTHING = "NOTHING TO REPORT"
_READING = ("read_lines", "search_code", "graph", "panorama")


class Analysed(NamedTuple):
    summary: str
    notebook: Notebook
    gate: Gate
    read: set[str]


@dataclass
class Course:
    """Which phase comes next."""

    turns: int
    phase: str = "SCAN"
    _in_phase: int = 0
    _barren: int = 0

    def advance(self, turn: int, found_new_file: bool, must_wind_up: bool) -> bool:
        """True if the phase changes after this turn."""
        self._in_phase += 1
        self._barren = 0 if found_new_file else self._barren + 1
        left, before = self.turns - turn - 1, self.phase
        if must_wind_up or left <= 0 or (before == "VERIFY" and self._in_phase >= VERIFY_TURNS):
            self.phase = "SUMMARIZE"
        elif before == "SCAN" and (found_new_file or self._in_phase >= SCAN_TURNS):
            self.phase = "EXPLORE"
        elif before == "EXPLORE" and (self._barren >= BARREN_TURNS or left <= VERIFY_TURNS):
            self.phase = "VERIFY"
        if self.phase != before:
            self._in_phase = 0
        return self.phase != before


class Analyzing:
    def __init__(self, job: Job, view: GraphView, profile: str, brief: str) -> None:
        self._job, self._view, self._brief = job, view, brief
        self._system = prompt("analyst", profile=profile, nothing=NOTHING, files=LEAST_FILES, size=LEAST_CHARACTERS)
        self._notebook, self._stages, self._summary = Notebook(view), list[Stage](), ""

    def run(self, turns: int) -> Analysed:
        job = self._job
        judgement = self._attempt(job.limits(turns), "")
        if judgement.action == "retry" and job.effort.usage.total < job.wind_up_at:
            job.effort.note("the gate asked for a second try")
            again = prompt("retry", reasons=judgement.gate.reason, found=self._notebook.text())
            judgement = self._attempt(job.limits(turns // 3), again)
        if self._notebook.false_citations:
            job.effort.note("citations that did not hold were dropped")
        read = {file for name, answer in self._answers() if name == "read_lines" for file in self._first_named(answer)}
        return Analysed(self._summary, self._notebook, judgement.gate, read)

    def _attempt(self, limits: Limits, addition: str) -> Judgement:
        try:
            self._summary = with_fast_retry(self._job, limits, lambda given: self._explore(given, addition))
        except TimedOutError:
            # What was noted is used if it is enough. If not, the dimension stays due.
            self._summary = self._built_summary("the time limit was reached")
            if not self._judge().gate.passed:
                raise
        judgement = self._judge()
        self._job.effort.gate_scores.append(judgement.gate.score)
        return judgement

    def _explore(self, limits: Limits, addition: str) -> str:
        tools: list[Bound] = [*((READ_TOOLS[name], self._view) for name in _READING), (note_findings, self._notebook)]
        opening = "\n\n".join(filter(None, (self._brief, addition, prompt("SCAN", turns=limits.turns))))
        stage = Stage(self._job, limits, self._system, opening, tools, self._notebook.text)
        self._stages.append(stage)
        course, seen, was_reminded = Course(limits.turns), set[tuple[bool, str]](), False
        while course.phase != "SUMMARIZE":
            answered = len(stage.answers)
            reply = stage.turn(course.phase)
            if not reply.calls and reply.stop != "cut":
                if not reply.text:
                    return self._summarise(stage, empty=1)
                if self._notebook.claims or NOTHING in reply.text or was_reminded:
                    return _tidied(reply.text)
                was_reminded = True
                stage.tell(prompt("nothing_noted", nothing=NOTHING))
            # A file that a search has named is new again when it is read.
            new = {
                (name == "read_lines", file)
                for name, text in stage.answers[answered:]
                for file in self._named(name, text)
            }
            is_spent = self._job.effort.usage.total >= self._job.wind_up_at
            if course.advance(stage.turns, not new <= seen, is_spent):
                stage.tell(prompt(course.phase, turns=limits.turns - stage.turns))
            if is_spent:
                self._job.effort.note("it summarised early, to leave the other dimensions their share of the tokens")
            seen |= new
        return self._summarise(stage)

    def _summarise(self, stage: Stage, empty: int = 0) -> str:
        for attempt in range(empty, SUMMARY_TURNS):
            if attempt:
                stage.tell(prompt("no_summary"))
            # Forbidding tools costs the cache of the messages, so it is the last resort.
            reply = stage.turn("SUMMARIZE", [note_findings.name], no_tools=attempt == SUMMARY_TURNS - 1)
            if reply.text and not reply.calls:
                return _tidied(reply.text)
        return self._built_summary("the model gave no summary")

    def _built_summary(self, why: str) -> str:
        if self._notebook.findings:
            self._job.effort.note(f"{why}, so one was built from its findings")
        return f"# Findings\n\n{self._notebook.text()}"

    def _judge(self) -> Judgement:
        if NOTHING in self._summary and not self._notebook.findings:
            return Judgement("degrade", Gate(False, 0, "the model found no conventions on this subject"))
        useful = [name for name, _ in self._answers()]
        return judge(self._summary, self._notebook, useful, sum(stage.calls for stage in self._stages))

    def _answers(self) -> list[tuple[str, str]]:
        return [answer for stage in self._stages for answer in stage.answers]

    def _named(self, tool: str, answer: str) -> set[str]:
        return self._first_named(answer) if tool == "read_lines" else self._view.files_in(answer)

    def _first_named(self, answer: str) -> set[str]:
        """The file that an answer of `read_lines` is headed with."""
        return {answer.partition("\n")[0].rpartition(":")[0]} & self._view.hashes.keys()


def _tidied(summary: str) -> str:
    return mask(summary)[:MAX_SUMMARY]
