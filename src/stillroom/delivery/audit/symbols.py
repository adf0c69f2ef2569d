"""Stale symbols: those that no code names any more, and that history or the graph shows were the repository's own."""

from collections.abc import Iterator
from difflib import get_close_matches
from functools import cached_property

from stillroom.delivery.audit.model import Claim, Stale
from stillroom.delivery.audit.repository import Repository, Sighting
from stillroom.graph.scan import current_graph
from stillroom.syntax.facts import LOCAL_KINDS
from stillroom.syntax.languages import language_name
from stillroom.syntax.parsing import parse_text

_WORD = r"[\w$]+"
_ALIKE_NAMES, _ALIKE_MEMBERS = 0.85, 0.6


def stale_symbols(repository: Repository, claims: list[Claim]) -> Iterator[Stale]:
    missing = {name for claim in claims for name in claim.mention.name.split(".") if name not in repository.words}
    if not missing or not any(map(language_name, repository.paths)):
        return
    commits = repository.probes({claim.file for claim in claims})
    defined, graph = repository.last_declared(missing, commits, language_name, _definitions), _Graph(repository)
    for claim in claims:
        *owners, last = parts = claim.mention.name.split(".")
        if name := next(filter(defined.__contains__, parts), ""):
            reason = f"is no longer defined (it was in {defined[name].path})"
            successor = repository.replacement(name, defined[name], graph.names, _WORD) or _nearest(name, graph.names)
        elif last not in missing or not claim.mention.certain:
            continue
        elif owners and (members := graph.members(owners[-1])):
            name, reason, successor = last, "is not defined", _nearest(last, members, _ALIKE_MEMBERS)
        elif len(commits) <= 1 and not owners and (successor := _nearest(last, graph.names)):
            name, reason = last, "is not defined"  # With no history, a near namesake is the only sign that it was ours.
        else:
            continue
        yield claim.stale(reason, successor and successor.join(claim.mention.text.rsplit(name, 1)))


class _Graph:
    """Scanned only if it is asked."""

    def __init__(self, repository: Repository) -> None:
        self._workspace = repository.workspace

    @cached_property
    def _entities(self) -> list[tuple[str, str, str, str, str]]:
        return current_graph(self._workspace).table("entities", ["id", "name", "kind", "parent", "signature"]).rows()

    @cached_property
    def names(self) -> set[str]:
        return {name for _, name, kind, _, _ in self._entities if kind != "module"}

    def members(self, owner: str) -> set[str]:
        """Of a class that inherits nothing, and so has no others."""
        named = {key: (kind, header) for key, name, kind, _, header in self._entities if name == owner}
        is_whole = all(kind == "class" and header.rstrip(":{ ").endswith(owner) for kind, header in named.values())
        return {name for _, name, _, parent, _ in self._entities if parent in named} if is_whole else set()


def _definitions(seen: Sighting) -> set[str]:
    _, facts = parse_text(seen.path, seen.text)
    return {symbol.name for symbol in facts.symbols if symbol.kind not in LOCAL_KINDS}


def _nearest(name: str, names: set[str], least: float = _ALIKE_NAMES) -> str:
    return "".join(get_close_matches(name, names, 1, least))
