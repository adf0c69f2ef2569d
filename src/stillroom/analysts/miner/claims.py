"""From a rule that a family proposes to the recipes that the code bears out."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import log10

from stillroom.analysts.miner.codebase import ASIDE, TEST_SUPPORT, Corpus
from stillroom.analysts.miner.support import (
    KNOWN,
    Ballot,
    Bar,
    Reach,
    common_folder,
    confidence,
    is_within,
    widest_reach,
)
from stillroom.analysts.miner.wording import language_title, listed, places, sentence
from stillroom.guard.checks import Check
from stillroom.guard.facts import FactCheck
from stillroom.guard.scope import Role, Scope
from stillroom.knowledge.recipe import MINER, Evidence, Recipe, recipe_id
from stillroom.syntax.languages import LANGUAGE_NAMES

_CITED = 3
_NARROW = 0.7
"""What is left of a rule's weight if the code contradicts it outside a few folders."""
_BUILD_SCRIPT = re.compile(r"(^|/)(build\.rs|setup\.py|noxfile\.py|xtask/|migrations/|alembic/)|^(tools|hack|evals)/")
_NEWEST, _NEWEST_DISSENTING = 3, 2
_NAMED_BY_SUBJECT = ("rival", "habit", "spelling")
"""Families whose names would tell a reader of an id nothing."""
_ROLE_NAMES = {"source": "production code", "test": "tests", "example": "examples"}


@dataclass(frozen=True, kw_only=True)
class Claim:
    family: str
    subject: str
    variant: str = ""
    """What tells its id from those of other claims on the subject."""
    dimension: str
    do: str
    """An order, in lower case."""
    instead_of: str = ""
    """What follows `not` in the title."""
    dont: str = ""
    why: str = ""
    weight: float
    """How likely a newcomer is to get it wrong, and how much that matters."""
    check: Check | None = None
    roles: tuple[Role, ...] = ("source", "test")
    bar: Bar = KNOWN
    pooled: bool = False
    within: str = ""
    """The only folder that it is about."""
    home: tuple[str, ...] = ()
    """The files of the in-house code that it is about. They are exempt, and it holds only where they are in reach."""


def settle(corpus: Corpus, claim: Claim, ages: Mapping[str, int] = {}) -> Iterator[Recipe]:
    return settle_ballots(corpus, claim, ballots_by_role(corpus, claim), ages)


def settle_ballots(
    corpus: Corpus, claim: Claim, by_role: dict[Role, list[Ballot]], ages: Mapping[str, int] = {}
) -> Iterator[Recipe]:
    """A recipe for production code or for tests, or one for both if it holds throughout."""
    if claim.pooled and (reach := widest_reach([one for found in by_role.values() for one in found], claim.bar)):
        yield checked_recipe(corpus, claim, claim.roles, reach)
        return
    reaches = {
        role: _in_reach_of_home(corpus, claim, reach)
        for role, ballots in by_role.items()
        if (reach := _reach(claim, role, ballots)) and not _is_being_left(reach, ages)
    }
    if len(reaches) == 2 and not any(reach.paths for reach in reaches.values()):
        source, test = reaches.values()
        both = Reach([], sorted({*source.exclude, *test.exclude}), source.ballots + test.ballots)
        yield checked_recipe(corpus, claim, tuple(reaches), both)
    elif reaches:
        role = min(reaches, key=lambda role: reaches[role].is_narrow)
        yield checked_recipe(corpus, claim, (role,), reaches[role])


def ballots_by_role(corpus: Corpus, claim: Claim) -> dict[Role, list[Ballot]]:
    assert isinstance(claim.check, FactCheck)
    tally = sorted(corpus.table.tally(claim.check).items())
    return {
        role: [
            Ballot(corpus.paths[part], corpus.package_folders[part], lines)
            for part, lines in tally
            if part in corpus.by_role[role]
            and is_within(corpus.paths[part], claim.within)
            and not any(is_within(corpus.paths[part], home) for home in claim.home)
        ]
        for role in claim.roles
    }


def checked_recipe(corpus: Corpus, claim: Claim, roles: tuple[Role, ...], reach: Reach) -> Recipe:
    ballots = [ballot for ballot in reach.ballots if not any(is_within(ballot.path, path) for path in reach.exclude)]
    scope = Scope(
        languages_of(corpus), roles, tuple(reach.paths or filter(None, [claim.within])), (*claim.home, *reach.exclude)
    )
    # The best examples are spotless files that do it often; production code comes before tests.
    models = sorted(
        (ballot for ballot in ballots if ballot.lines.conforming),
        key=lambda one: (corpus.codebase.roles[one.path], -one.share, -min(len(one.lines.conforming), 5), one.path),
    )
    evidence = tuple(dict.fromkeys(Evidence(one.path, min(one.lines.conforming)) for one in models[:_CITED]))
    counts = [sum(len(ballot.lines[side]) for ballot in ballots) for side in (0, 1)]
    spotless = sum(not ballot.lines.violating for ballot in ballots)
    why = claim.why or f"{spotless} of the {len(ballots)} files that face this choice make it this way throughout."
    strength = confidence(ballots) * breadth(corpus, len(ballots)) * (_NARROW if reach.is_narrow else 1)
    return recipe_for(corpus, claim, scope, evidence, counts[0], counts[1], strength, why, reach.is_narrow)


