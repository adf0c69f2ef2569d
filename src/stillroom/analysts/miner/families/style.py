"""Style that no table could list: the alias of a module, the case of a tag, the number that a call is always given."""

import re
from collections import Counter
from collections.abc import Iterator

from stillroom.analysts.miner.claims import Claim, settle
from stillroom.analysts.miner.codebase import Corpus, ranked
from stillroom.analysts.miner.families.rivals import dimension_of
from stillroom.analysts.miner.support import FOUND, KNOWN
from stillroom.analysts.miner.wording import code, shown
from stillroom.guard.facts import FactCheck
from stillroom.guard.facts.check import Condition
from stillroom.knowledge.recipe import Recipe

_LIMIT = re.compile(r"(?i)timeout|deadline|_after|wait|atmost|eventually|retr(y|ies)|tolerance")
_WELL_KNOWN_ALIASES = frozenset({"np", "pd", "plt", "tf", "pl", "sns", "React", "z", "_"})


def style(corpus: Corpus) -> Iterator[Recipe]:
    for claim in (*_aliases(corpus), *_tags(corpus), *_limits(corpus)):
        yield from settle(corpus, claim)


def _aliases(corpus: Corpus) -> Iterator[Claim]:
    everyone = set(range(len(corpus.paths)))
    for module in corpus.table.values("module"):
        if len(corpus.having("module", module)) < KNOWN.files + 1 or module.startswith("."):
            continue
        for alias in corpus.commonest("alias", {"module": module, "form": "module"}, everyone)[:1]:
            is_its_name = re.sub(r"\W|_", "", alias.lower()) in re.split(
                r"[/.:]", re.sub(r"go-|-go|[-_]", "", module.lower())
            )
            if not is_its_name and alias not in _WELL_KNOWN_ALIASES:
                is_python = corpus.family == "python"
                when: Condition = {"module": module} if is_python else {"module": module, "form": "module"}
                yield Claim(
                    family="style",
                    subject=f"alias {module}",
                    dimension=dimension_of(corpus, "idiom"),
                    do=f"import {code(module)} as {code(alias)}" + ", and not its names one by one" * is_python,
                    weight=0.7 if is_python else 0.5,
                    check=FactCheck(when, {"alias": alias}),
                    bar=KNOWN._replace(files=4, narrow=False),
                )


def _tags(corpus: Corpus) -> Iterator[Claim]:
    for tag in corpus.table.values("tag"):
        key, _, case = tag.partition(":")
        yield Claim(
            family="style",
            subject=f"tag {tag}",
            dimension="data-event-flow",
            do=f"write the names in {code(key)} struct tags in {case}",
            weight=0.7 if key in ("json", "yaml", "toml", "db", "bson") else 0.3,
            check=FactCheck({"tag": f"{key}:*"}, {"tag": tag}),
            roles=("source",),
        )


def _limits(corpus: Corpus) -> Iterator[Claim]:
    """A time limit that is the same wherever it is set."""
    table = corpus.table
    slots: dict[tuple[str, str], Counter[str]] = {}
    for row in table.select({"kind": "call", "argument": "*"}):
        name = corpus.values_at(row, "name")[0]
        for argument in corpus.values_at(row, "argument"):
            place, _, value = argument.partition(":")
            if value[:1].isdigit() and value != "0" and _LIMIT.search(f"{name.rpartition('.')[2]} {place}"):
                slots.setdefault((name, place), Counter())[value] += len(table.places[row])
    for (name, place), values in sorted(slots.items()):
        value = ranked(values)[0]
        spellings = [f"{place}:{number}" for number in dict.fromkeys((value, value.removesuffix(".0"), f"{value}.0"))]
        given = value if place.isdigit() else f"{place}={value}"
        yield Claim(
            family="style",
            subject=f"limit {name.rpartition('/')[2]} {place}",
            dimension="concurrency-async",
            do=f"give {shown(name, corpus.family)} the usual limit, {code(given)}",
            dont="pick another number without a reason",
            weight=0.6,
            check=FactCheck({"name": name, "argument": f"{place}:*"}, {"argument": spellings}),
            bar=FOUND._replace(share=0.86, files=6),
        )
