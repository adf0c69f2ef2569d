"""Chosen rivals: of several known ways to do one job, the code has settled on one."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from posixpath import dirname

from stillroom.analysts.miner.claims import Claim, settle
from stillroom.analysts.miner.codebase import Corpus
from stillroom.analysts.miner.support import STRICT
from stillroom.analysts.miner.tables import Entry, Option, Rivals
from stillroom.analysts.miner.wording import IDIOMS, home_of, listed, located, place
from stillroom.guard.facts import FactCheck
from stillroom.guard.facts.naming import OWN, words_in
from stillroom.knowledge.recipe import Recipe

_LINTED = 0.45
"""What is left of a rule's weight when a linter already sees to it."""
_USUAL, _USUAL_BUT_CONTESTED = 0.3, 0.5
_SMALL_PACKAGE = 0.25
_ECHO = 0.45
_NAMED = 3
_OWN_FROM_FILES = 3
_MAX_FILES_ADDED = 50
"""A commit that adds more is an import or a move, and dates nothing."""


def rivals(corpus: Corpus) -> Iterator[Recipe]:
    ages, told = file_ages(corpus), set[str]()
    for group in corpus.tables.rivals:
        found = [recipe for claim in claims_in(corpus, group, told) for recipe in settle(corpus, claim, ages)]
        if group.own:
            found = _with_in_house(corpus, group, found)
        told.update([group.id] if found else ())
        yield from found


def file_ages(corpus: Corpus) -> dict[str, int]:
    """For each file that was added in living memory, how many commits ago."""
    ages: dict[str, int] = {}
    for age, commit in enumerate(corpus.codebase.history):
        added = [change.path for change in commit.changes if change.status == "A"]
        ages.update(dict.fromkeys(added if len(added) <= _MAX_FILES_ADDED else (), age))
    return ages


def claims_in(corpus: Corpus, group: Rivals, told: Collection[str] = ()) -> Iterator[Claim]:
    """One for each option that is in use and may win."""
    users = _users(corpus, group)
    for text in (*group.options, *group.usual):
        if len(users[text]) >= group.bar.files and _is_there(corpus, group.needs.get(group.choices[text].patterns[0])):
            winner = group.choices[text]
            beaten = [other for other in users if other != text and (group.exclusive or other not in group.options)]
            if not beaten:
                continue
            others = [group.choices[other] for other in beaten]
            by_use = sorted(beaten, key=lambda other: -len(users[other]))
            seen = [group.choices[other] for other in by_use if users[other]]
            surprise = 1 if text in group.options else _USUAL_BUT_CONTESTED if seen else _USUAL
            claim = _claim(corpus, group, winner, others, seen, surprise, told)
            is_library = text in group.options and group.trait == "name" and "<" not in winner.patterns[0]
            yield replace(claim, within=_only_package(corpus, users[text])) if is_library else claim


def _is_there(corpus: Corpus, library: str | None) -> bool:
    declared = (one.name for package in corpus.codebase.sources.declared[0] for one in package.dependencies)
    return not library or bool(corpus.having("module", library)) or library in declared


def _only_package(corpus: Corpus, users: set[int]) -> str:
    """The package that alone uses a library, if it is a small part of the repository."""
    package, *others = {corpus.package_folders[part] for part in users}
    return "" if others or corpus.package_folders.count(package) > _SMALL_PACKAGE * len(corpus.paths) else package


def weight_of(corpus: Corpus, entry: Entry, told: Collection[str] = ()) -> float:
    """`told` has the ids of the entries that became rules."""
    is_linted = corpus.codebase.lint_words.intersection(entry.linted.split())
    return entry.weight * min(_LINTED if is_linted else 1, _ECHO if entry.echoes in told else 1)


def dimension_of(corpus: Corpus, dimension: str) -> str:
    if dimension != "idiom":
        return dimension
    return IDIOMS[corpus.family] if IDIOMS.get(corpus.family) in corpus.codebase.dimensions else "coding-standards"


