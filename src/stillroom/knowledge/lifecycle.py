"""People's decisions on recipes. Each is a file in `.stillroom/recipes/`, and review is the commit of it."""

import re
from collections import Counter
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import groupby
from operator import itemgetter

from msgspec.structs import replace

from stillroom.errors import UsageError
from stillroom.graph.sources import Sources
from stillroom.guard.documents import Tree
from stillroom.guard.hits import on_record
from stillroom.knowledge.agreed import FOLDER, write_agreed
from stillroom.knowledge.counting import Tally, tallies
from stillroom.knowledge.evidence import Citations
from stillroom.knowledge.guarding import present_sources
from stillroom.knowledge.recipe import Evidence, Recipe, State
from stillroom.knowledge.stored import list_recipes
from stillroom.source.workspace import Workspace

TRANSITIONS: dict[State, tuple[State, ...]] = {
    "pending": ("staging", "active", "deprecated", "rejected"),
    "staging": ("active", "pending", "deprecated", "rejected"),
    "active": ("evolving", "decaying", "deprecated", "rejected"),
    "evolving": ("staging", "active", "decaying", "deprecated", "rejected"),
    "decaying": ("active", "deprecated", "rejected"),
    "deprecated": ("pending", "rejected"),
    "rejected": (),
}
FRESH_CITATIONS = 3
_DIGEST = re.compile(r"-([0-9a-f]{6})$")


def find_recipe(recipes: list[Recipe], name: str) -> Recipe:
    """By its id, or by a start or end that only one id has."""
    ids = {recipe.id: recipe for recipe in recipes}
    fitting = [name] if name in ids else [key for key in ids if name and (key.startswith(name) or key.endswith(name))]
    if len(fitting) == 1:
        return ids[fitting[0]]
    if fitting:
        raise UsageError(f"{name!r} fits {len(fitting)} recipes, such as {', '.join(fitting[:3])}; give more of the id")
    nearest = get_close_matches(name, ids, n=1)
    mend = f"did you mean {nearest[0]}?" if nearest else "`stillroom recipes list` shows the ids"
    raise UsageError(f"no recipe is called {name!r}; {mend if ids else 'run `stillroom bootstrap` to learn some'}")


def short_ids(recipes: list[Recipe]) -> dict[str, str]:
    """For each id, its closing digest where that is enough to find it."""
    ends = {recipe.id: found[1] for recipe in recipes if (found := _DIGEST.search(recipe.id))}
    sharers = Counter(part for recipe in recipes for part in {recipe.id[:6], recipe.id[-6:]})
    return {recipe.id: recipe.id for recipe in recipes} | {key: end for key, end in ends.items() if sharers[end] == 1}


def change_state(workspace: Workspace, names: Iterable[str], state: State, reason: str = "") -> list[Recipe]:
    """Move recipes to a state. If any of them cannot go there, none does."""
    known = list_recipes(workspace)
    recipes = list({recipe.id: recipe for recipe in (find_recipe(known, name) for name in names)}.values())
    for recipe in recipes:
        if state != recipe.state and state not in TRANSITIONS[recipe.state]:
            mend = f'to reconsider it, set state = "pending" in {FOLDER}/{recipe.id}.toml'
            raise UsageError(f"{recipe.id} is {recipe.state} and cannot become {state}; {mend}")
    if state == "active":
        sources = present_sources(workspace)
        recipes = [_as_it_stands(sources, *pair) for pair in zip(recipes, tallies(sources, recipes), strict=True)]
    changed = [
        replace(recipe, state=state, reason=reason or (recipe.reason if recipe.state == state else ""), from_file=False)
        for recipe in recipes
    ]
    write_agreed(workspace, *changed)
    return changed


def _as_it_stands(sources: Sources, recipe: Recipe, tally: Tally) -> Recipe:
    """With today's counts and exceptions recorded, and fresh citations if the old ones have gone."""
    citations, tree = Citations(sources.workspace), Tree(sources)
    passing = {file: line for file, line in reversed(tally.conforming) if line}
    fresh = [citations.sealed(Evidence(file, line)) for file, line in sorted(passing.items())[:FRESH_CITATIONS]]
    evidence = tuple(filter(citations.is_in_place, recipe.evidence)) or tuple(fresh)
    if evidence != recipe.evidence:
        example = citations.example(evidence[0].file, evidence[0].line, evidence[0].end_line) if evidence else None
        recipe = replace(recipe, evidence=evidence, example=example)
    if not recipe.check:
        return recipe
    allowed = {}
    for file, places in groupby(sorted(tally.exceptions), itemgetter(0)):
        document = tree.open(file)
        allowed[file] = [on_record(document.line(line)) for _, line in places]
    return replace(recipe, conforming=len(tally.conforming), exceptions=len(tally.exceptions), allowed=allowed)
