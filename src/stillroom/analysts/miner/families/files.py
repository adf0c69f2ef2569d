"""Whole files: those that are generated, and the licence header that the others begin with."""

import re
from collections import Counter
from collections.abc import Iterator
from posixpath import dirname

from stillroom.analysts.miner.claims import Claim, recipe_for
from stillroom.analysts.miner.codebase import Codebase, cited, ranked
from stillroom.analysts.miner.wording import places
from stillroom.guard.scope import Scope
from stillroom.knowledge.recipe import Evidence, Recipe

_SAMPLE = 60
_HEADER_SHARE = 0.9
_HEADER_WITHIN = 600
_FROM_FILES = 8
_LICENCE = re.compile(r"(?im)^\W*(copyright\b|spdx-license|licensed (to|under)\b)")


def files(codebase: Codebase) -> Iterator[Recipe]:
    yield from _generated(codebase)
    yield from _licence_header(codebase)


def _generated(codebase: Codebase) -> Iterator[Recipe]:
    known = codebase.sources.files
    generated = [path for path in codebase.committed if codebase.roles[path] == "generated" and known[path].generated]
    generated = [path for path in generated if not re.search(r"(^|/)(tests?|testdata|fixtures|docs)/", path)]
    in_folder, all_in_folder = Counter(map(dirname, generated)), Counter(map(dirname, known))
    is_whole = {folder: folder and count == all_in_folder[folder] > 1 for folder, count in in_folder.items()}
    if found := ranked(Counter(dirname(path) if is_whole[dirname(path)] else path for path in generated)):
        claim = Claim(
            family="file",
            subject="generated",
            dimension="agent-guidelines",
            do=f"never edit generated code by hand: {places(found)}",
            why="They say that they are generated, so the next run of the generator would undo an edit.",
            weight=0.7,
        )
        yield recipe_for(None, claim, Scope(), tuple(Evidence(path, 1) for path in generated[:3]), len(generated))


def _licence_header(codebase: Codebase) -> Iterator[Recipe]:
    source = [
        path for path in codebase.committed if codebase.roles[path] == "source" and codebase.sources.files[path].size
    ]
    sample = source[:: len(source) // _SAMPLE + 1]
    found = {path: _LICENCE.search(codebase.text(path), 0, _HEADER_WITHIN) for path in sample}
    headed = [cited(path, at) for path, at in found.items() if at]
    if len(headed) >= max(_FROM_FILES, _HEADER_SHARE * len(sample)):
        claim = Claim(
            family="file",
            subject="licence header",
            dimension="coding-standards",
            do=f"begin each new source file with the licence header, as in {places([headed[-1].file])}",
            why=f"{len(headed)} of {len(sample)} files, taken evenly from the whole tree, have one.",
            weight=0.6,
        )
        yield recipe_for(None, claim, Scope(), tuple(headed[:3]), len(headed), len(sample) - len(headed))
