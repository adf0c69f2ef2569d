"""Siblings: what the types or functions of one family share, and others mostly lack."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from math import log
from typing import NamedTuple

from stillroom.analysts.miner.claims import Claim, settle
from stillroom.analysts.miner.codebase import Corpus
from stillroom.analysts.miner.support import FOUND
from stillroom.analysts.miner.wording import code, home_of, shown
from stillroom.guard.facts import FactCheck
from stillroom.guard.facts.check import Condition
from stillroom.guard.facts.naming import OWN, last_name
from stillroom.guard.scope import Role
from stillroom.knowledge.recipe import Recipe

_MAX_SHARE_ELSEWHERE = 0.3
_POPULATIONS: tuple[tuple[Role, str], ...] = (
    ("source", "type"),
    ("source", "function"),
    ("source", "field"),
    ("test", "type"),
)
_SAMPLE = 12
_DIRECT = 3
_ELIGIBLE: dict[str, Condition] = {
    "type": {"form": ["class", "struct"]},
    "folder": {"form": ["class", "struct", "protocol"], "visibility": "public", "level": "top"},
    "field": {"form": "property"},
    "declares": {"level": "member"},
    "holder": {"form": "method", "visibility": "public"},
}
"""Which declarations take part, by their kind and by what makes them siblings."""
_SAME_MEMBERS = 0.6
_BAR = FOUND._replace(narrow=False)
_FIRST_LOOK = 0.8
"""Of a family's members, the share that makes a trait worth a proper count."""
_COMPILER_CHECKS = ("Override", "override", "SuppressWarnings", "cfg", "allow", "property", "classmethod", "Test")
_TELLING_DERIVES = ("derive(Serialize)", "derive(Deserialize)")
_OPEN = ("python", "ruby")
"""Where nothing says that a subtype lacks a member until it is used."""
_EMPTY_BASES = ("object", "Object", "Exception", "BaseException", "Generic", "ABC", "Protocol", "Sendable")

_MEMBERS = {
    "suffix": "{kind} named `*{bare}`",
    "prefix": "{kind} named `{bare}*`",
    "extends": "subtype of {name}",
    "decorator": "{kind} marked {name}",
    "folder": "public type under `{bare}/`",
    "declares": "`{bare}` method",
    "returns": "function that returns {name}",
    "holder": "public method of a `*{bare}` type",
}
_FIELDS = _MEMBERS | {"returns": "field of type {name}", "holder": "field of a `*{bare}` type"}
_ORDERS = {
    "extends": ("derive every {members} from {name}", 0.75),
    "decorator": ("mark every {members} with {name}", 0.85),
    "says": ('say "{bare}" in the doc comment of every {members}', 0.9),
    "suffix": ("end the name of every {members} in `{bare}`", 0.5),
    "defines": ("define `{bare}` in every {members}", 0.5),
    "modifier": ("declare every {members} `{bare}`", 0.45),
    "first": ("take {name} first in every {members}", 0.5),
    "documented": ("give every {members} a doc comment", 0.25),
    "calls": ("call {name} in every {members}", 0.7),
    "receiver": ("name the receiver `{bare}` in every {members}", 0.2),
}
_SHARED = {
    ("type", "suffix"): ("extends", "decorator", "says", "modifier"),
    ("type", "prefix"): ("decorator", "says"),
    ("type", "extends"): ("decorator", "suffix", "says", "defines", "extends", "modifier"),
    ("type", "decorator"): ("decorator", "extends", "suffix"),
    ("type", "folder"): ("extends", "decorator", "says", "defines"),
    ("function", "decorator"): ("decorator", "calls"),
    ("function", "declares"): ("calls", "decorator"),
    ("function", "prefix"): ("first",),
    ("function", "suffix"): ("calls", "decorator", "says"),
    ("function", "holder"): ("decorator", "calls", "documented", "receiver", "says"),
    ("function", "returns"): ("calls", "decorator", "first"),
    ("field", "decorator"): ("decorator",),
    ("field", "returns"): ("decorator",),
    ("field", "holder"): ("decorator",),
}
"""For each way in which declarations can be siblings, the traits that are worth a rule when they share them."""


class _Likeness(NamedTuple):
    recipe: Recipe
    shared: str
    members: frozenset[int]