def recipe_for(
    corpus: Corpus | None,
    claim: Claim,
    scope: Scope,
    evidence: tuple[Evidence, ...],
    conforming: int,
    exceptions: int = 0,
    strength: float = 1,
    why: str = "",
    is_narrow: bool = False,
) -> Recipe:
    """With no corpus, the recipe is about the whole repository."""
    is_minor = corpus is not None and corpus is not corpus.codebase.corpora[0]
    language = language_title(languages_of(corpus)) if corpus and is_minor else ""
    setting = _setting(claim, scope, language, is_narrow)
    order = claim.do + (f", not {claim.instead_of}" if claim.instead_of else "")
    if corpus and is_minor:
        strength *= (len(corpus.paths) / len(corpus.codebase.corpora[0].paths)) ** 0.25
    label = "" if claim.family in _NAMED_BY_SUBJECT else claim.family
    return Recipe(
        id=recipe_id(label, claim.subject, (corpus.family if corpus else "") + claim.variant, claim.home[:1]),
        title=sentence(f"in {setting}, {order}" if setting else order).removesuffix("."),
        when=sentence(f"writing {_situation(corpus, scope)}") if corpus else "",
        do=sentence(claim.do),
        dont=sentence(claim.dont or (claim.instead_of and f"use {claim.instead_of}")),
        why=why or claim.why,
        dimension=claim.dimension,
        author=MINER,
        family=claim.family,
        conforming=conforming,
        exceptions=exceptions,
        rank=round(min(1, claim.weight * strength), 4),
        scope=scope,
        check=claim.check,
        evidence=evidence,
    )


def tool_at(path: str) -> str:
    """The script, test library or folder of such that a path is in, if any."""
    found = ASIDE.search(path) or TEST_SUPPORT.search(path) or _BUILD_SCRIPT.search(path)
    return path[: f"{path}/".index("/", found.end() - 1)] if found else ""


def breadth(corpus: Corpus, files: int) -> float:
    """A rule that many files meet is one that a newcomer soon meets."""
    return min(1, 0.55 + 0.45 * log10(1 + files) / log10(3 + len(corpus.paths) / 3))


def languages_of(corpus: Corpus) -> tuple[str, ...]:
    present = {part.language for part in corpus.table.parts}
    return tuple(name for name in LANGUAGE_NAMES if name in present)


def _reach(claim: Claim, role: Role, ballots: list[Ballot]) -> Reach | None:
    """If the rule does not hold throughout, it may still hold for the product, without the tools around it."""
    if claim.home and claim.family == "rival":  # A package that never uses the in-house way may be unable to.
        users = {ballot.package for ballot in ballots if ballot.lines.conforming}
        ballots = [ballot for ballot in ballots if ballot.package in users]
    reach = widest_reach(ballots, claim.bar)
    if role != "source" or (reach and not reach.is_narrow):
        return reach
    tools = {tool_at(ballot.path) for ballot in ballots if ballot.lines.violating} - {""}
    product = [ballot for ballot in ballots if not any(is_within(ballot.path, tool) for tool in tools)]
    if tools and (whole := widest_reach(product, claim.bar._replace(narrow=False))):
        return whole._replace(exclude=sorted({*whole.exclude, *tools}))
    return reach


def _is_being_left(reach: Reach, ages: Mapping[str, int]) -> bool:
    """The exceptions are the newest files, so the majority shows the past."""
    newest = sorted((one for one in reach.ballots if one.path in ages), key=lambda one: ages[one.path])[:_NEWEST]
    return sum(one.share < 0.5 for one in newest) >= _NEWEST_DISSENTING


def _in_reach_of_home(corpus: Corpus, claim: Claim, reach: Reach) -> Reach:
    """In-house code can be asked for only in the packages that use it, and within one only where it is at home."""
    if not claim.home or reach.paths:
        return reach
    users = [ballot for ballot in reach.ballots if ballot.lines.conforming]
    packages = sorted({ballot.package for ballot in users})
    paths = packages if len(packages) > 1 else [common_folder([*claim.home, *(one.path for one in users)])]
    paths = packages if len(packages) == 1 and not is_within(paths[0], packages[0]) else paths
    everywhere = common_folder(corpus.paths[part] for part in corpus.by_role["source"] or {0})
    if any(is_within(everywhere, path) for path in paths) and len(set(corpus.package_folders)) == 1:
        return reach
    inside = [ballot for ballot in reach.ballots if any(is_within(ballot.path, path) for path in paths)]
    exclude = [folder for folder in reach.exclude if any(is_within(folder, path) for path in paths)]
    if "" in paths:  # The package at the root holds the others, which are not asked.
        others = {corpus.package_folders[part] for part in corpus.by_role["source"]} - set(packages) - {""}
        exclude += sorted(other for other in others if not any(is_within(one, other) for one in packages))
    return Reach([] if "" in paths else paths, exclude, inside)


def _setting(claim: Claim, scope: Scope, language: str, is_narrow: bool) -> str:
    """What a title must say of the scope to be true."""
    if (claim.within and claim.family == "testing") or claim.family in ("layering", "confinement", "change", "layout"):
        return ""
    is_plain = "test" not in scope.roles or len(scope.roles) > 1 or "test" in claim.do
    subject = " ".join(filter(None, (language, "" if is_plain else "tests")))
    # In-house code is asked for only where it can be reached, which goes without saying.
    if not scope.paths or (claim.home and not is_narrow):
        return subject
    return f"{subject} under {places(scope.paths)}" if subject else places(scope.paths)


def _situation(corpus: Corpus, scope: Scope) -> str:
    roles = listed([_ROLE_NAMES[role] for role in scope.roles], "or") or "code"
    within = f" under {places(scope.paths)}" if scope.paths else ""
    return f"{roles} in {language_title(languages_of(corpus))}{within}" + (
        f", other than {places(scope.exclude)}" if scope.exclude else ""
    )
