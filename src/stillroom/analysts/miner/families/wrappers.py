"""In-house wrappers: everyone calls a small function of the project's, and only it calls the thing that it wraps."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from posixpath import basename
from typing import NamedTuple

from stillroom.analysts.miner.claims import Claim, settle
from stillroom.analysts.miner.codebase import Corpus, ranked
from stillroom.analysts.miner.families.doors import doors
from stillroom.analysts.miner.families.helpers import helper_claims
from stillroom.analysts.miner.names import declarations, shared_names
from stillroom.analysts.miner.support import Bar
from stillroom.analysts.miner.wording import home_of, listed, located, shown
from stillroom.guard.facts import FactCheck
from stillroom.guard.facts.naming import OWN, last_name, words_in
from stillroom.knowledge.recipe import Recipe

_MAX_CALLEES = 10
_MAX_CALLEES_OF_A_NAMESAKE = 30
_MAX_CALLEES_OF_A_STRANGER = 2
_TWIN_FROM_FILES = 8
_BAR = Bar(0.85, 0.5, 3)
_BAR_OF_A_NAMESAKE = Bar(0.85, 0.4, 2)
_BARS = (Bar(0.97, 0.7, 5, narrow=False), _BAR, _BAR_OF_A_NAMESAKE)
"""By likeness: the less that the names show, the more the counts must."""
_UNRESOLVED = re.compile(r"^(crate|super|self|typing\.Any)\.|\(\)")
_STOCK_PREFIX = re.compile(r"^(?i:new|is|get|to|as)(?=[A-Z_])")
_EMPTY = "get set new to from of is as with add create make build builder value string str on for by all the default"
_EMPTY_WORDS = frozenset(_EMPTY.split())


class _Wrapping(NamedTuple):
    wrapper: str
    raw: str
    likeness: int
    """0: none; 1: the names have something in common; 2: the wrapper's name says all that the raw one does."""


def wrappers(corpus: Corpus) -> Iterator[Recipe]:
    known = _known_apis(corpus)
    by_raw: dict[tuple[str, str], list[_Wrapping]] = defaultdict(list)
    for wrapping in (*_wrappings(corpus, known), *_test_registrars(corpus, known)):
        by_raw[wrapping.raw, home_of(wrapping.wrapper)].append(wrapping)
    by_library: dict[tuple[str, str], list[_Wrapping]] = defaultdict(list)
    for (raw, home), found in by_raw.items():
        likest = [one for one in found if one.likeness == max(other.likeness for other in found)]
        if any(settle(corpus, _claim(corpus, likest, known))):
            by_library[home, raw.partition(".")[0] if corpus.family == "javascript" else _library(raw)] += likest
    taken: set[str] = set()
    homes: set[str] = set()
    recipes = [
        (recipe, {one.raw for one in found})
        for found in by_library.values()
        for recipe in settle(corpus, _claim(corpus, found, known))
    ]
    for recipe, raws in sorted(recipes, key=lambda entry: (-entry[0].rank, entry[0].id)):
        if not raws & taken:
            taken |= raws
            homes.update(recipe.scope.exclude[:1])
            yield recipe
    for claim in helper_claims(corpus, taken):
        for recipe in settle(corpus, claim):
            homes.update(claim.home)
            yield recipe
    yield from doors(corpus, taken, homes)


def _claim(corpus: Corpus, found: list[_Wrapping], known: dict[str, str]) -> Claim:
    users = Counter({one.wrapper: len(corpus.having("name", one.wrapper)) for one in found})
    names, likeness = ranked(users), max(one.likeness for one in found)
    home = home_of(names[0])
    raws = list(
        dict.fromkeys(one.raw for one in sorted(found, key=lambda one: (-one.likeness, -users[one.wrapper], one)))
    )
    dimension = next(filter(None, map(known.get, raws)), "")
    wrapped = listed([shown(raw, corpus.family, last_name(raw) == last_name(names[0])) for raw in raws[:2]], "or")
    is_for_tests = corpus.codebase.supports_tests(home)
    is_incidental = is_for_tests and dimension != "testing-quality" and last_name(names[0]) != last_name(raws[0])
    return Claim(
        family="wrapper",
        subject=f"{basename(home)} {_library(raws[0])}",
        dimension="testing-quality" if is_for_tests else dimension or "coding-standards",
        do=f"call {located(names[:2], corpus.family)}",
        instead_of=f"{wrapped} directly",
        dont=f"call {wrapped} directly",
        why=f"It stands in for {wrapped}, and a direct call misses what it adds.",
        weight=0.4 if is_incidental else 0.55 + 0.15 * (bool(dimension) + likeness),
        check=FactCheck({"kind": "call"}, {"name": sorted(names)}, {"name": sorted(raws)}),
        roles=("test",) if is_for_tests else ("source",),
        bar=_BARS[likeness],
        home=(home,),
    )


def _known_apis(corpus: Corpus) -> dict[str, str]:
    """The outside names that the tables know as doing a job worth wrapping, each with its dimension."""
    return {
        name: capability.dimension
        for capability in corpus.tables.capabilities
        if not capability.platform
        for pattern in capability.patterns
        for name in corpus.table.values("name", pattern)
    }


