"""Style that no table could list: the alias of a module, the case of a tag, the number that a call is always given."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from stillroom.analysts.miner.claims import Claim, settle
from stillroom.analysts.miner.codebase import Corpus, ranked
from stillroom.analysts.miner.families.rivals import dimension_of
from stillroom.analysts.miner.support import FOUND, KNOWN
from stillroom.analysts.miner.wording import code, listed, shown
from stillroom.guard.facts import FactCheck
from stillroom.guard.facts.check import Condition
from stillroom.knowledge.recipe import Recipe

_LIMIT = re.compile(r"(?i)timeout|deadline|_after|wait|atmost|eventually|retr(y|ies)|tolerance")
_FORM_FROM_FILES = 8
_EITHER_WAY = re.compile(r"datetime|dataclasses|pathlib|collections|enum|abc|decimal|react|zod.*|(node:)?(fs|path)")
_LITERAL_SHARE = 0.2
_PLAIN_CONSTANTS = ("http.Status", "http.Method", "HTTPStatus.", "status.HTTP", "StatusCodes.")
"""Known to be plain numbers or strings. Of others, only a literal in their place shows that one would compile."""
_ASSERTION = re.compile(r"(?i)assert|expect|require|equal|print|format")
_WELL_KNOWN_ALIASES = frozenset({"np", "pd", "plt", "tf", "pl", "sns", "React", "z", "_"})


def style(corpus: Corpus) -> Iterator[Recipe]:
    for claim in (*_aliases(corpus), *_import_forms(corpus), *_tags(corpus), *_limits(corpus), *_constants(corpus)):
        yield from settle(corpus, claim)


def _aliases(corpus: Corpus) -> Iterator[Claim]:
    everyone = set(range(len(corpus.paths)))
    for module in corpus.table.values("module") if corpus.family != "rust" else ():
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


def _import_forms(corpus: Corpus) -> Iterator[Claim]:
    """Modules that are imported whole, though their names are commonly imported one by one."""
    if corpus.family not in ("python", "javascript"):
        return
    for module in corpus.table.values("module"):
        if _EITHER_WAY.fullmatch(module):
            yield Claim(
                family="style",
                subject=f"whole {module}",
                dimension=dimension_of(corpus, "idiom"),
                do=f"import {code(module)} as a whole",
                instead_of="its names one by one",
                weight=0.5,
                check=FactCheck({"module": module}, {"form": ["module", "default"]}, {"form": "name"}),
                bar=FOUND._replace(files=_FORM_FROM_FILES, narrow=False),
                pooled=True,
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


def _slots(corpus: Corpus, rows: Iterable[int]) -> dict[tuple[str, str], Counter[str]]:
    """For each callee and argument, in how many files it is given each value."""
    slots: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for row in rows:
        name = corpus.values_at(row, "name")[0]
        for argument in corpus.values_at(row, "argument"):
            place, _, value = argument.partition(":")
            slots[name, place][value] += len(corpus.table.places[row])
    return slots


def _constants(corpus: Corpus) -> Iterator[Claim]:
    """Arguments that could be literals, and are always named constants of one family."""
    table = corpus.table
    named = table.select({"kind": "call", "argument": "*…"})
    names = sorted({corpus.values_at(row, "name")[0] for row in named})
    callees: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for (name, place), values in _slots(corpus, table.select({"kind": "call", "name": names})).items():
        family = ranked(values)[0]
        literals = sum(count for value, count in values.items() if not value.endswith("…"))
        if family.endswith("…") and literals <= _LITERAL_SHARE * values.total() and re.match(r"[^?]+(\.|::)", name):
            could_be_literal = literals or family.startswith(_PLAIN_CONSTANTS)
            if could_be_literal and values[family] > values.total() / 2 and not _ASSERTION.search(name):
                callees[family, place][name] = values[family]
    told = set()
    for (family, place), counts in sorted(callees.items(), key=lambda entry: (-entry[1].total(), entry[0])):
        if family not in told:
            told.add(family)
            takers = listed(list(dict.fromkeys(shown(name, corpus.family) for name in ranked(counts)[:2])))
            written = code(family.replace(".", "::") if corpus.family == "rust" else family)
            yield Claim(
                family="style",
                subject=f"constants {family}",
                dimension="coding-standards",
                do=f"pass the {written} constants to {takers}",
                instead_of="literals",
                weight=0.6,
                check=FactCheck({"name": sorted(counts), "argument": f"{place}:*"}, {"argument": f"{place}:*…"}),
                bar=FOUND._replace(narrow=False),
                pooled=True,
            )


def _limits(corpus: Corpus) -> Iterator[Claim]:
    """A time limit that is the same wherever it is set."""
    table = corpus.table
    names = [name for name in table.values("name") if _LIMIT.search(name, name.rfind("."))]
    arguments = [value for value in table.values("argument") if _LIMIT.match(value)]
    rows = table.select({"kind": "call", "name": names}) | table.select({"kind": "call", "argument": arguments})
    slots = _slots(corpus, rows)
    for (name, place), values in sorted(slots.items()):
        value = ranked(values)[0]
        if not value[:1].isdigit() or value == "0" or not _LIMIT.search(f"{name.rpartition('.')[2]} {place}"):
            continue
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
