"""From findings to recipes. Each is verified as it is submitted, and a rejection goes back with its reason."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from stillroom.analysts.claude.budget import Limits, OutOfTokensError
from stillroom.analysts.claude.client import ModelError
from stillroom.analysts.claude.findings import Finding
from stillroom.analysts.claude.prompts import prompt
from stillroom.analysts.claude.results import Result
from stillroom.analysts.claude.settings import CLAUDE
from stillroom.analysts.claude.stage import Bound, Job, Stage, with_fast_retry
from stillroom.analysts.submission import Batch, Verdict, judge_batch, recipe_guide, verdict_lines
from stillroom.knowledge.dimensions import Dimension
from stillroom.knowledge.recipe import Recipe
from stillroom.tools import READ_TOOLS, GraphView
from stillroom.tools.reading import numbered
from stillroom.tools.tool import Arguments, cut_to, tool

TURNS = 6
SHOWN_PLACES, SHOWN_LINES = 3, 6
_MAX_FINDING = 2_500


class SubmitRecipes(Arguments):
    """Submit recipes, and get a verdict on each. To mend a rejected one, send just that one again."""

    recipes: Batch


@dataclass
class Desk:
    view: GraphView
    dimension: str
    known: Callable[[], list[Recipe]]
    keep: Callable[[list[Verdict]], object]
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    is_settled: bool = False
    """The last batch was accepted whole."""
    was_cut_off: bool = False

    @property
    def accepted(self) -> set[str]:
        return {key for key, verdict in self.verdicts.items() if not verdict.reason}


@tool("submit_recipes", SubmitRecipes)
def submit_recipes(desk: Desk, asked: SubmitRecipes) -> Iterator[str]:
    verdicts = judge_batch(desk.view, desk.dimension, CLAUDE, asked.recipes, desk.known())
    desk.keep(verdicts)
    for verdict in verdicts:
        if verdict.recipe.id not in desk.accepted:
            desk.verdicts[verdict.recipe.id] = verdict
    desk.is_settled = not any(verdict.reason for verdict in verdicts)
    return verdict_lines(verdicts)


def produce(job: Job, desk: Desk, dimension: Dimension, result: Result, earlier: Sequence[Recipe]) -> None:
    with job.lock:
        opening = prompt(
            "produce",
            title=dimension.title,
            summary=result.summary,
            found="\n\n".join(_with_code(desk.view, finding) for finding in result.noted),
            earlier="\n".join(f"- {recipe.title}" for recipe in earlier) or "None.",
            turns=TURNS,
        )
    tools: list[Bound] = [
        (READ_TOOLS["read_lines"], desk.view),
        (READ_TOOLS["try_check"], desk.view),
        (submit_recipes, desk),
    ]

    def work(limits: Limits) -> None:
        stage = Stage(job, limits, prompt("producer", guide=recipe_guide()), opening, tools, lambda: _so_far(desk))
        was_reminded = is_split = False
        while stage.turns < limits.turns:
            if stage.turns == limits.turns - 2:
                stage.tell(prompt("submit_now"))
            reply = stage.turn("PRODUCE")
            is_split |= reply.stop == "cut"  # Then it was told to send them in parts, and more may follow.
            if desk.is_settled and not is_split:
                return
            if not reply.calls and reply.stop != "cut":
                if desk.verdicts or was_reminded:
                    return
                was_reminded = True
                stage.tell(prompt("submit_now"))

    try:
        with_fast_retry(job, job.limits(TURNS), work)
    except (ModelError, OutOfTokensError) as error:
        if not desk.accepted:
            raise
        job.effort.note(f"producing ended early, and what was accepted is kept: {error}")
        desk.was_cut_off = True
    finally:
        job.effort.accepted, job.effort.rejected = len(desk.accepted), len(desk.verdicts) - len(desk.accepted)


def _with_code(view: GraphView, finding: Finding) -> str:
    lines = [finding.line()]
    for place in finding.evidence[:SHOWN_PLACES]:
        last = min(max(place.end_line, place.line + 2), place.line + SHOWN_LINES - 1)
        lines += [f"{place.file}:", *numbered(view.lines(place.file), place.line, last)]
    return cut_to("\n".join(lines), _MAX_FINDING)


def _so_far(desk: Desk) -> str:
    return "\n".join(verdict_lines(desk.verdicts.values())) or "Nothing is submitted yet."
