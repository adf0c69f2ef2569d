"""The test that every candidate recipe takes, whoever wrote it."""

import re
from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from stillroom.graph.sources import Sources
from stillroom.knowledge.agreed import read_agreed
from stillroom.knowledge.counting import Tally, is_contradicted, tallies
from stillroom.knowledge.evidence import MAX_CITED_LINES, Citations
from stillroom.knowledge.likeness import names_in, twin_of
from stillroom.knowledge.recipe import MINER, Evidence, Recipe, Rejection, recipe_id
from stillroom.knowledge.soundness import fault_in_recipe
from stillroom.source.secrets import mask

MAX_TEXT = 2_000
COUNTER_EXAMPLES = 3
UNRANKED = 0.5
_PROSE = ("title", "when", "do", "dont", "why")


class Verdicts(msgspec.Struct):
    accepted: list[Recipe] = []
    rejected: list[Rejection] = []


def verify(
    sources: Sources, candidates: Iterable[Recipe], counted: bool = False, known: Iterable[Recipe] = ()
) -> Verdicts:
    """Accepted recipes come back with their id, state, counts, hashes and real example.

    `counted` is for the miner, whose counts and citations come from running these very checks on these very files.
    A candidate that repeats one of `known` is a duplicate.
    """
    citations, verdicts, sound = Citations(sources.workspace), Verdicts(), []
    for candidate in candidates:
        recipe = replace(candidate, id=candidate.id or recipe_id(candidate.family or candidate.author, candidate.title))
        if reason := _unsound(recipe, citations):
            verdicts.rejected.append(Rejection(recipe, reason))
        else:
            sound.append(recipe)
    refused = [
        recipe for recipe in read_agreed(sources.workspace, lambda _: None).values() if recipe.state == "rejected"
    ]
    earlier = list(known)
    for recipe, tally in zip(sound, [None] * len(sound) if counted else tallies(sources, sound), strict=True):
        reason = _repeated(recipe, refused, [*earlier, *verdicts.accepted])
        if tally:
            recipe = replace(recipe, conforming=len(tally.conforming), exceptions=len(tally.exceptions))
            reason = reason or _contradicted(recipe, tally) or _unsupported(recipe, tally, citations)
        if reason:
            verdicts.rejected.append(Rejection(recipe, reason))
        else:
            verdicts.accepted.append(_finished(recipe, citations, counted))
    return verdicts


def _unsound(recipe: Recipe, citations: Citations) -> str:
    if fault := fault_in_recipe(recipe):
        return fault[1]
    if too_long := [name for name in _PROSE if len(getattr(recipe, name)) > MAX_TEXT]:
        return f"`{too_long[0]}` is over {MAX_TEXT:,} characters; a recipe is one convention, briefly put"
    if not recipe.evidence:
        return "it cites no evidence; give the file and lines of places that follow it"
    for cited in recipe.evidence:
        lines = citations.cited(cited)
        if not lines:
            return f"{_place(cited)} does not exist; cite lines that you have read"
        if len(lines) > MAX_CITED_LINES:
            return f"{_place(cited)} is over {MAX_CITED_LINES} lines; cite just the lines that show it"
    return ""


def _repeated(recipe: Recipe, refused: list[Recipe], earlier: list[Recipe]) -> str:
    if twin := twin_of(recipe, refused):
        return f"the maintainers rejected it as {twin.id}" + (f": {twin.reason}" if twin.reason else "")
    twin = twin_of(recipe, earlier)
    return f"it repeats {twin.id}" if twin else ""


def _contradicted(recipe: Recipe, tally: Tally) -> str:
    if is_contradicted(recipe.conforming, recipe.exceptions):
        places = ", ".join(f"{file}:{line or 1}" for file, line in tally.exceptions[:COUNTER_EXAMPLES])
        total = recipe.conforming + recipe.exceptions
        return f"the code contradicts it in {recipe.exceptions:,} of {total:,} places, such as {places}"
    if recipe.check and not recipe.conforming:
        return "its check finds no place that follows it; mend the check or its scope"
    return ""


def _unsupported(recipe: Recipe, tally: Tally, citations: Citations) -> str:
    """A citation shows the claim if the check passes there, or if it holds some code that the recipe names."""
    names = names_in(f"{recipe.title}\n{recipe.when}\n{recipe.do}")
    if not names:
        return (
            "it would be as true of any project; name this project's own function, type, file or library in backticks"
        )
    for cited in recipe.evidence:
        shown, parts = "\n".join(citations.cited(cited)), cited.file.split("/")
        # A file that is named after a type does not show that type on each of its lines.
        if any("/" in name or "*" in name or name in parts for name in names):
            shown += f"\n{cited.file}"
        if _any_within(tally.exceptions, cited) and not _any_within(tally.conforming, cited):
            return f"{_place(cited)} breaks the recipe's own check; cite places that follow it"
        if not _any_within(tally.conforming, cited) and not any(_mentions(shown, name) for name in names):
            return f"{_place(cited)} does not show it: there is no {' or '.join(f'`{n}`' for n in names[:3])} there"
    return ""


def _any_within(places: list[tuple[str, int]], cited: Evidence) -> bool:
    return any(file == cited.file and cited.line <= line <= (cited.end_line or cited.line) for file, line in places)


def _mentions(code: str, name: str) -> bool:
    """`db.transaction(…)` may be called on any receiver, or imported bare."""
    last_word = re.findall(r"\w+", name.partition("(")[0])[-1:] if "/" not in name else []
    return any(re.search(rf"(?<!\w){re.escape(text)}(?!\w)", code) for text in (name.rstrip("/"), *last_word))


def _finished(recipe: Recipe, citations: Citations, counted: bool) -> Recipe:
    first = recipe.evidence[0]
    return replace(
        recipe,
        **{name: mask(getattr(recipe, name)) for name in _PROSE},
        state="staging" if counted and recipe.author == MINER else "pending",
        rank=min(max(recipe.rank, 0.0), 1.0) or UNRANKED,
        evidence=tuple(map(citations.sealed, recipe.evidence)),
        example=citations.example(first.file, first.line, first.end_line),
        allowed={},
    )


def _place(cited: Evidence) -> str:
    return f"{cited.file}:{cited.line}" + (f"-{cited.end_line}" if cited.end_line else "")