def siblings(corpus: Corpus) -> Iterator[Recipe]:
    found = [
        likeness
        for role, kind in _POPULATIONS
        for trait, values in _groups(corpus, role, kind).items()
        for likeness in _likenesses(corpus, role, kind, trait, values)
    ]
    kept: list[_Likeness] = []
    for one in sorted(found, key=lambda one: (-one.recipe.rank * log(one.recipe.conforming), one.recipe.id)):
        if not any(_repeats(one, other) for other in kept):
            kept.append(one)
            yield one.recipe


def _repeats(one: _Likeness, other: _Likeness) -> bool:
    """The same declarations, seen as another family or for a like trait."""
    traits = {likeness.shared.partition("=")[0].replace("suffix", "extends") for likeness in (one, other)}
    is_same_advice = one.shared == other.shared and not one.shared.startswith("decorator")
    return is_same_advice or (len(traits) == 1 and len(one.members & other.members) >= _SAME_MEMBERS * len(one.members))


def _rows(corpus: Corpus, role: Role, condition: Condition) -> frozenset[int]:
    table = corpus.table
    return frozenset(row for row in table.select(condition) if table.places[row][0][0] in corpus.by_role[role])


def _groups(corpus: Corpus, role: Role, kind: str) -> dict[str, list[str]]:
    """For each way of being siblings, the values that enough declarations have."""
    table = corpus.table
    # Only decorators are told of in tests, so there only the decorated are worth a look.
    rows = _rows(corpus, role, {"kind": kind, "decorator": "*"} if role == "test" else {"kind": kind})
    sizes = Counter(chain.from_iterable(table.rows[row] * min(len(table.places[row]), _BAR.files) for row in rows))
    groups = defaultdict(list)
    for pair in sorted(pair for pair, size in sizes.items() if size >= _BAR.files):
        trait, _, value = pair.partition("=")
        has_keyword = trait == "decorator" and "(" in value and value not in _TELLING_DERIVES
        if (kind, trait) in _SHARED and not has_keyword and (value == "Exception" or not _says_nothing(corpus, pair)):
            groups[trait].append(value)
    return groups


