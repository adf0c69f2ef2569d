"""What competes with what in each ecosystem, as data. The repository picks the winners."""

import tomllib
from functools import cached_property
from pathlib import Path
from posixpath import basename
from typing import Any, NamedTuple

import msgspec

from stillroom.analysts.miner.support import KNOWN, LENIENT, STRICT, Bar, avoidance
from stillroom.graph.sources import Sources
from stillroom.guard.facts.check import Condition, FactCheck
from stillroom.guard.facts.naming import words_in
from stillroom.guard.scope import Role
from stillroom.knowledge.packs import packs_of

_FOLDER = Path(__file__).parent / "data"


class Option(NamedTuple):
    label: str
    patterns: list[str]


class Entry(msgspec.Struct, kw_only=True, forbid_unknown_fields=True, dict=True):
    id: str
    dimension: str
    title: str
    """An order, in lower case. `{}` stands for the winner."""
    why: str = ""
    weight: float = 0.7
    """How much it matters to a newcomer."""
    roles: tuple[Role, ...] = ("source", "test")
    when: Condition = {}
    linted: str = ""
    """Words that show, in a linter's settings, that the linter sees to this."""
    once: bool = False
    """The choice is made for a whole file. So are all those of tests, where a file's own style is the one to follow."""
    lenient: bool = False
    """Projects that have this rule are known to keep many exceptions to it."""
    strict: bool = False
    """Most code leans this way, so that only nearly all of it shows a rule."""
    rate: float = 0
    """For doing without something: of the files that have the chance, the share that use it in other projects."""
    pooled: bool = False
    """Production code and tests vote together."""
    echoes: str = ""
    """An earlier entry of its kind. Where that is a rule, this one is little news."""

    @property
    def is_by_file(self) -> bool:
        return self.once or bool(self.rate) or self.roles == ("test",)

    @property
    def bar(self) -> Bar:
        return avoidance(self.rate) if self.rate else LENIENT if self.lenient else STRICT if self.strict else KNOWN


class Rivals(Entry, kw_only=True):
    """Each option is `[label = ]pattern…`; with no label, the first pattern serves."""

    trait: str = "name"
    options: list[str] = []
    usual: list[str] = []
    """What a newcomer would reach for anyway, and so says little by winning."""
    losers: list[str] = []
    """What is never recommended."""
    own: str = ""
    """A regular expression for the names of in-house code that does the same job, or a key of `Tables.own`."""
    needs: dict[str, str] = {}
    """For a pattern that any method of that name would fit, the library that must be there for it to win."""
    exact: bool = False
    """A name does not stand for its members too."""
    exclusive: bool = True
    """If not, the `options` do not compete with each other, but only with the rest."""
    contrast: bool = True
    """Whether the title names the loser."""

    @cached_property
    def choices(self) -> dict[str, Option]:
        return {text: self._parse(text) for text in (*self.losers, *self.usual, *self.options)}

    def _parse(self, text: str) -> Option:
        label, _, words = text.rpartition(" = ")
        patterns = _names(words) if self.trait == "name" and not self.exact else words.split()
        return Option(label or f"`{words.split()[0]}`", patterns)


class Habit(Entry, kw_only=True):
    """A check that becomes a rule where the code already keeps it. `{}` stands for what conforming sites have."""

    expect: Condition = {}
    forbid: Condition = {}

    @property
    def check(self) -> FactCheck:
        return FactCheck(self.when, self.expect, self.forbid, self.is_by_file)


class Capability(msgspec.Struct, forbid_unknown_fields=True):
    """Something that a careful project keeps in one place."""

    id: str
    dimension: str
    names: str
    does: str = ""
    """What code that uses it does, for a rule that confines it. Without this it is only worth wrapping."""
    platform: bool = False
    """It ties code to one platform, so a package that nearly does without it means to."""

    @property
    def patterns(self) -> list[str]:
        return _names(self.names)


class Helper(msgspec.Struct, forbid_unknown_fields=True):
    """A job for which projects often have a function of their own, to be called in the place of the usual one."""

    does: str
    dimension: str
    named: str
    """A regular expression for its name, in lower case and without underscores."""
    replaces: str
    needs: str = ""
    """A module that the code must import, for what is replaced to be a temptation."""
    role: Role = "source"


class Tables(msgspec.Struct, forbid_unknown_fields=True):
    rivals: list[Rivals] = []
    habits: list[Habit] = []
    capabilities: list[Capability] = []
    helpers: list[Helper] = []
    everyday: str = ""
    """A regular expression for the outside names that are too basic for any function to be their wrapper."""
    frameworks: dict[str, str] = {}
    """For each edge of a program, such as its interface, the libraries that its core is often kept free of."""
    own: dict[str, str] = {}
    """Regular expressions that the `own` of several languages' rivals share."""
    homes: dict[str, str] = {}
    """For a capability's id, the words by which a project names the file that it keeps it in."""

    def is_home(self, path: str, capability: Capability) -> bool:
        folder, _, name = f"/{path}".rpartition("/")
        name = name.partition(".")[0]
        words = words_in(basename(folder) if name in ("__init__", "index", "mod", "lib") else name)
        return not set(self.homes.get(capability.id, "").split()).isdisjoint(map(str.lower, words))


def tables_for(family: str, languages: set[str], sources: Sources) -> Tables:
    own, common = read_tables(family), read_tables("common")
    packs = [pack for pack in packs_of(sources) if not languages.isdisjoint(pack.languages)]
    added = msgspec.convert([group for pack in packs for group in pack.rivals], list[Rivals])
    rivals, habits = own.rivals + added + common.rivals, own.habits + common.habits
    return msgspec.structs.replace(own, rivals=rivals, habits=habits, own=common.own, homes=common.homes)


def read_tables(name: str) -> Tables:
    return msgspec.convert(read_data(f"rivals/{name}"), Tables)


def read_data(name: str) -> dict[str, Any]:
    """Empty for a language that has no tables."""
    path = _FOLDER / f"{name}.toml"
    return tomllib.loads(path.read_text("utf-8")) if path.exists() else {}


def _names(words: str) -> list[str]:
    """A plain name stands for its members too."""
    return [word if {"*", "<", "!"} & set(word) else f"{word}.*" for word in words.split()]
