"""Calls that go together: what is opened is closed, and some keyword is never left out."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from stillroom.analysts.miner.claims import Claim, settle
from stillroom.analysts.miner.codebase import Corpus
from stillroom.analysts.miner.support import FOUND
from stillroom.analysts.miner.wording import code, home_of, shown
from stillroom.guard.facts import FactCheck
from stillroom.guard.facts.naming import OWN, UNKNOWN, last_name
from stillroom.knowledge.recipe import Recipe

_BAR = FOUND._replace(narrow=False)
_OPENS = re.compile(
    r"(?i)(r?lock|acquire|open|begin|start|push|enter|connect|register|subscribe|attach|enable|activate|retain|alloc|init|new)"
)
_CLOSES = re.compile(
    r"(?i)(r?unlock|release|close|end|commit|stop|pop|leave|exit|disconnect|unregister|unsubscribe|detach|disable"
    r"|deactivate|free|destroy|dispose|shutdown|finish|cleanup|addcleanup|verify|wait|rollback|done)(?-i:$|[A-Z_])"
)
_COMMON_KNOWLEDGE = re.compile(r".*\.R?Lock$|sync\.|os\.|net/http\.|java\.|std\.|threading\.")
_KNOWN_KEYWORDS = ("encoding", "mode", "stacklevel", "check", "strict")
"""The tables have these as habits."""
_CHECKS = re.compile(r"(?i)require|check|ensure|verify|valid|auth|assert|guard|permi")


def together(corpus: Corpus) -> Iterator[Recipe]:
    for claim in (*_pairs(corpus), *_first_steps(corpus), *_keywords(corpus)):
        yield from settle(corpus, claim)


def _pairs(corpus: Corpus) -> Iterator[Claim]:
    table = corpus.table
    for opener in table.values("calls"):
        rows = table.index[f"calls={opener}"]
        if not _OPENS.match(last_name(opener)) or table.size(rows) < _BAR.files:
            continue
        for closer in _companions(corpus, rows, _CLOSES):
            is_related = home_of(opener) == home_of(closer) and (OWN in opener or opener[:6] == closer[:6])
            if closer != opener and is_related:
                first, second = shown(opener, corpus.family), shown(closer, corpus.family)
                yield Claim(
                    family="together",
                    subject=f"{opener.rpartition('/')[2]} {last_name(closer)}",
                    dimension="error-resilience",
                    do=f"pair {first} with {second} in the same function",
                    weight=0.12 if _COMMON_KNOWLEDGE.match(opener) else 0.5,
                    check=FactCheck({"calls": opener}, {"calls": closer}),
                    bar=_BAR,
                )
                break


def _first_steps(corpus: Corpus) -> Iterator[Claim]:
    """Functions that take one kind of thing, such as a request, all run the same check."""
    table = corpus.table
    for taken in table.values("first"):
        rows = table.index[f"first={taken}"]
        if table.size(rows) >= 2 * _BAR.files:
            for step in _companions(corpus, rows, _CHECKS)[:1]:
                yield Claim(
                    family="together",
                    subject=f"{last_name(taken)} {last_name(step)}",
                    dimension="security-auth",
                    do=f"call {shown(step, corpus.family)} in every function on a {shown(taken, corpus.family)}",
                    weight=0.85,
                    check=FactCheck({"first": taken}, {"calls": step}),
                    roles=("source",),
                    bar=FOUND,
                )


def _companions(corpus: Corpus, rows: list[int], shape: re.Pattern[str]) -> list[str]:
    counts = Counter(name for row in rows for name in corpus.values_at(row, "calls"))
    return sorted(name for name, count in counts.items() if count >= 0.8 * len(rows) and shape.match(last_name(name)))


def _keywords(corpus: Corpus) -> Iterator[Claim]:
    if corpus.family not in ("python", "ruby", "dart"):
        return
    table = corpus.table
    rows = table.select({"kind": "call", "keyword": "*", "argument": "*"})
    flags: dict[tuple[str, str], set[int]] = defaultdict(set)
    for row in (row for row in rows if any(part in corpus.by_role["source"] for part, _ in table.places[row])):
        for place in {argument.partition(":")[0] for argument in corpus.values_at(row, "argument")}:
            if not place.isdigit() and place not in _KNOWN_KEYWORDS:
                flags[corpus.values_at(row, "name")[0], place] |= table.parts_with([row]) & corpus.by_role["source"]
    for (name, keyword), users in sorted(flags.items()):
        if len(users) < _BAR.files or name.startswith(UNKNOWN):
            continue
        # What an outside function requires is unknown, but a call that leaves the keyword out shows that it may be.
        calls = table.select({"kind": "call", "name": name})
        is_optional = _is_optional(corpus, name, keyword) if OWN in name else calls - table.select({"keyword": keyword})
        if is_optional:
            yield Claim(
                family="together",
                subject=f"{name.rpartition('/')[2]} {keyword}",
                dimension="coding-standards",
                do=f"always pass {code(keyword + '=')} to {shown(name, corpus.family)}",
                weight=0.55,
                check=FactCheck({"kind": "call", "name": name}, {"keyword": keyword}),
                roles=("source",),
                bar=_BAR,
            )


def _is_optional(corpus: Corpus, function: str, keyword: str) -> bool:
    facts = corpus.codebase.sources.facts(home_of(function))
    bodies = {one.body for one in facts.symbols if one.name == last_name(function)}
    bodies |= {one.body for one in facts.symbols if one.scope in bodies and one.name == "__init__"}
    return any(one.name == keyword and one.scope in bodies and "optional" in one.modifiers for one in facts.symbols)
