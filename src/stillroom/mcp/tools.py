"""The server's tools. Each is one call to `Project`, and the wording of its answer."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from stillroom.analysts.answers import recalled_line, still_there
from stillroom.analysts.submission import Batch
from stillroom.errors import UsageError
from stillroom.knowledge.recipe import State
from stillroom.knowledge.wording import counts, is_unreviewed, recipe_markdown
from stillroom.memory.model import AGENTS_NOTE
from stillroom.project import Project
from stillroom.store.usage import Plane
from stillroom.tools import READ_TOOLS
from stillroom.tools.tool import Arguments, Limit, Tool, described, short, tool

BRIEFING_SIZE = 24_000
"""Characters: below the 10,000 tokens at which clients warn."""
DimensionName = Annotated[str, described("An id from the briefing.")]


class Recall(Arguments):
    """Before starting a task: the few files, commands, memories and rules that it will need here, each with the reason.
    It draws on what similar tasks in this repository's history used."""

    task: Annotated[str, described("The task in the user's words.", min_length=1, max_length=20_000)]
    k: Annotated[int, described("At most this many; by default a few of each plane.", ge=0, le=50)] = 0
    planes: Annotated[tuple[Plane, ...], described("Only these; `soul` holds rules and preferences.")] = ()
    open_files: Annotated[tuple[str, ...], described("Files that you are already working on.")] = ()


class Search(Arguments):
    """Search memories, recipes and past conversations for words, or fetch a memory by its id. For code, there is
    `search_code`."""

    query: str
    limit: Limit = 8


class Guard(Arguments):
    """After editing: check code against this repository's conventions. With no `files`, all that differ from HEAD."""

    files: Annotated[tuple[str, ...], described("Files or folders, from the repository's root.")] = ()
    since: Annotated[str, described("Compare with the merge base of this branch or commit.")] = ""
    all: Annotated[bool, described("Also report what was there before the change.")] = False


class Recipes(Arguments):
    """List this repository's conventions, best first, or with `id` show one in full, with an example to imitate.
    Only a person can approve one."""

    id: str = ""
    dimension: str = ""
    state: State | None = None
    limit: Limit = 30


class Note(Arguments):
    """Remember something about this repository that the code does not show, for later sessions to find by `search` or
    `recall`: a decision, a dead end, what solved a problem."""

    text: Annotated[str, described("One statement that stands alone.", min_length=1)]
    phase: Literal["doing", "stuck", "solved"] | None = None
    solves: Annotated[str, described("The id of the stuck note that this answers.")] = ""


class Bootstrap(Arguments):
    """Index the repository and mine its conventions, which takes seconds to minutes the first time. Returns a briefing
    for studying it further; follow that only if the user asked you to learn or record the conventions."""


class DimensionGuide(Arguments):
    """For the mission from `bootstrap`: what to look for in one dimension, what is known, and the likeliest code."""

    dimension: DimensionName


class SubmitKnowledgeBatch(Arguments):
    """For the mission from `bootstrap`: submit recipes. Each is verified against the code, and gets a verdict with its
    reason. Sending a title again revises that recipe."""

    dimension: DimensionName
    recipes: Batch


class DimensionComplete(Arguments):
    """For the mission from `bootstrap`: finish a dimension, which puts its accepted recipes up for review."""

    dimension: DimensionName
    summary: Annotated[str, described("What you found, in a sentence or two.", min_length=1, max_length=4_000)]
    withdraw: Annotated[tuple[str, ...], described("Ids of your recipes that no longer hold.")] = ()


@tool("recall", Recall)
def recall(project: Project, asked: Recall) -> Iterator[str]:
    found = project.recall(asked.task, asked.k or None, asked.planes, open_files=asked.open_files)
    found = still_there(found, project.workspace.root)
    project.begin_task(asked.task, asked.open_files)
    yield from map(recalled_line, found) if found else ["Nothing known here bears on that task."]


