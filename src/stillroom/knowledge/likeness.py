"""Whether two recipes say the same thing."""

import re
from collections.abc import Iterable
from functools import lru_cache

from stillroom.knowledge.recipe import MINER, Recipe

LEAST_SHARED_WORDS = 0.7
_FILLER_WORDS = "a an and always are be by for from in instead is it of on or the to use using with"
_FILLER = frozenset(_FILLER_WORDS.split())


def twin_of(recipe: Recipe, others: Iterable[Recipe]) -> Recipe | None:
    return next((other for other in others if _are_alike(recipe, other)), None)


def names_in(text: str) -> list[str]:
    """The code that a sentence names: what stands in backticks, and words that only code would spell so."""
    quoted = re.findall(r"`([^`\n]+)`", text)
    return list(dict.fromkeys(quoted or re.findall(r"[\w.:/]*(?:\w\w[._/]\w|[a-z][A-Z]|\w\(\))[\w.:/]*\w?", text)))


def _are_alike(one: Recipe, other: Recipe) -> bool:
    if one.id == other.id or (one.check and (one.check, one.scope) == (other.check, other.scope)):
        return True
    # The miner words its recipes from templates, and its ids tell its subjects apart.
    if one.author == other.author == MINER or not _may_overlap(one, other):
        return False
    words, other_words = _words(one.title), _words(other.title)
    names, other_names = (_words(" ".join(names_in(recipe.title))) for recipe in (one, other))
    return names == other_names and len(words & other_words) >= LEAST_SHARED_WORDS * len(words | other_words)


def _may_overlap(one: Recipe, other: Recipe) -> bool:
    pairs = ((getattr(one.scope, name), getattr(other.scope, name)) for name in ("languages", "roles", "paths"))
    return all(not mine or not theirs or set(mine) & set(theirs) for mine, theirs in pairs)


@lru_cache(4096)
def _words(text: str) -> frozenset[str]:
    return frozenset(word.removesuffix("s") for word in re.findall(r"\w+", text.lower()) if word not in _FILLER)
