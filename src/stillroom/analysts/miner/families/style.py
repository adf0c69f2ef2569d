"""Style that no table could list: the case of a tag, and the kind of text or number that a call is always given."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from stillroom.analysts.miner.claims import Claim, settle
from stillroom.analysts.miner.codebase import Corpus, ranked
from stillroom.analysts.miner.support import FOUND, STRICT
from stillroom.analysts.miner.wording import code, listed, shown
from stillroom.guard.facts import FactCheck
from stillroom.guard.facts.naming import OWN, UNKNOWN, last_name
from stillroom.knowledge.recipe import Recipe

_LIMIT = re.compile(r"(?i)timeout|deadline|_after|wait|atmost|eventually|retr(y|ies)|tolerance")
_TEXT_BAR = STRICT._replace(share=0.97)
_SHAPES = {
    ("starts", "upper"): "start the text given to {} with a capital letter",
    ("starts", "lower"): "start the text given to {} with a lower-case letter",
    ("ends", "period"): "end the text given to {} with a period",
    ("case", "snake_case"): "write the names given to {} in snake_case",
    ("case", "kebab-case"): "write the names given to {} in kebab-case",
    ("case", "camelCase"): "write the names given to {} in camelCase",
}
_NAMES_THINGS = re.compile(r"(?i)counter|gauge|histogram|span|event|emit|track|option|command|gettext")
_LOOKS_UP = re.compile(r"(?i)get|has|is|find|contains|lookup|pop|join|starts|ends|equal|read")
"""What these are given was named elsewhere."""
_LITERAL_SHARE = 0.2
_PLAIN_CONSTANTS = ("http.Status", "http.Method", "HTTPStatus.", "status.HTTP", "StatusCodes.")
"""Known to be plain numbers or strings. Of others, only a literal in their place shows that one would compile."""
_ASSERTION = re.compile(r"(?i)assert|expect|require|equal|print|format")


def style(corpus: Corpus) -> Iterator[Recipe]:
    for claim in (*_tags(corpus), *_texts(corpus), *_limits(corpus), *_constants(corpus)):
        yield from settle(corpus, claim)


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
    told: set[str] = set()
    for (family, place), counts in sorted(callees.items(), key=lambda entry: (-entry[1].total(), entry[0])):
        if family not in told:
            weight = 0.35 if any(other.partition(".")[0] == family.partition(".")[0] for other in told) else 0.6
            told.add(family)
            takers = listed(list(dict.fromkeys(shown(name, corpus.family) for name in ranked(counts)[:2])))
            written = code(family.replace(".", "::") if corpus.family == "rust" else family)
            yield Claim(
                family="style",
                subject=f"constants {family}",
                dimension="coding-standards",
                do=f"pass the {written} constants to {takers}",
                instead_of="literals",
                weight=weight,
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


def _texts(corpus: Corpus) -> Iterator[Claim]:
    """Any function whose string arguments keep one shape. The tables have the loggers and the errors."""
    table = corpus.table
    listed_names = [
        name
        for group in corpus.tables.rivals
        if group.trait in ("starts", "case")
        for name in group.when.get("name", ())
    ]
    known = table.select({"name": listed_names})
    for (trait, value), order in _SHAPES.items():
        users: dict[str, set[int]] = defaultdict(set)
        for row in table.select({"kind": ["call", "decorator"], trait: value}) - known:
            users[corpus.values_at(row, "name")[0]] |= table.parts_with([row]) & corpus.by_role["source"]
        for name in sorted(name for name in users if len(users[name]) >= _TEXT_BAR.files):
            is_naming = OWN in name or (_NAMES_THINGS.search(last_name(name)) and not name.startswith(UNKNOWN))
            if is_naming and not (_ASSERTION.search(name) or _LOOKS_UP.match(last_name(name))):
                yield Claim(
                    family="style",
                    subject=f"text {last_name(name)} {trait}",
                    variant=name,
                    dimension="coding-standards",
                    do=order.format(shown(name, corpus.family)),
                    weight=0.3,
                    check=FactCheck({"name": name, trait: "*"}, {trait: value}),
                    roles=("source",),
                    bar=_TEXT_BAR,
                )
