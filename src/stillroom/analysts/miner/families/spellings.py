"""Spellings that the facts do not hold, such as keywords and comments: contests between regular expressions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

import msgspec
import re2
from msgspec.structs import replace

from stillroom.analysts.miner.claims import Claim, settle_ballots
from stillroom.analysts.miner.codebase import Corpus
from stillroom.analysts.miner.families.rivals import weight_of
from stillroom.analysts.miner.support import FOUND, Ballot
from stillroom.analysts.miner.tables import Entry, read_data
from stillroom.guard.checks import RegexCheck
from stillroom.guard.facts.table import Lines
from stillroom.guard.matchers import compiled
from stillroom.guard.scope import Role, Scope
from stillroom.knowledge.recipe import Evidence, Recipe

_BAR = FOUND._replace(share=0.9, narrow=False)
_SAMPLE = 120
_LEAD = 3
_LINES_AN_EXCEPTION = 4_000
"""A spelling comes up so often that even a few in a hundred would have the guard cry at every change."""
_ENDS_IN_TEXT = re.compile(rb'\s*/?\*|(?:[^"/]|/(?!/)|"(?:[^"\\]|\\.)*+")*+["/]')
"""Fits the start of a line if a comment or a string is open at its end."""


class Spelling(Entry, kw_only=True):
    """The expressions are RE2's. With a `rate`, `prefer` only shows that a file had the chance to do what is forbidden.

    With `once`, one match of `prefer` excuses the whole file."""

    prefer: str = ""
    forbid: str = ""
    ways: dict[str, str] = msgspec.field(default_factory=dict)
    """In the place of those two: rivals by their labels, of which any may win."""
    in_text: bool = False
    """A match may start in a comment or a string."""
    exempt: tuple[str, ...] = ()
    """Globs for the files that may do otherwise."""
    dimension: str = "coding-standards"
    roles: tuple[Role, ...] = ("source",)

    def contests(self) -> list["Spelling"]:
        def won_by(label: str) -> Spelling:
            others = "|".join(way for other, way in self.ways.items() if other != label)
            return replace(self, title=self.title.replace("{}", label), prefer=self.ways[label], forbid=others)

        return list(map(won_by, self.ways)) or [self]


def read_spellings(family: str) -> list[Spelling]:
    rows = msgspec.convert(read_data(f"spellings/{family}").get("spellings", []), list[Spelling])
    return [contest for row in rows for contest in row.contests()]


def spellings(corpus: Corpus) -> Iterator[Recipe]:
    known = read_spellings(corpus.family) + read_spellings("common")
    roles = {role for spelling in known for role in spelling.roles}
    searches = {role: _Search(corpus, role, [one for one in known if role in one.roles]) for role in roles}
    for spelling in known:
        ballots = {role: searches[role].ballots(spelling) for role in spelling.roles}
        for recipe in settle_ballots(corpus, _claim(corpus, spelling), ballots):
            recipe = replace(recipe, scope=replace(recipe.scope, exclude=recipe.scope.exclude + spelling.exempt))
            yield _by_files(corpus, spelling, recipe, ballots) if spelling.rate else recipe


def _claim(corpus: Corpus, spelling: Spelling) -> Claim:
    prefer, unless = "" if spelling.rate else spelling.prefer, spelling.prefer if spelling.once else ""
    return Claim(
        family="spelling",
        subject=spelling.id,
        variant=spelling.prefer if spelling.ways else "",
        dimension=spelling.dimension,
        do=spelling.title,
        why=spelling.why,
        weight=weight_of(corpus, spelling),
        check=RegexCheck(spelling.forbid, prefer, unless, spelling.in_text),
        roles=spelling.roles,
        bar=spelling.bar._replace(narrow=False) if spelling.strict or spelling.rate else _BAR,
    )


def _by_files(corpus: Corpus, spelling: Spelling, recipe: Recipe, ballots: dict[Role, list[Ballot]]) -> Recipe:
    """Only the files that had the chance voted, but the guard counts every one that does without."""
    covered = {part.path for part in corpus.table.parts if recipe.scope.covers(*part)}
    chances = ((one.file, _lines(spelling.prefer, corpus.codebase.text(one.file), True)) for one in recipe.evidence)
    evidence = tuple(Evidence(path, min(lines)) for path, lines in chances)
    breaking = {one.path for found in ballots.values() for one in found if one.lines.violating}
    return replace(recipe, conforming=len(covered - breaking), evidence=evidence)


class _Search:
    """Which files of one role match what. All the expressions are sought in one pass."""

    def __init__(self, corpus: Corpus, role: Role, known: list[Spelling]) -> None:
        self._corpus = corpus
        parts = [part for part in sorted(corpus.by_role[role]) if corpus.codebase.roles[corpus.paths[part]] == role]
        # Most contests are lost in a sample, which spares reading a large repository.
        sample = parts[:: len(parts) // _SAMPLE + 1]
        self._matching = self._match(known, sample)
        self._open = [one for one in known if self._may_hold(one, len(parts) / max(1, len(sample)))]
        if self._open and sample != parts:
            self._matching = self._match(self._open, parts)
        self._length = sum(self._text(part).count("\n") for part in sample) * len(parts) / max(1, len(sample))

    def ballots(self, spelling: Spelling) -> list[Ballot]:
        if spelling not in self._open:
            return []
        corpus, keeping = self._corpus, self._matching[spelling.prefer]
        suspects = self._matching[spelling.forbid] - (keeping if spelling.once else set())
        if spelling.exempt:
            is_asked = Scope(exclude=spelling.exempt).covers
            suspects = {part for part in suspects if is_asked(*corpus.table.parts[part])}
        breaking = {part: _lines(spelling.forbid, self._text(part), spelling.in_text) for part in suspects}
        if sum(map(len, breaking.values())) > 1 + self._length / _LINES_AN_EXCEPTION:
            return []
        ballots = []
        for part in sorted(keeping | suspects):
            violating = breaking.get(part, set())
            if spelling.rate:
                conforming = {1} if part in keeping and not violating else set()
            else:
                conforming = _lines(spelling.prefer, self._text(part), spelling.in_text)
            if conforming or violating:
                ballots.append(Ballot(corpus.paths[part], corpus.package_folders[part], Lines(conforming, violating)))
        return ballots

    def _may_hold(self, spelling: Spelling, scale: float) -> bool:
        keeping, breaking = self._matching[spelling.prefer], self._matching[spelling.forbid]
        breaking = breaking - keeping if spelling.once else breaking
        needed = spelling.bar.files if spelling.rate else _BAR.files
        return len(keeping) * scale >= needed and len(keeping) * (spelling.rate or 1) > _LEAD * (len(breaking) - 1)

    def _match(self, known: list[Spelling], parts: Iterable[int]) -> dict[str, set[int]]:
        expressions = list(dict.fromkeys(one for spelling in known for one in (spelling.prefer, spelling.forbid)))
        together = re2.Set.SearchSet()
        for expression in expressions:
            together.Add(f"(?m){expression}")
        together.Compile()
        matching = defaultdict(set)
        for part in parts:
            for number in together.Match(self._text(part)) or ():
                matching[expressions[number]].add(part)
        return matching

    def _text(self, part: int) -> str:
        return self._corpus.codebase.text(self._corpus.paths[part])


def _lines(expression: str, text: str, in_text: bool) -> set[int]:
    """Comments and strings are told from code by their own line alone, since parsing again would cost too much."""
    data, lines, line, counted = text.encode(), set(), 1, 0
    for found in compiled(expression).finditer(data):
        start = found.end() - len(found[0].lstrip())
        line, counted = line + data.count(b"\n", counted, start), start
        if in_text or not _ENDS_IN_TEXT.match(data, data.rfind(b"\n", 0, start) + 1, start):
            lines.add(line)
    return lines
