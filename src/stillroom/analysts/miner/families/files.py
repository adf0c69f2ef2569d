"""Whole files: those that are generated, and the headers and comments that the others all have."""

import re
from collections import Counter
from collections.abc import Iterator
from posixpath import dirname

import msgspec

from stillroom.analysts.miner.claims import Claim, recipe_for
from stillroom.analysts.miner.codebase import ASIDE, Codebase, cited, ranked
from stillroom.analysts.miner.tables import read_data
from stillroom.analysts.miner.wording import places
from stillroom.guard.scope import Scope
from stillroom.knowledge.recipe import Evidence, Recipe

_NAMED = 3
_SAMPLE = 150
_FROM_FILES = 8
_NOT_IN_EVERY_FILE = 0.7


class _Mark(msgspec.Struct, forbid_unknown_fields=True):
    subject: str
    order: str
    pattern: str
    role: str = "source"
    suffixes: tuple[str, ...] = ("",)
    share: float = 0.9
    """Of the files with that role and suffix, how many must have it."""
    weight: float = 0.55


def files(codebase: Codebase) -> Iterator[Recipe]:
    yield from _generated(codebase)
    for mark in msgspec.convert(read_data("marks")["marks"], list[_Mark]):
        yield from _marked(codebase, mark)


def _generated(codebase: Codebase) -> Iterator[Recipe]:
    known = codebase.sources.files
    generated = [path for path in codebase.committed if codebase.roles[path] == "generated" and known[path].generated]
    generated = [path for path in generated if not ASIDE.search(path) and not codebase.supports_tests(path)]
    if generated:
        folders = ranked(Counter(dirname(path) or "." for path in generated))
        named = places(generated) if len(generated) <= _NAMED else f"the files in {places(folders)} that say so"
        claim = Claim(
            family="file",
            subject="generated",
            dimension="agent-guidelines",
            do=f"never edit generated code by hand: {named}",
            why="They say that they are generated, so the next run of the generator would undo an edit.",
            weight=0.7,
        )
        yield recipe_for(None, claim, Scope(), tuple(Evidence(path, 1) for path in generated[:3]), len(generated))


def _marked(codebase: Codebase, mark: _Mark) -> Iterator[Recipe]:
    """Comments are not among the facts, so this reads files: a sample of them, taken evenly from the whole tree."""
    known = codebase.sources.files
    paths = [
        path
        for path in codebase.committed
        if codebase.roles[path] == mark.role
        and path.endswith(mark.suffixes)
        and known[path].size
        and not ASIDE.search(path)
    ]
    sample = paths[:: len(paths) // _SAMPLE + 1]
    found = {path: re.search(mark.pattern, codebase.text(path), re.MULTILINE) for path in sample}
    marked = [cited(path, at) for path, at in found.items() if at]
    if len(marked) >= max(_FROM_FILES, mark.share * len(sample)):
        claim = Claim(
            family="file",
            subject=mark.subject,
            dimension="testing-quality" if mark.role == "test" else "coding-standards",
            do=mark.order,
            why=f"{len(marked)} of the {len(sample)} files that were read do.",
            weight=mark.weight,
        )
        # Where not every file has the need, one that lacks the mark is no exception.
        exceptions = len(sample) - len(marked) if mark.share > _NOT_IN_EVERY_FILE else 0
        reach = min(1, 0.4 + len(paths) / sum(role == mark.role for role in codebase.roles.values()))
        yield recipe_for(None, claim, Scope(), tuple(marked[:3]), len(marked), exceptions, reach)
