"""Which files must be resolved again after a change.

Resolution asks for things by name. So an untouched file can resolve differently only if it mentions a name whose
outline changed, or one whose outline mentions such a name, and so on.
"""

import re
from collections.abc import Callable, Iterable

import msgspec

from stillroom.graph.outline import Entry, outline
from stillroom.graph.resolve.index import Index
from stillroom.graph.resolve.unit import Unit
from stillroom.graph.sources import Sources, cache_key
from stillroom.syntax.languages import language_for
from stillroom.syntax.parsing import TreeChangedError

# Past these, finding out what is stale costs about as much as resolving everything.
MAX_STALE_SHARE = 0.25
MAX_CHANGED_NAMES = 60
ALWAYS_WORTH_FINDING_OUT = 100
Imports = Callable[[], Iterable[tuple[str, str]]]
"""Gives each file of before, with each module that it imports."""


def stale_files(sources: Sources, before: Sources, imports: Imports) -> set[str] | None:
    """The files that may not resolve as they did before; None if that may be any of them."""
    if sources.survey.manifests != before.survey.manifests:
        return None
    before.manifests = sources.manifests
    old, new = before.files, sources.files
    changed = {path for path in old.keys() | new.keys() if path not in old or path not in new or old[path] != new[path]}
    limit = max(MAX_STALE_SHARE * len(new), ALWAYS_WORTH_FINDING_OUT)
    if len(changed) > limit:
        return None
    try:
        index = sources.resolver().index
        names = _changed_names(changed, sources, before)
        moved = {path for path in changed if _place(before, path) != _place(sources, path)}
        if moved:
            redirected = _redirected_imports(index, before.resolver().index, imports, set(new) - changed)
            if redirected is None:
                return None
            changed.update(redirected)
            names.update(*redirected.values(), *(_path_names(path, sources, before) for path in moved))
        reached = _reach(names, sources, index, limit)
    except (TreeChangedError, RecursionError):  # The old facts are gone from the cache, or too deep to compare.
        return None
    return None if reached is None else (changed | reached) & new.keys()


def _place(sources: Sources, path: str) -> str | None:
    return sources.summaries[path].namespace if path in sources.files else None


def _changed_names(changed: set[str], sources: Sources, before: Sources) -> set[str]:
    names: set[str] = set()
    for path in changed:
        old, new = _outline(before, path), _outline(sources, path)
        differing = {name for name in old.keys() | new.keys() if old.get(name) != new.get(name)}
        if _place(before, path) != _place(sources, path):
            # Whoever sees its imports has an import of it that now leads elsewhere; its definitions may be seen freely.
            differing = _defined(before, path) | _defined(sources, path)
        names |= differing
    return names


def _outline(sources: Sources, path: str) -> dict[str, Entry]:
    return outline(Unit(path, language_for(path), sources.facts(path))) if path in sources.files else {}


def _defined(sources: Sources, path: str) -> set[str]:
    imported = {imported.alias for imported in sources.facts(path).imports} if path in sources.files else set()
    own = {symbol.name for symbol in sources.facts(path).symbols} if path in sources.files else set()
    return _outline(sources, path).keys() - (imported - own) - {"*"}


def _path_names(path: str, sources: Sources, before: Sources) -> set[str]:
    """The names by which a file that came or went, or a folder with it, can be reached as a module's member."""
    lacking = before if path in sources.files else sources
    parts = path.rpartition(".")[0].split("/")
    names = set(parts[-2:] if parts[-1] in ("__init__", "mod", "index") else parts[-1:])
    for depth in range(1, len(parts)):
        folder = "/".join(parts[:depth]) + "/"
        if not any(other.startswith(folder) for other in lacking.files):
            names.add(parts[depth - 1])
    for side, other in ((sources, before), (before, sources)):
        namespace = _place(side, path)
        if namespace and all(summary.namespace != namespace for summary in other.summaries.values()):
            names.update(re.findall(r"\w+", namespace))
    return names - {"__init__"}


def _redirected_imports(new: Index, old: Index, imports: Imports, kept: set[str]) -> dict[str, set[str]] | None:
    """For each untouched file with imports that now lead elsewhere, the names that they bind."""
    for path in kept:
        family = language_for(path).family
        now, then = new.modules(family), old.modules(family)
        if now.of(path) != then.of(path) or list(now.ambient(path)) != list(then.ambient(path)):
            return None
    redirected: dict[str, set[str]] = {}
    for path, module in imports():
        if path in kept and new.destination(path, module) != old.destination(path, module):
            moved = [imported for imported in new.unit(path).facts.imports if imported.module == module]
            redirected.setdefault(path, set()).update(
                "*" if imported.name == "*" else imported.alias or module.partition(".")[0] for imported in moved
            )
    return redirected


def _reach(names: set[str], sources: Sources, index: Index, limit: float) -> set[str] | None:
    """The files that mention the names, or names that depend on them."""
    outlines: dict[str, dict[str, Entry]] = {}
    fresh = set(names)
    while fresh:
        if "*" in fresh or len(names) > MAX_CHANGED_NAMES:
            return None
        # In the stored facts a name stands whole, with its length before it; in an import's path, between separators.
        needles = [msgspec.msgpack.encode(name) for name in fresh]
        keys = sources.cache.keys_holding(
            needles + [f"{mark}{name}".encode() for name in fresh for mark in (".", "::")]
        )
        paths = {path for path, file in sources.files.items() if cache_key(file) in keys}
        if len(paths | outlines.keys()) > limit:
            return None
        outlines.update((path, outline(index.unit(path))) for path in paths - outlines.keys())
        fresh = {name for path in paths for name, entry in outlines[path].items() if entry.mentions & fresh} - names
        names = names | fresh
    return set(outlines)
