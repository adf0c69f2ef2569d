"""Registers: files that name nearly everything in a folder, and that the commits which added to it changed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from posixpath import basename

from stillroom.analysts.miner.claims import Claim, recipe_for, tool_at
from stillroom.analysts.miner.codebase import Codebase, ranked
from stillroom.analysts.miner.families.changes import BY_TOOL, CHANGELOG, PROSE
from stillroom.analysts.miner.wording import place, places
from stillroom.guard.scope import Scope
from stillroom.knowledge.recipe import Evidence, Recipe
from stillroom.source.paths import folders_above

_MAX_FILES = 30
"""A larger commit is a move or an import."""
_FROM_MODULES = 5
_RECENT_COMMITS = 8
_SHARE = 0.7
_SHARE_IN_PROSE = 0.9
"""Prose mentions many a name by chance."""
_BARREL = re.compile(r"/(index\.\w+|__init__\.py)$")


def registers(codebase: Codebase) -> Iterator[Recipe]:
    modules = _modules(codebase) if codebase.history else {}
    additions = _additions(codebase, modules)
    told: set[str] = set()
    for folder in sorted(additions, key=lambda folder: (-len(additions[folder]), -len(folder), folder)):
        commits = additions[folder][:_RECENT_COMMITS]
        counts = Counter(path for commit in commits for path in commit - told)
        edited = (path for path in ranked(counts) if counts[path] >= max(_FROM_MODULES, _SHARE * len(commits)))
        lists = [path for path in edited if _is_register(codebase, path, folder, set(modules[folder].values()))]
        if lists and not tool_at(folder):
            told.update(lists)
            kept, widest = counts[lists[-1]], _widest_listed(codebase, lists, folder, modules)
            claim = Claim(
                family="change",
                subject=f"register {folder}",
                dimension="agent-guidelines",
                do=f"when you add a module to {place(widest)}, list it in {places(lists)}",
                why=f"At least {kept} of the last {len(commits)} commits that added one did.",
                weight=0.3 if all(_BARREL.search(path) for path in lists) else 0.7,
            )
            evidence = tuple(Evidence(path, 1) for path in lists[:3])
            yield recipe_for(None, claim, Scope(paths=(widest,)), evidence, kept, len(commits) - kept)


def _modules(codebase: Codebase) -> dict[str, dict[str, str]]:
    """For each folder and each file below it, the module that the file is in: a child or, with few of those, itself."""
    modules: dict[str, dict[str, str]] = defaultdict(dict)
    for path, role in codebase.roles.items():
        for folder in filter(None, folders_above(path) if role == "source" else ()):
            modules[folder][path] = path[len(folder) + 1 :].partition("/")[0].partition(".")[0]
    return {
        folder: files if len(set(files.values())) >= _FROM_MODULES else {path: basename(path) for path in files}
        for folder, files in modules.items()
    }


def _additions(codebase: Codebase, modules: dict[str, dict[str, str]]) -> dict[str, list[set[str]]]:
    """For each folder, what the commits that began a module in it edited, the newest first."""
    additions: dict[str, list[set[str]]] = defaultdict(list)
    begun: set[tuple[str, str]] = set()
    for commit in reversed(codebase.history):
        added = [one.path for one in commit.changes if one.status == "A" and codebase.roles.get(one.path) == "source"]
        new = {(folder, modules[folder][path]) for path in added for folder in folders_above(path) if folder} - begun
        begun |= new
        edited = {one.path for one in commit.changes if one.status == "M" and one.path in codebase.paths}
        for folder in {folder for folder, _ in new if edited and len(commit.changes) <= _MAX_FILES}:
            additions[folder].insert(0, edited)
    return additions


def _widest_listed(codebase: Codebase, lists: list[str], folder: str, modules: dict[str, dict[str, str]]) -> str:
    """A build's list of files covers more than the folder that happened to grow."""
    for above in filter(None, folders_above(folder)):
        others = {basename(path) for path in modules[above].keys() - modules[folder].keys()}
        if others and not all(_is_register(codebase, path, above, others) for path in lists):
            break
        folder = above if others else folder
    return folder


def _is_register(codebase: Codebase, path: str, folder: str, names: set[str]) -> bool:
    if path in codebase.roles:  # Any user of the modules names them; a register is named for doing so.
        stem = basename(path).partition(".")[0]
        is_named = _BARREL.search(path) or stem.startswith(basename(folder)) or "regist" in stem.lower()
        may_be = bool(is_named) and codebase.roles[path] == "source"
    else:
        may_be = path.endswith(".pbxproj") or not (CHANGELOG.search(path) or BY_TOOL.search(path))
    share = _SHARE_IN_PROSE if path.endswith(PROSE) else _SHARE
    return may_be and sum(name in codebase.text(path) for name in names) >= share * len(names)
