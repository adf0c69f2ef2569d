"""Recipes as a model submits them, and the verdict on each."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

import msgspec

from stillroom.errors import UsageError
from stillroom.guard.checks import Check
from stillroom.guard.scope import Scope
from stillroom.knowledge.recipe import Evidence, Recipe, recipe_id
from stillroom.knowledge.wording import counts
from stillroom.source.secrets import mask
from stillroom.tools.checking import check_guide
from stillroom.tools.tool import Arguments, described, parse, schema_of, short
from stillroom.tools.view import GraphView

MAX_BATCH = 30
MAX_CITATIONS = 10


class Citation(Arguments):
    file: str
    line: int
    end_line: int = 0


class Submission(Arguments, kw_only=True):
    title: Annotated[str, described("The rule in one sentence, with the project's own names in backticks.")]
    when: Annotated[str, described("The situation in which it applies.")] = ""
    do: Annotated[str, described("What to write.", min_length=1)]
    dont: Annotated[str, described("What a newcomer would write.")] = ""
    why: Annotated[str, described("What goes wrong otherwise.", min_length=1)]
    evidence: Annotated[list[Citation], described("Places that follow it, best first.", max_length=MAX_CITATIONS)]
    scope: Scope = Scope()
    check: Check | None = None
    rank: Annotated[float, described("How likely a newcomer is to get it wrong.", ge=0, le=1)] = 0.5


Batch = Annotated[
    list[Any], msgspec.Meta(min_length=1, max_length=MAX_BATCH, extra_json_schema={"items": schema_of(Submission)})
]
"""For a tool's input. Items are parsed one by one, so that a malformed one costs only itself."""


class Verdict(msgspec.Struct, frozen=True):
    recipe: Recipe
    reason: str = ""
    """Why it was rejected; empty if it was accepted."""


def recipe_guide() -> str:
    """How to write a recipe and its check, for a model."""
    return f"{(Path(__file__).with_name('data') / 'recipes.md').read_text('utf-8')}\n{check_guide()}"


def judge_batch(
    view: GraphView, dimension: str, author: str, items: Sequence[object], known: Iterable[Recipe] = ()
) -> list[Verdict]:
    """One verdict for each item, in order. A pending recipe is revised by its author's sending the same title again."""
    from stillroom.knowledge.verification import verify

    verdicts = [_read(view, dimension, author, item) for item in items]
    first: dict[str, int] = {}
    for number, verdict in enumerate(verdicts):
        if not verdict.reason and first.setdefault(verdict.recipe.id, number) != number:
            verdicts[number] = Verdict(verdict.recipe, f"it repeats item {first[verdict.recipe.id] + 1}")
    others = [recipe for recipe in known if recipe.id not in first or recipe.state != "pending"]
    verified = verify(view.sources, [verdicts[number].recipe for number in first.values()], known=others)
    for recipe in verified.accepted:
        verdicts[first[recipe.id]] = Verdict(recipe)
    for rejection in verified.rejected:
        verdicts[first[rejection.recipe.id]] = Verdict(rejection.recipe, rejection.reason)
    return verdicts


def verdict_lines(verdicts: Iterable[Verdict]) -> Iterator[str]:
    for number, verdict in enumerate(verdicts, 1):
        recipe = verdict.recipe
        if verdict.reason:
            yield f"{number}. rejected: {short(recipe.title)}\n   because {verdict.reason}"
        else:
            yield f"{number}. accepted as {recipe.id} ({counts(recipe) or 'no check, so the guard cannot enforce it'})"


def _read(view: GraphView, dimension: str, author: str, item: object) -> Verdict:
    title = mask(" ".join(str(item.get("title", "") if isinstance(item, dict) else "").split()))
    named = Recipe(id=recipe_id(author, title), title=title, dimension=dimension, author=author)
    try:
        sent = parse(item, Submission)
        evidence = tuple(Evidence(view.indexed(cited.file), cited.line, cited.end_line) for cited in sent.evidence)
    except UsageError as error:
        return Verdict(named, str(error))
    fields = msgspec.structs.asdict(sent) | {"title": title, "evidence": evidence}
    return Verdict(msgspec.structs.replace(named, **fields))
