"""A core that does without a framework, or a capability such as printing, that the code on top of it uses."""

from collections import Counter
from collections.abc import Iterator

from stillroom.analysts.miner.claims import Claim, breadth, languages_of, recipe_for, tool_at
from stillroom.analysts.miner.codebase import Corpus, ranked
from stillroom.analysts.miner.names import with_submodules
from stillroom.analysts.miner.wording import code, listed, places
from stillroom.guard.facts import FactCheck
from stillroom.guard.facts.check import Condition
from stillroom.guard.scope import Scope
from stillroom.knowledge.recipe import Recipe
from stillroom.source.paths import folders_above

_FROM_FILES = 8
_CORE_SHARE = 0.1
_EXPECTED = 5
"""How many users chance would have put in a folder, before their absence means anything."""
_MAX_CORES = 3
_MAIN_EDGES = ("interface", "web", "storage", "protocol", "errors")


def frameworks(corpus: Corpus) -> Iterator[Recipe]:
    source = corpus.by_role["source"]
    for edge, words in corpus.tables.frameworks.items():
        used = [code(library) for library in words.split() if corpus.meeting(_imports([library])) & source]
        yield from _without(corpus, edge, _imports(words.split()), listed(used), 0.7 if edge in _MAIN_EDGES else 0.3)
    for capability in corpus.tables.capabilities:
        if capability.does and not capability.platform:
            yield from _without(corpus, capability.id, {"name": capability.patterns}, "", 0.35, capability.does)


def _without(
    corpus: Corpus, subject: str, sites: Condition, libraries: str, weight: float, does: str = ""
) -> Iterator[Recipe]:
    source = corpus.by_role["source"]
    users = corpus.meeting(sites) & source
    if len(users) >= _FROM_FILES and (cores := _cores(corpus, users)):
        claim = Claim(
            family="confinement",
            subject=f"without {subject}",
            dimension="architecture",
            do=f"never {does} in {places(cores, 'or')}" if does else f"keep {places(cores)} free of {libraries}",
            why=f"That is left to {len(users)} files elsewhere, which build on this code.",
            weight=weight,
            check=FactCheck(forbid=sites),
        )
        scope = Scope(languages_of(corpus), ("source",), tuple(cores))
        keepers = {part for part in source if scope.covers(*corpus.table.parts[part])}
        evidence = corpus.cite({"kind": ["import", "type", "function"]}, keepers)
        yield recipe_for(corpus, claim, scope, evidence, len(keepers), strength=breadth(corpus, len(keepers)))


def _imports(libraries: list[str]) -> Condition:
    return {"kind": "import", "name": with_submodules(libraries)}


def _cores(corpus: Corpus, users: set[int]) -> list[str]:
    """The widest folders that hold none of a framework's users, of those that they import."""
    source = corpus.by_role["source"]
    taken = {folder for part in users for folder in folders_above(corpus.paths[part])}
    targets = (target for target in corpus.table.values("from") if corpus.having("from", target) & users)
    below = {min(set(folders_above(target)) - taken, key=len, default="") for target in targets} - {""}
    sizes = Counter(folder for part in source for folder in below.intersection(folders_above(corpus.paths[part])))
    least = len(source) * max(_CORE_SHARE, _EXPECTED / len(users))
    return [folder for folder in ranked(sizes) if sizes[folder] >= least and not tool_at(folder)][:_MAX_CORES]
