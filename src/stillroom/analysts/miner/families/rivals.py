"""Chosen rivals: of several known ways to do one job, the code has settled on one."""

import re
from collections import defaultdict
from collections.abc import Iterator
from posixpath import dirname

from stillroom.analysts.miner.claims import Claim, settle
from stillroom.analysts.miner.codebase import Corpus
from stillroom.analysts.miner.support import STRICT
from stillroom.analysts.miner.tables import Entry, Option, Rivals
from stillroom.analysts.miner.wording import IDIOMS, home_of, listed, located
from stillroom.guard.facts import FactCheck
from stillroom.guard.facts.naming import OWN
from stillroom.knowledge.recipe import Recipe

_LINTED = 0.45
"""What is left of a rule's weight when a linter already sees to it."""
_USUAL, _USUAL_BUT_CONTESTED = 0.3, 0.5
_OWN_FROM_FILES = 3


def rivals(corpus: Corpus) -> Iterator[Recipe]:
    for group in corpus.tables.rivals:
        found = [recipe for claim in claims_in(corpus, group) for recipe in settle(corpus, claim)]
        own = _in_house(corpus, group) if group.own else None
        yield from found
        if own and not (group.exclusive and found):
            yield from settle(corpus, own)


def claims_in(corpus: Corpus, group: Rivals) -> Iterator[Claim]:
    """One for each option that is in use and may win."""
    users = _users(corpus, group)
    for text in (*group.options, *group.usual):
        if users[text]:
            winner = group.choices[text]
            beaten = [other for other in users if other != text and (group.exclusive or other not in group.options)]
            if not beaten:
                continue
            others = [group.choices[other] for other in beaten]
            seen = [group.choices[other] for other in beaten if users[other]]
            surprise = 1 if text in group.options else _USUAL_BUT_CONTESTED if seen else _USUAL
            yield _claim(corpus, group, winner, others, seen, surprise)


def weight_of(corpus: Corpus, entry: Entry) -> float:
    return entry.weight * (_LINTED if corpus.codebase.lint_words.intersection(entry.linted.split()) else 1)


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
    home: tuple[str, ...] = (),
) -> Claim:
    forbidden = [pattern for option in others for pattern in option.patterns]
    usual, losers = ([group.choices[text] for text in texts] for texts in (group.usual, group.losers))
    is_closed = len(others) == 1 or group.trait != "name"
    tempting = [option for option in (*usual, *seen) if option in others] or losers or others[:is_closed]
    likeliest = [option.label for option in tempting]
    named = list(dict.fromkeys(likeliest))[: 1 if re.search(r" (and|or|a) ", "".join(likeliest)) else 2]
    return Claim(
        family="rival",
        subject=f"{group.id} {'own' if home else winner.patterns[0]}",
        dimension=dimension_of(corpus, group.dimension),
        do=group.title.replace("{}", winner.label),
        instead_of=listed(named, "or") if group.contrast else "",
        dont=group.title.replace("{}", listed([option.label for option in others], "or", limit=5)),
        why=group.why,
        weight=weight_of(corpus, group) * surprise,
        check=FactCheck(group.when, {group.trait: winner.patterns}, {group.trait: forbidden}, group.is_by_file),
        roles=group.roles,
        home=home,
        bar=group.bar if surprise >= 1 else group.bar._replace(share=STRICT.share),
        pooled=group.pooled,
    )


def _in_house(corpus: Corpus, group: Rivals) -> Claim | None:
    """The repository's own module for the job, known by its names, against the ways that need no library."""
    fits = re.compile(group.own).search
    by_home = defaultdict(list)
    for name in corpus.table.values("name", f"*{OWN}*"):
        if fits("/".join(name.split("/")[-2:])):
            by_home[home_of(name)].append(name)
    voters = set().union(*(corpus.by_role[role] for role in group.roles))
    users = {home: corpus.meeting({"name": names}) & voters for home, names in by_home.items()}
    home = max(users, key=lambda home: len(users[home]), default="")
    if not home or len(users[home]) < _OWN_FROM_FILES:
        return None
    names = corpus.commonest("name", {"name": by_home[home]}, voters)
    winner = Option(located(names[:1], corpus.family), sorted(names))
    others = [group.choices[text] for text in (*group.losers, *group.usual)]
    return _claim(corpus, group, winner, others, [], 1.15, (dirname(home) or home if corpus.family == "go" else home,))
