"""Judges one resolved file by fact checks."""

from typing import NamedTuple

from stillroom.guard.facts.check import FactCheck, patterns_of
from stillroom.guard.facts.naming import UNKNOWN, last_name
from stillroom.guard.facts.table import SiteTable
from stillroom.guard.scope import Scope


class Judgement(NamedTuple):
    """Lines, in order."""

    conforming: list[int]
    violating: list[int]
    uncertain: list[int]
    """Calls of a method with a forbidden one's name, on a receiver whose type is unknown."""


def judge_sites(table: SiteTable, check: FactCheck, scope: Scope) -> Judgement:
    """The table is one file's. The scope is applied here, since tests inside a source file have a role of their own."""
    covered = {number for number, part in enumerate(table.parts) if scope.covers(*part)}
    if not covered:
        return Judgement([], [], [])
    tally = [lines for part, lines in table.tally(check).items() if part in covered]
    conforming = {line for lines in tally for line in lines.conforming}
    violating = {line for lines in tally for line in lines.violating}
    exact = [name for name in patterns_of(check.forbid.get("name", [])) if "*" not in name]
    doubtful = table.select(check.when | check.forbid | {"name": [UNKNOWN + last_name(name) for name in exact]})
    uncertain = {line for row in doubtful for part, lines in table.places[row] if part in covered for line in lines}
    return Judgement(sorted(conforming), sorted(violating), sorted(uncertain - violating - conforming))