def _users(corpus: Corpus, group: Rivals) -> dict[str, set[int]]:
    return {text: corpus.meeting(group.when | {group.trait: one.patterns}) for text, one in group.choices.items()}


def _claim(
    corpus: Corpus,
    group: Rivals,
    winner: Option,
    others: list[Option],
    seen: list[Option],
    surprise: float,
    told: Collection[str] = (),
    home: tuple[str, ...] = (),
) -> Claim:
    forbidden = [pattern for option in others for pattern in option.patterns]
    usual, losers = ([group.choices[text] for text in texts] for texts in (group.usual, group.losers))
    is_closed = len(others) == 1 or group.trait != "name"
    tempting = [option for option in (*usual, *seen) if option in others] or losers or others[:is_closed]
    likeliest = [option.label for option in tempting]
    labels = list(dict.fromkeys([*likeliest, *(option.label for option in others)]))
    named = list(dict.fromkeys(likeliest))[: 1 if re.search(r" (and|or|a) ", "".join(likeliest)) else 2]
    return Claim(
        family="rival",
        subject=group.id,
        variant="" if home else winner.patterns[0],
        dimension=dimension_of(corpus, group.dimension),
        do=group.title.replace("{}", winner.label),
        instead_of=listed(named, "or") if group.contrast else "",
        dont=group.title.replace("{}", (", or " if " and " in "".join(labels) else " or ").join(labels[:_NAMED])),
        why=group.why,
        weight=weight_of(corpus, group, told) * surprise,
        check=FactCheck(group.when, {group.trait: winner.patterns}, {group.trait: forbidden}, group.is_by_file),
        roles=group.roles,
        home=home,
        bar=group.bar if surprise >= 1 else group.bar._replace(share=STRICT.share),
        pooled=group.pooled,
    )


def _with_in_house(corpus: Corpus, group: Rivals, found: list[Recipe]) -> list[Recipe]:
    """A library that only the project's own module calls has not won: that module has."""
    plain = [*group.losers, *(group.usual if group.exclusive else ())]
    if group.exclusive and (claim := _in_house(corpus, group, [*plain, *group.options])):
        best = max((recipe.conforming for recipe in found), default=0)
        if over_all := [one for one in settle(corpus, claim) if one.conforming > best]:
            return over_all
    is_settled = group.exclusive and any(not recipe.scope.paths for recipe in found)
    claim = None if is_settled or not plain else _in_house(corpus, group, plain)
    return [*found, *(settle(corpus, claim) if claim else ())]


def _in_house(corpus: Corpus, group: Rivals, beaten: list[str]) -> Claim | None:
    """The repository's own module for the job, known by its names."""
    fits = re.compile(corpus.tables.own.get(group.own, group.own)).search
    by_home = defaultdict(list)
    for name in corpus.table.values("name"):
        if OWN in name and fits("/".join(name.split("/")[-2:])):
            by_home[home_of(name)].append(name)
    voters = set().union(*(corpus.by_role[role] for role in group.roles))
    users = {home: corpus.meeting({"name": names}) & voters for home, names in by_home.items()}
    home = max(users, key=lambda home: len(users[home]), default="")
    if not home or len(users[home]) < _OWN_FROM_FILES:
        return None
    names = corpus.commonest("name", {"name": by_home[home]}, voters)
    # Code reaches a method through some instance, whose name is not known here.
    is_method = "." in names[0].rpartition(OWN)[2]
    home = dirname(home) if corpus.family == "go" and dirname(home) else home
    entries = [names[0], *(name for name in names[1:] if not is_method and _is_kin(name, names[0]))]
    label = place(home) if is_method and corpus.family in ("go", "javascript") else located(entries[:3], corpus.family)
    others = [group.choices[text] for text in beaten]
    return _claim(corpus, group, Option(label, sorted(names)), others, [], 1.15, home=(home,))


def _is_kin(name: str, other: str) -> bool:
    """Free functions of one family, such as `message` and `error_message`."""
    return "." not in name.rpartition(OWN)[2] and words_in(name)[-1:] == words_in(other)[-1:]
