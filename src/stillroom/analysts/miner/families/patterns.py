"""Design patterns: the types that are got from a factory, a builder or a shared instance, and never made directly."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from stillroom.analysts.miner.claims import Claim, breadth, languages_of, recipe_for, settle
from stillroom.analysts.miner.codebase import Corpus
from stillroom.analysts.miner.names import declarations, shared_names
from stillroom.analysts.miner.support import KNOWN
from stillroom.analysts.miner.wording import code, home_of, listed, located, shown
from stillroom.guard.facts import FactCheck
from stillroom.guard.facts.check import Condition
from stillroom.guard.facts.naming import OWN, last_name
from stillroom.guard.scope import Scope
from stillroom.knowledge.recipe import Recipe

_MAKES = re.compile(r"(?i)(create|make|new|build|get_?instance|instance|shared|default|of|from|for|get)(?-i:$|[A-Z_])")
_FREE = frozenset({"level=top", "modifier=static", "holder=Factory"})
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
        {"kind": "type", "visibility": "public", "suffix": "Builder", "defines": ["build", "Build"]},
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
    # Elsewhere a base from outside is often an interface, which nobody could construct or mind holding.
    for claim in _stand_ins(corpus) if corpus.family in ("go", "python", "javascript", "ruby") else ():
        yield from settle(corpus, claim)
    for shape in _SHAPES:
        yield from _recurring(corpus, shape)


def _stand_ins(corpus: Corpus) -> Iterator[Claim]:
    """The only subtype of a library's type, named after it, that the code holds or makes in its stead."""
    table, source = corpus.table, corpus.by_role["source"]
    for base in (base for base in table.values("extends") if OWN not in base and "." in base):
        rows = [row for row in table.index[f"extends={base}"] if table.places[row][0][0] in source]
        if len(rows) != 1 or last_name(base) not in (name := corpus.values_at(rows[0], "declares")[0]):
            continue
        home = corpus.paths[table.places[rows[0]][0][0]]
        own = f"{home}{OWN}{name}"
        for verb, kind, trait in (("give fields the type", "field", "returns"), ("construct", "call", "name")):
            yield Claim(
                family="pattern",
                subject=f"{kind} {name}",
                dimension="design-patterns",
                do=f"{verb} {located([own], corpus.family)}",
                instead_of=shown(base, corpus.family, name == last_name(base)),
                why="It is the project's own version of that type.",
                weight=0.75,
                check=FactCheck({"kind": kind}, {trait: own}, {trait: base}),
                roles=("source",),
                bar=_BAR._replace(share=0.9),
                home=(home,),
            )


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
    for name in shared_names(corpus, _BAR.files):
        if _MAKES.match(last_name(name)) and len(corpus.having("name", name)) >= _BAR.files:
            rows = [row for row in declarations(corpus, name) if _FREE.intersection(table.rows[row])]
            returned = {last_name(one) for row in rows for one in corpus.values_at(row, "returns")}
            for made in (made for row in rows for made in corpus.values_at(row, "calls") if OWN in made):
                is_product = last_name(made).lower() in name.rpartition(OWN)[2].replace("_", "").lower()
                if (is_product or {last_name(made)} == returned) and _is_open(corpus, made):
                    factories[made].append(name)
    return factories


def _is_open(corpus: Corpus, made: str) -> bool:
    """A public type whose constructor the compiler does not already keep to itself."""
    constructor = f"{made}.{last_name(made)}"
    rows = [corpus.table.rows[row] for name in (made, constructor) for row in declarations(corpus, name)]
    is_type = any("kind=type" in row for row in rows)
    return corpus.family not in ("go", "rust") and is_type and all("visibility=public" in row for row in rows)
