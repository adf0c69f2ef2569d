"""Spellings that the facts do not hold, above all in comments: each is a contest between two regular expressions."""

import re
from collections.abc import Iterator

import msgspec

from stillroom.analysts.miner.claims import Claim, checked_recipe
from stillroom.analysts.miner.codebase import Corpus
from stillroom.analysts.miner.families.rivals import weight_of
from stillroom.analysts.miner.support import FOUND, Ballot, widest_reach
from stillroom.analysts.miner.tables import Entry, read_data
from stillroom.guard.checks import RegexCheck
from stillroom.guard.facts.table import Lines
from stillroom.knowledge.recipe import Recipe

_BAR = FOUND._replace(narrow=False)
_SAMPLE = 120
_LEAD = 3


class Spelling(Entry, kw_only=True):
    """Both expressions must mean the same to `re` and to RE2, and are quickest if they begin with plain text."""

    family: str
    prefer: str
    forbid: str
    dimension: str = "coding-standards"


def read_spellings() -> list[Spelling]:
    return msgspec.convert(read_data("spellings")["spellings"], list[Spelling])


def spellings(corpus: Corpus) -> Iterator[Recipe]:
    for spelling in read_spellings():
        bar = spelling.bar if spelling.strict else _BAR
        if spelling.family == corpus.family and (reach := widest_reach(list(_ballots(corpus, spelling)), bar)):
            claim = Claim(
                family="spelling",
                subject=spelling.id,
                dimension=spelling.dimension,
                do=spelling.title,
                why=spelling.why,
                weight=weight_of(corpus, spelling),
                check=RegexCheck(spelling.forbid, spelling.prefer, in_text=True),
            )
            yield checked_recipe(corpus, claim, ("source",), reach)


def _ballots(corpus: Corpus, spelling: Spelling) -> Iterator[Ballot]:
    prefer, forbid = (re.compile(expression, re.MULTILINE) for expression in (spelling.prefer, spelling.forbid))
    parts = sorted(corpus.by_role["source"])
    # Most contests are lost in a sample, which spares reading a large repository.
    sample = [corpus.codebase.text(corpus.paths[part]) for part in parts[:: len(parts) // _SAMPLE + 1]]
    keeping, breaking = (sum(bool(one.search(text)) for text in sample) for one in (prefer, forbid))
    for part in parts if keeping > _LEAD * breaking and keeping * len(parts) >= _BAR.files * len(sample) else ():
        text = corpus.codebase.text(corpus.paths[part])
        if any(lines := Lines(_lines(prefer, text), _lines(forbid, text))):
            yield Ballot(corpus.paths[part], corpus.package_folders[part], lines)


def _lines(expression: re.Pattern[str], text: str) -> set[int]:
    lines, line, counted = set(), 1, 0
    for found in expression.finditer(text):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        lines.add(line)
    return lines