def _wrappings(corpus: Corpus, known: dict[str, str]) -> Iterator[_Wrapping]:
    table = corpus.table
    is_everyday = re.compile(corpus.tables.everyday or r"^[^.]*$").search
    imported = {name for row in table.select({"kind": "import"}) for name in corpus.values_at(row, "name")}
    twins = defaultdict(list)
    for name in table.values("name"):
        if OWN not in name and name.rpartition(".")[0] in imported and not _UNRESOLVED.search(name):
            twins[last_name(name)].append(name)

    @cache
    def is_worth_wrapping(name: str) -> bool:
        if OWN in name or _UNRESOLVED.search(name) or _is_far_inside(corpus, name):
            return False
        is_library = any(name[: dot.start()] in imported for dot in re.finditer(r"\.|$", name))
        return name in known or (is_library and not is_everyday(name))

    for wrapper in shared_names(corpus, _BAR_OF_A_NAMESAKE.files):
        for row in declarations(corpus, wrapper):
            traits, callees = table.rows[row], corpus.values_at(row, "calls")
            if "kind=function" not in traits or corpus.codebase.roles[home_of(wrapper)] == "example":
                continue
            raws = list(filter(is_worth_wrapping, callees)) if len(callees) <= _MAX_CALLEES_OF_A_NAMESAKE else []
            if len(callees) <= _MAX_CALLEES:
                yield from (
                    _Wrapping(wrapper, raw, 1) for raw in raws if raw in known and _is_gateway(corpus, wrapper, raw)
                )
            # An object's methods call those of what it holds as a matter of course, and stand in for nothing.
            if "level=top" not in traits and "modifier=static" not in traits:
                continue
            for raw in raws:
                likeness = _likeness(wrapper, raw, known.get(raw, ""))
                is_all_it_does = len(callees) <= _MAX_CALLEES_OF_A_STRANGER and raw in known
                if likeness == 2 or (likeness and len(callees) <= _MAX_CALLEES) or is_all_it_does:
                    yield _Wrapping(wrapper, raw, likeness)
            # A helper can replace a library's function without calling it, if their name is too long for chance.
            words = words_in(_STOCK_PREFIX.sub("", last_name(wrapper)))
            is_distinctive = len(words) >= (2 if "level=top" in traits else 4)
            namesakes = twins[last_name(wrapper)] if is_distinctive else []
            if len(namesakes) == 1 and len(corpus.having("name", wrapper)) >= _TWIN_FROM_FILES:
                yield _Wrapping(wrapper, namesakes[0], 1)


def _is_gateway(corpus: Corpus, wrapper: str, raw: str) -> bool:
    """In a file that is named after a capability, any function or method that uses it stands for it."""
    is_method = _is_method(raw)
    return any(
        corpus.tables.is_home(home_of(wrapper), capability)
        and any(
            raw in corpus.table.values("name", one.removesuffix(".*") if is_method else one)
            for one in capability.patterns
        )
        for capability in corpus.tables.capabilities
    )


def _test_registrars(corpus: Corpus, known: dict[str, str]) -> Iterator[_Wrapping]:
    """A helper that imports the runner's `test` may declare tests in its stead, whatever it is called."""
    for raw in (name for name, dimension in known.items() if dimension == "testing-quality"):
        for part in sorted(corpus.meeting({"kind": "import", "name": raw})):
            for name in corpus.table.values("name", f"{corpus.paths[part]}{OWN}*"):
                if len(corpus.meeting({"kind": "call", "name": name})) > _BAR.files:
                    yield _Wrapping(name, raw, 1)


def _likeness(wrapper: str, raw: str, dimension: str) -> int:
    """That a function calls something shows little; that it is also named after it shows that it stands for it."""
    owner, _, member = raw.rpartition(".")
    own_words, member_words = _stems(last_name(wrapper)), _stems(member)
    owner_words = _stems(" ".join(re.split(r"[./]", owner)[-2:]))
    setting = _stems(wrapper.rpartition("/")[2])
    says_member = bool(member_words) and member_words <= own_words
    if says_member and (owner_words & setting or (own_words == member_words and dimension)):
        return 2
    if dimension:
        return int(bool((member_words | owner_words) & own_words))
    is_telling = says_member and (len(member_words) > 1 or not _is_method(raw))  # Many a type has a `parse`.
    return int(is_telling or bool(owner_words & own_words and (member_words & own_words or member.lower() == "new")))


def _is_far_inside(corpus: Corpus, raw: str) -> bool:
    """A method of something that an object holds, such as one table of a database client."""
    return corpus.family in ("python", "javascript") and _is_method(raw.rpartition(".")[0])


def _is_method(raw: str) -> bool:
    return any(owner[:1].isupper() for owner in raw.rpartition("/")[2].split(".")[:-1])


def _library(raw: str) -> str:
    return raw.rpartition(".")[0] or raw


def _stems(name: str) -> set[str]:
    return {word.lower().removesuffix("s") for word in words_in(name)} - _EMPTY_WORDS - {""}