@tool("search", Search)
def search(project: Project, asked: Search) -> Iterator[str]:
    hits = project.search(asked.query, asked.limit + 1)
    for hit in hits[: asked.limit]:
        text = " ".join((hit.text.partition("\n")[0] if hit.kind == "recipe" else hit.text).split())
        yield f"{hit.memory.type if hit.memory else hit.kind} {hit.id}: {text if len(hits) == 1 else short(text)}"
    if len(hits) > asked.limit:
        yield "[cut: more match; raise `limit`]"
    elif not hits:
        yield "No memory, recipe or message matches; try other words, or `search_code`."


@tool("guard", Guard)
def guard(project: Project, asked: Guard) -> Iterator[str]:
    from stillroom.guard.formats import as_text

    verdict = project.guard(asked.files, since=asked.since or None, everything=asked.all)
    project.record_use(asked.files)
    lines = [line.replace(" (--format json lists them)", "") for line in as_text(verdict)]
    # The totals go first, where a cut spares them.
    totals = sum(finding.state == "violation" for finding in verdict.findings)
    yield from [*lines[totals:], *verdict.notes, *lines[:totals]]


@tool("recipes", Recipes)
def recipes(project: Project, asked: Recipes) -> Iterator[str]:
    from stillroom.project.pipeline import known_dimensions

    if asked.id:
        yield recipe_markdown(project.recipe(asked.id))
        return
    dimension = known_dimensions([asked.dimension])[0] if asked.dimension else None
    found = project.recipes(state=asked.state, dimension=dimension)
    for recipe in found[: asked.limit]:
        facts = ("written by a model, unreviewed" if is_unreviewed(recipe) else recipe.state, counts(recipe))
        yield f"{recipe.id} ({'; '.join(filter(None, facts))}): {short(' '.join(recipe.title.split()))}"
    if len(found) > asked.limit:
        yield f"[cut: {len(found) - asked.limit:,} more; name a `dimension`, or raise `limit`]"
    elif not found:
        yield "No recipe fits." if project.recipes() else "No recipes yet; `bootstrap` mines them."


@tool("note", Note)
def note(project: Project, asked: Note) -> Iterator[str]:
    if not asked.text.strip():
        raise UsageError("the note is blank; say in `text` what to remember")
    noted = project.note(f"{AGENTS_NOTE} {asked.text}", asked.phase, memory_type="fact", solves=asked.solves or None)
    yield f"Noted as {noted.memory.id}."


@tool("bootstrap", Bootstrap, BRIEFING_SIZE)
def bootstrap(project: Project, _: Bootstrap) -> Iterator[str]:
    yield project.mission_briefing()


@tool("dimension_guide", DimensionGuide, BRIEFING_SIZE)
def dimension_guide(project: Project, asked: DimensionGuide) -> Iterator[str]:
    yield project.dimension_guide(asked.dimension)


@tool("submit_knowledge_batch", SubmitKnowledgeBatch, BRIEFING_SIZE)
def submit_knowledge_batch(project: Project, asked: SubmitKnowledgeBatch) -> Iterator[str]:
    yield project.submit_recipes(asked.dimension, asked.recipes)


@tool("dimension_complete", DimensionComplete)
def dimension_complete(project: Project, asked: DimensionComplete) -> Iterator[str]:
    yield project.complete_dimension(asked.dimension, asked.summary, asked.withdraw)


WRITING = (note, bootstrap, submit_knowledge_batch, dimension_complete)
"""These add to stillroom's own store. No tool writes in the repository."""
_OWN: tuple[Tool[Project, Any], ...] = (recall, search, guard, recipes, dimension_guide, *WRITING)
OWN_TOOLS = {each.name: each for each in _OWN}
TOOLS: dict[str, Tool[Any, Any]] = OWN_TOOLS | READ_TOOLS


def answer(project: Project, name: str, arguments: dict[str, Any]) -> str:
    return project.read_tool(name, arguments) if name in READ_TOOLS else OWN_TOOLS[name].call(project, arguments)
