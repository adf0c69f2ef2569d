"""A module's role, by the votes of its name, its files' and types' names, its imports and its place in the graph."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec

from stillroom.graph.panorama.model import Module

_WEIGHTS = {"name": 0.45, "contents": 0.35, "imports": 0.3, "place": 0.2}
_WORD = re.compile(r"[A-Z]+\d*(?![a-z])|[A-Z]?[a-z\d]+")
_PARENT_SAYS = 0.45
_CORE_SHARE = 0.3


@dataclass
class Clues:
    path: str
    """Without the folders that most of the repository is in, which say nothing of this module."""
    names: list[str]
    """Of its files and its types."""
    imports: list[list[str]]
    """For each file, what it imports from outside."""
    has_main: bool


class _Signs(msgspec.Struct):
    words: str
    imports: str = ""


@cache
def _signs() -> tuple[dict[str, str], dict[str, str]]:
    text = (Path(__file__).parent.parent / "data" / "roles.toml").read_bytes()
    roles = msgspec.toml.decode(text, type=dict[str, _Signs]).items()
    by_word = {word: role for role, signs in roles for word in signs.words.split()}
    return by_word, {name: role for role, signs in roles for name in signs.imports.split()}


def role_of(module: Module, clues: Clues, module_count: int, line_count: int) -> tuple[str, float]:
    """The role, and the share of the possible votes that it won."""
    votes: dict[str, float] = defaultdict(float)

    def vote(voter: str, roles: Iterable[str | None], among: float) -> None:
        for role, count in Counter(filter(None, roles)).items():
            votes[role] += _WEIGHTS[voter] * min(1, count / among)

    *parents, own = (_named_role(part) for part in clues.path.split("/"))
    if own == "test":
        return own, 1.0
    vote("name", [own], 1)
    vote("name", [next(filter(None, reversed(parents)), None)], 1 / _PARENT_SAYS)
    # No module is all of one kind: half of its names or files is a full vote.
    vote("contents", map(_named_role, clues.names), max(len(clues.names) / 2, 3))
    used = (role for names in clues.imports for role in sorted({_imported_role(name) or "" for name in names}))
    vote("imports", used, max(len(clues.imports) / 2, 3))
    is_central = module.fan_in >= max(3, _CORE_SHARE * module_count)
    is_bulk = module.lines >= _CORE_SHARE * line_count
    if module.fan_in > (own == "app" or clues.has_main):
        votes.pop("app", None)  # Others do not build on a program.
    if clues.has_main and module.fan_in <= 1:
        vote("name", ["app"], 1 + 3 * bool(own))
        vote("place", ["app"], 1)
    elif is_bulk:
        vote("name", ["core"], 1 + bool(own))
    else:
        is_leaf = module.fan_in > 1 and not module.fan_out and module.lines * module_count < line_count / 2
        vote("place", ["utility" if is_leaf else "core" if is_central else "feature"], 1)
    role, won = max(sorted(votes.items()), key=lambda item: item[1])
    return role, round(min(1, won), 2)


@cache
def _named_role(name: str) -> str | None:
    """The last word that has a role decides: a `UserViewConfig` is configuration."""
    by_word = _signs()[0]
    words = (word.lower() for word in reversed(_WORD.findall(name)))
    return next(filter(None, (by_word.get(word) or by_word.get(word.removesuffix("s")) for word in words)), None)


@cache
def _imported_role(module: str) -> str | None:
    by_import, name = _signs()[1], module.removeprefix("node:").removeprefix("package:")
    prefixes = (name[: found.start()] for found in re.finditer(r"[./:]|$", name))
    return next(filter(None, map(by_import.get, prefixes)), None)
