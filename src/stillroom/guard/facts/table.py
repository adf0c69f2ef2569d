"""Sites indexed by their traits: those of one file for the guard, those of a repository for the miner."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable
from fnmatch import translate
from functools import cache, cached_property
from itertools import chain, islice, takewhile
from operator import itemgetter
from typing import NamedTuple

from stillroom.guard.facts.check import Condition, FactCheck, patterns_of

_NO_ROWS = frozenset[int]()
SEPARATOR = "\t"
Sites = dict[str, list[int]]
"""Sites that are alike, as their `trait=value` pairs joined by the separator, with the line of each."""


class Part(NamedTuple):
    """A file, or the tests inside one."""

    path: str
    language: str
    role: str


class Lines(NamedTuple):
    conforming: set[int]
    violating: set[int]


class SiteTable:
    def __init__(self, files: Iterable[tuple[Part, Sites]]) -> None:
        self.parts: list[Part] = []
        found: dict[str, list[tuple[int, list[int]]]] = defaultdict(list)
        for number, (part, sites) in enumerate(files):
            self.parts.append(part)
            for site, lines in sites.items():
                found[site].append((number, lines))
        self.rows = [site.split(SEPARATOR) for site in found]
        self.places = list(found.values())
        """For each row, the parts that have such sites, with their lines."""
        index: dict[str, list[int]] = defaultdict(list)
        for row, traits in enumerate(self.rows):
            for trait in traits:
                index[trait].append(row)
        self.index = dict(index)
        self._fitting: dict[tuple[str, str], frozenset[int]] = {}

    def values(self, trait: str, pattern: str = "*") -> list[str]:
        """The values of a trait that fit a pattern, in order."""
        if "*" not in pattern:
            return [pattern] if f"{trait}={pattern}" in self.index else []
        known = self._values.get(trait, [])
        if start := pattern.partition("*")[0].removesuffix("."):
            later = islice(known, bisect_left(known, start), None)
            return [
                value for value in takewhile(lambda value: value.startswith(start), later) if _matcher(pattern)(value)
            ]
        # One search of all the values as a text is far quicker than a search of each.
        clue, text = max(pattern.removesuffix(".*").split("*"), key=len), self._texts.get(trait, "")
        holding = [] if clue else known
        end = 0
        while clue and (at := text.find(clue, end)) >= 0:
            end = text.index("\n", at) + 1
            holding.append(text[text.rfind("\n", 0, at) + 1 : end - 1])
        return list(filter(_matcher(pattern), holding)) if pattern != "*" else known

    def select(self, condition: Condition) -> frozenset[int]:
        """The rows that meet a condition, which must not be empty."""
        found = []
        for trait, patterns in condition.items():
            if not (rows := self._any_of(trait, patterns)):
                return rows
            found.append(rows)
        first, *others = sorted(found, key=len)
        return first.intersection(*others) if others else first

    def tally(self, check: FactCheck) -> dict[int, Lines]:
        """For each part that the check has a say in, the lines that conform and those that do not."""
        bad = self.select(check.forbid or check.when)
        good = self.select(check.expect) if check.expect else frozenset()
        if check.when:
            asked = self.select(check.when)
            good, bad = good & asked, bad & asked
        tally: dict[int, Lines] = defaultdict(lambda: Lines(set(), set()))
        for side, rows in enumerate((good, bad - good)):
            for row in rows:
                for part, lines in self.places[row]:
                    tally[part][side].update(lines)
        if not check.expect:
            for part in self.parts_with(asked) if check.when else range(len(self.parts)):
                if part not in tally:
                    tally[part].conforming.add(1)
        return dict(tally)

    def size(self, rows: Iterable[int]) -> int:
        """Sites that are alike share a row, so this counts each row once for every part that has it."""
        return sum(map(len, map(self.places.__getitem__, rows)))

    def parts_with(self, rows: Iterable[int]) -> set[int]:
        return set(map(itemgetter(0), chain.from_iterable(map(self.places.__getitem__, rows))))

    def _any_of(self, trait: str, patterns: str | list[str]) -> frozenset[int]:
        found = []
        for pattern in patterns_of(patterns):
            if (rows := self._fitting.get((trait, pattern))) is None:
                values = self.values(trait, pattern)
                rows = (
                    frozenset().union(*[self.index.get(f"{trait}={value}", ()) for value in values])
                    if values
                    else _NO_ROWS
                )
                self._fitting[trait, pattern] = rows
            if rows:
                found.append(rows)
        return found[0] if len(found) == 1 else frozenset().union(*found)

    @cached_property
    def _texts(self) -> dict[str, str]:
        return {trait: "\n".join(values) + "\n" for trait, values in self._values.items()}

    @cached_property
    def _values(self) -> dict[str, list[str]]:
        values = defaultdict(list)
        for pair in sorted(self.index):
            trait, _, value = pair.partition("=")
            values[trait].append(value)
        return values


@cache
def _matcher(pattern: str) -> Callable[[str], object]:
    """Only `*` is special, and `a.*` also fits `a` itself."""
    choices = (pattern, pattern[:-2]) if pattern.endswith(".*") else (pattern,)
    return re.compile("|".join(translate(re.sub(r"[\[?]", r"[\g<0>]", choice)) for choice in choices)).match