def _likenesses(corpus: Corpus, role: Role, kind: str, trait: str, values: list[str]) -> Iterator[_Likeness]:
    table, shared = corpus.table, _SHARED[kind, trait]
    everyone: Condition = (
        {"kind": kind} | _ELIGIBLE.get(kind, {}) | _ELIGIBLE.get(kind if kind == "field" else trait, {})
    )
    rows = _rows(corpus, role, everyone)
    namespaces = table.select({"modifier": "module"})
    for value in values:
        pair = f"{trait}={value}"
        members = rows.intersection(table.index[pair]).difference(namespaces)
        if len(table.parts_with(members)) < _BAR.files:
            continue
        names = {name for row in members for name in corpus.values_at(row, "declares")}
        if len(names) < _BAR.files and (
            trait in ("prefix", "suffix", "folder") or (kind, trait) == ("function", "returns")
        ):
            continue  # One method of an interface many times over, or one type opened again and again.
        is_scattered = (
            trait == "folder"
            and len({corpus.paths[part].partition(f"{value}/")[0] for part in table.parts_with(members)}) > 1
        )
        starts = ("says=", "decorator=") if is_scattered else tuple(f"{name}=" for name in shared)
        sample = sorted(members)[:: len(members) // _SAMPLE + 1]
        seen = Counter(other for row in sample for other in table.rows[row] if other.startswith(starts))
        likely = (other for other in seen if seen[other] >= len(sample) / 2)
        counts = {other: len(members.intersection(table.index[other])) for other in likely}
        candidates = []
        for other, count in counts.items():
            if count >= _FIRST_LOOK * len(members) and other != pair and _is_news(corpus, role, pair, other):
                elsewhere = len(rows.intersection(table.index[other])) - count
                share = _FIRST_LOOK if other == "documented=yes" else _MAX_SHARE_ELSEWHERE
                if elsewhere <= share * (len(rows) - len(members)):
                    direct = len(corpus.meeting({"kind": "supertype", "name": other.removeprefix("extends=")}))
                    if direct < _DIRECT and other.startswith("extends=") and OWN in other:
                        continue  # A root that nobody derives from by name.
                    candidates.append(
                        (-count if other.startswith("says=") else elsewhere, -direct, "(" not in other, other)
                    )
        told = set()
        for *_, other in sorted(candidates):  # Of several bases or decorators, the most telling, then the nearest.
            if (name := other.partition("=")[0]) not in told:
                claim = _claim(corpus, role, everyone | {trait: value}, kind, pair, other)
                for recipe in settle(corpus, claim):
                    told.add(name)
                    yield _Likeness(recipe, other, members)


def _is_news(corpus: Corpus, role: Role, group: str, shared: str) -> bool:
    """Whether a newcomer could fail to guess it, and would not be told at once by the compiler or the library."""
    (_, family), (trait, value) = group.split("=", 1), shared.split("=", 1)
    if _says_nothing(corpus, shared) or value.startswith("derive") or (role == "test" and trait != "decorator"):
        return False
    if group.startswith("extends") and trait in ("extends", "defines"):
        # A library's base is reached through the project's own; a base of the project's asks for members.
        if trait == "extends":
            return OWN not in family and OWN in value and corpus.family != "rust"
        return OWN in family and corpus.family in _OPEN
    if trait == "documented":
        return value == "yes"
    if trait == "first":
        return OWN in value
    if trait == "calls":
        is_product = last_name(family) in value.rpartition(OWN)[2].split(".")
        return OWN in value and not is_product and family not in ("init", "__init__", "constructor")
    if trait == "extends":
        return OWN in value or (corpus.family != "rust" and not last_name(value).endswith(family))
    if trait == "suffix":
        return OWN in family or not family.endswith(value)
    if trait == "defines":
        return corpus.family in (*_OPEN, "php", "go")  # Where no type needs to name its interface.
    is_same_library = group.startswith("decorator") and (
        value.startswith(family) or (OWN not in value and value[:9] == family[:9])
    )
    is_part_of_signature = group.startswith(("declares", "folder")) and OWN not in value and corpus.family == "python"
    return not (trait == "decorator" and (is_same_library or is_part_of_signature))


def _says_nothing(corpus: Corpus, pair: str) -> bool:
    """What the compiler insists on anyway, or nearly every type has."""
    trait, _, value = pair.partition("=")
    if trait == "defines":
        return value.startswith("__") and value.endswith("__")
    if trait == "modifier":
        return value not in ("final", "sealed")
    if trait == "decorator":
        return last_name(value.partition("(")[0]) in (*_COMPILER_CHECKS, "derive") and value not in _TELLING_DERIVES
    return trait == "extends" and last_name(value) in _EMPTY_BASES


def _claim(corpus: Corpus, role: Role, when: Condition, kind: str, group: str, shared: str) -> Claim:
    def fill(template: str, pair: str, **more: str) -> str:
        trait, _, value = pair.partition("=")
        name = shown(value, corpus.family)
        is_annotation = trait == "decorator" and corpus.family not in ("rust", "csharp")
        return template.format(name=code(f"@{name[1:-1]}") if is_annotation else name, bare=code(value)[1:-1], **more)

    trait, _, value = shared.partition("=")
    members = fill((_FIELDS if kind == "field" else _MEMBERS)[group.partition("=")[0]], group, kind=kind)
    order, weight = _ORDERS[trait]
    family = last_name(group.partition("=")[2])
    is_guessable = last_name(value).endswith(family) or (trait == "suffix" and family.endswith(value))
    is_guessable |= trait == "extends" and group.startswith(("extends", "decorator"))
    share = 0.88 if trait == "says" else 0.98 if group.startswith("holder") else _BAR.share
    return Claim(
        family="sibling",
        subject=" ".join(pair.replace("=", " ").rpartition("/")[2] for pair in (group, shared, role, kind)),
        dimension="testing-quality" if role == "test" else "design-patterns",
        do=fill(order, shared, members=members),
        weight=weight * (0.55 if role == "test" or is_guessable else 1),
        check=FactCheck(when, {trait: value}),
        roles=(role,),
        bar=_BAR._replace(share=share),
        home=(home_of(value),) if trait == "extends" and OWN in value else (),  # A base does not derive from itself.
    )
