"""Gathers the dimensions' recipes into one list: each said once, the rejected left out, the decayed marked."""

from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from stillroom.graph.sources import Sources
from stillroom.knowledge.agreed import read_agreed
from stillroom.knowledge.counting import is_contradicted, tallies
from stillroom.knowledge.evidence import Citations
from stillroom.knowledge.likeness import twin_of
from stillroom.knowledge.recipe import MINER, SERVED, Recipe, Rejection
from stillroom.knowledge.stored import ranked


class Consolidated(msgspec.Struct):
    recipes: list[Recipe]
    dropped: list[Rejection]


def consolidate(sources: Sources, recipes: Iterable[Recipe]) -> Consolidated:
    """Verified recipes, with those of `.stillroom/` measured against today's code."""
    agreed = read_agreed(sources.workspace, lambda _: None)  # The audit reports the mistakes.
    decided = [recipe for recipe in agreed.values() if recipe.state not in ("pending", "staging")]
    kept: dict[str, Recipe] = {}
    dropped = []
    # What counting proved outranks what a model said, which would wait for review.
    for recipe in sorted(ranked(recipes), key=lambda recipe: recipe.author != MINER):
        twin = twin_of(recipe, kept.values()) or twin_of(
            recipe, [agreed[recipe.id]] if recipe.id in agreed else decided
        )
        if twin is None or (twin.id == recipe.id and twin.id not in kept and twin.state != "rejected"):
            kept[recipe.id] = recipe
        else:
            dropped.append(Rejection(recipe, f"{'rejected as' if twin.state == 'rejected' else 'repeats'} {twin.id}"))
    mined = {key: recipe for key, recipe in kept.items() if recipe.author == MINER}
    in_files = [
        recipe for recipe in agreed.values() if recipe.state in (*SERVED, "decaying") and not _is_remined(recipe, mined)
    ]
    carried = [recipe for key, recipe in kept.items() if key not in mined and key not in agreed]
    kept |= {
        recipe.id: recipe for recipe in _measured(sources, [*carried, *(replace(r, from_file=True) for r in in_files)])
    }
    return Consolidated(ranked(kept.values()), dropped)


def _is_remined(recipe: Recipe, mined: dict[str, Recipe]) -> bool:
    """The miner has just counted it again."""
    fresh = mined.get(recipe.id)
    return bool(fresh and (recipe.state == "staging" or (recipe.check, recipe.scope) == (fresh.check, fresh.scope)))


def _measured(sources: Sources, recipes: list[Recipe]) -> Iterable[Recipe]:
    citations = Citations(sources.workspace)
    for before, tally in zip(recipes, tallies(sources, recipes), strict=True):
        now = (
            replace(before, conforming=len(tally.conforming), exceptions=len(tally.exceptions))
            if before.check
            else before
        )
        reason = _decay(before, now, citations)
        yield replace(now, state="decaying", reason=reason) if reason and now.state != "pending" else now


def _decay(before: Recipe, now: Recipe, citations: Citations) -> str:
    # Exceptions that were there when people agreed to it are a migration under way, and no decay.
    recorded = max(before.exceptions, sum(map(len, before.allowed.values())))
    if before.conforming and is_contradicted(now.conforming, now.exceptions - recorded):
        return f"{now.exceptions:,} of {now.conforming + now.exceptions:,} places now break it"
    if before.conforming and not now.conforming:
        return "no place follows it any more"
    if before.evidence and not any(map(citations.is_in_place, before.evidence)):
        return "its evidence is gone from " + ", ".join(dict.fromkeys(cited.file for cited in before.evidence))
    if before.state == "staging" and before.author == MINER:
        return "the miner no longer finds it"
    return ""
