"""The wiki's prose. Each page's is a pending recipe with checked citations, so nothing is exported unreviewed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from stillroom.analysts.claude.budget import Limits
from stillroom.analysts.claude.findings import Quote, checked
from stillroom.analysts.claude.prompts import prompt
from stillroom.analysts.claude.results import Result, Results
from stillroom.analysts.claude.settings import CLAUDE, PROSE
from stillroom.analysts.claude.stage import Job, Stage, with_fast_retry
from stillroom.analysts.submission import Verdict
from stillroom.errors import UsageError
from stillroom.graph.panorama import profile
from stillroom.guard.scope import Scope
from stillroom.knowledge.agreed import read_agreed
from stillroom.knowledge.recipe import Recipe, recipe_id
from stillroom.knowledge.verification import MAX_TEXT, verify
from stillroom.tools import READ_TOOLS, GraphView
from stillroom.tools.tool import Arguments, described, tool

WIKI = "claude-wiki"
DIMENSION = "architecture"
MODULE_PAGES = 6
TURNS = 4
_RANK = 0.01


class SubmitPage(Arguments):
    """Hand in the page's prose."""

    text: Annotated[str, described("Plain paragraphs, with names in backticks.", min_length=100, max_length=MAX_TEXT)]
    evidence: Annotated[list[Quote], described("Where things that it names are.", min_length=1, max_length=5)]


@dataclass
class Page:
    view: GraphView
    module: str
    """Empty for the architecture's page."""
    recipe: Recipe | None = None

    @property
    def id(self) -> str:
        return recipe_id(PROSE, self.module or DIMENSION, self.module)


@tool("submit_page", SubmitPage)
def submit_page(page: Page, asked: SubmitPage) -> Iterator[str]:
    candidate = Recipe(
        id=page.id,
        title=f"Wiki prose on `{page.module}`" if page.module else "Wiki prose on the architecture",
        do=asked.text.strip(),
        dimension=DIMENSION,
        author=CLAUDE,
        family=PROSE,
        rank=_RANK,
        scope=Scope(paths=(page.module,) if page.module else ()),
        evidence=tuple(checked(page.view, quoted) for quoted in asked.evidence),
    )
    verdicts = verify(page.view.sources, [candidate])
    if verdicts.rejected:
        raise UsageError(f"rejected, because {verdicts.rejected[0].reason}")
    page.recipe = verdicts.accepted[0]
    yield "Accepted."


def due_pages(view: GraphView, modules: Sequence[str], full: bool) -> list[Page]:
    """Those that nobody has decided on, and whose cited files changed. `modules` has the most important first."""
    decided, done = read_agreed(view.workspace, lambda _: None), Results(view, WIKI).stored()
    pages = (Page(view, module) for module in ("", *modules[:MODULE_PAGES]))
    return [
        page
        for page in pages
        if page.id not in decided and (full or page.id not in done or done[page.id].changed_files(view.hashes))
    ]


def write_pages(job: Job, pages: Sequence[Page]) -> None:
    for page in pages:
        with_fast_retry(job, job.limits(TURNS), partial(_write, job, page))
        job.client.check()
        store, recipe = Results(page.view, WIKI), page.recipe
        if recipe:
            store.keep([Verdict(recipe)])
            job.effort.accepted += 1
        else:
            store.withdraw([page.id])
            job.effort.rejected += 1
            job.effort.note("a page got no prose whose citations held")
        store.complete(
            Result(page.id, [], store.relied_on({place.file for place in recipe.evidence} if recipe else set()))
        )


def _write(job: Job, page: Page, limits: Limits) -> None:
    view = page.view
    if page.module:
        opening = prompt("module_page", module=READ_TOOLS["panorama"].call(view, {"module": page.module}))
    else:
        known = Results(view).stored().get(DIMENSION)
        opening = prompt("architecture_page", found="\n".join(f.line() for f in known.noted) if known else "")
    system = prompt("writer", profile=profile(view.panorama), turns=TURNS, size=MAX_TEXT)
    stage = Stage(job, limits, system, opening, [(READ_TOOLS["read_lines"], view), (submit_page, page)])
    while not page.recipe and stage.turns < limits.turns:
        if not stage.turn("WRITE").calls or stage.turns == limits.turns - 2:
            stage.tell(prompt("submit_page_now"))
