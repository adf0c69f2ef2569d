"""Design patterns: the types that are got from a factory, a builder or a shared instance, and never made directly."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from stillroom.analysts.miner.claims import Claim, breadth, languages_of, recipe_for, settle
from stillroom.analysts.miner.codebase import Corpus
from stillroom.analysts.miner.support import KNOWN
from stillroom.analysts.miner.wording import code, home_of, listed, shown
from stillroom.guard.facts import FactCheck
from stillroom.guard.facts.check import Condition
from stillroom.guard.facts.naming import OWN, last_name
from stillroom.guard.scope import Scope
from stillroom.knowledge.recipe import Recipe

_MAKES = re.compile(r"(?i)(create|make|new|build|get_?instance|instance|shared|default|of|from|for|get)(?-i:$|[A-Z_])")
_BAR = KNOWN._replace(files=4, bound=0.6, narrow=False)


class _Shape(NamedTuple):
    name: str
    order: str
    sites: Condition
    files: int


_SHAPES = (
    _Shape(
        "builder",
        "give a type with many options a builder that ends in `build`, like {}",
        {"kind": "type", "suffix": "Builder", "defines": ["build", "Build"]},
        5,
    ),
    _Shape(
        "options",
        "make a constructor configurable with functional options, like {}",
        {"kind": "function", "level": "top", "prefix": "With", "returns": ["*::*Option", "*::*Opt"]},
        3,
    ),
    _Shape(
        "singleton",
        "expose a singleton through a static {}",
        {"kind": "function", "modifier": "static", "declares": ["getInstance", "get_instance", "sharedInstance"]},
        5,
    ),
    _Shape(
        "delegate",
        "report back to an owner through a protocol of its own, like {}",
        {"kind": "type", "form": "protocol", "suffix": ["Delegate", "Listener", "Observer"]},
        5,
    ),
)


def patterns(corpus: Corpus) -> Iterator[Recipe]:
    for made, factories in _factories(corpus).items():
        names = corpus.commonest("name", {"name": factories}, set(range(len(corpus.paths))))
        product = shown(last_name(made), corpus.family)
        claim = Claim(
            family="pattern",
            subject=f"factory {made.rpartition('/')[2]}",
            dimension="design-patterns",
            do=f"get each {product} from {listed([shown(name, corpus.family) for name in names[:2]], 'or')}",
            instead_of="from its constructor",
            dont=f"construct {product} directly",
            weight=0.6,
            check=FactCheck({"kind": "call"}, {"name": sorted(names)}, {"name": made}),
            roles=("source",),
            bar=_BAR,
            home=tuple(sorted({home_of(name) for name in (made, *names)})),
        )
        # A base class is made through its subclasses, whatever factory it also has.
        if f"extends={made}" not in corpus.table.index:
            yield from settle(corpus, claim)
    for shape in _SHAPES:
        yield from _recurring(corpus, shape)


def _recurring(corpus: Corpus, shape: _Shape) -> Iterator[Recipe]:
    source = corpus.by_role["source"]
    users = corpus.meeting(shape.sites) & source
    if len(users) >= shape.files:
        names = listed([code(name) for name in _examples(corpus, shape, users)])
        do = shape.order.format(names)
        claim = Claim(family="pattern", subject=shape.name, dimension="design-patterns", do=do, weight=0.45)
        scope, why = Scope(languages_of(corpus), ("source",)), f"{len(users)} files follow this pattern."
        evidence = corpus.cite(shape.sites, users)
        yield recipe_for(corpus, claim, scope, evidence, len(users), 0, breadth(corpus, len(users)), why)


def _examples(corpus: Corpus, shape: _Shape, users: set[int]) -> list[str]:
    names = corpus.commonest("declares", shape.sites, users)
    return sorted(names, key=lambda name: (name == shape.sites.get("suffix"), len(name)))[:2]


def _factories(corpus: Corpus) -> dict[str, list[str]]:
    """For each constructor that anyone could call, the much-used functions that call it to hand out the result."""
    table = corpus.table
    factories = defaultdict(list)
    for name in table.values("name", f"*{OWN}*"):
        if _MAKES.match(last_name(name)) and len(corpus.having("name", name)) >= _BAR.files:
            for row in table.select({"kind": "function", "declares": last_name(name)}):
                if any(corpus.paths[part] == home_of(name) for part, _ in table.places[row]):
                    for made in corpus.values_at(row, "calls"):
                        is_product = last_name(made).lower() in name.rpartition(OWN)[2].replace("_", "").lower()
                        returns = [last_name(returned) for returned in corpus.values_at(row, "returns")]
                        if OWN in made and (is_product or last_name(made) in returns) and _is_open(corpus, made):
                            factories[made].append(name)
    return factories


def _is_open(corpus: Corpus, made: str) -> bool:
    """A public type whose constructor the compiler does not already keep to itself."""

    def is_public(kind: str) -> list[bool]:
        rows = corpus.table.select({"kind": kind, "declares": last_name(made)})
        at_home = [
            row for row in rows if any(corpus.paths[part] == home_of(made) for part, _ in corpus.table.places[row])
        ]
        return ["visibility=public" in corpus.table.rows[row] for row in at_home]

    return corpus.family not in ("go", "rust") and any(is_public("type")) and all(is_public("function"))
