"""Java's static methods that are always imported and called by their bare names."""

from collections import Counter
from collections.abc import Iterator

from stillroom.analysts.miner.claims import Claim, settle
from stillroom.analysts.miner.codebase import Corpus, ranked
from stillroom.analysts.miner.families.rivals import dimension_of
from stillroom.analysts.miner.support import STRICT
from stillroom.analysts.miner.wording import home_of, listed, shown
from stillroom.guard.facts import FactCheck
from stillroom.guard.facts.naming import OWN, last_name
from stillroom.guard.scope import Role
from stillroom.knowledge.recipe import Recipe

_FROM_FILES = 5
_MAX_NAMES = 40
_WEIGHTS: dict[Role, float] = {"source": 0.55, "test": 0.3}


def statics(corpus: Corpus) -> Iterator[Recipe]:
    table = corpus.table
    imported = {corpus.values_at(row, "name")[0] for row in table.select({"kind": "import", "form": "static"})}
    for role, weight in _WEIGHTS.items():
        users: Counter[str] = Counter()
        for name in (name for name in imported if last_name(name)[:1].islower()):
            calls = table.select({"kind": "call", "name": _names(name)})
            everyone = table.parts_with(calls) & corpus.by_role[role]
            keepers = everyone - table.parts_with(calls - table.select({"path": "bare"}))
            if len(keepers) >= max(_FROM_FILES, STRICT.share * len(everyone)):
                users[name] = len(keepers)
        if names := ranked(users)[:_MAX_NAMES]:
            called = sorted(one for name in names for one in _names(name))
            claim = Claim(
                family="style",
                subject=f"static imports {role}",
                dimension=dimension_of(corpus, "idiom"),
                do=f"import {listed([shown(name, corpus.family) for name in names])} statically",
                dont="call them through their classes",
                weight=weight,
                check=FactCheck({"kind": "call", "name": called}, {"path": "bare"}),
                roles=(role,),
            )
            yield from settle(corpus, claim)


def _names(name: str) -> list[str]:
    """An import names `java.lang`, which a call does not, and leaves out the class of the repository's own method."""
    if OWN in name:
        return [f"{home_of(name)}{OWN}*.{last_name(name)}"]
    return list(dict.fromkeys((name, name.removeprefix("java.lang."))))
