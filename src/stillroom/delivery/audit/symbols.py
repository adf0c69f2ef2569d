"""Stale symbols: those that the repository once defined, and that no code names any more."""

from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice

from stillroom.delivery.audit.model import Claim, Stale
from stillroom.delivery.audit.repository import Repository, Sighting
from stillroom.graph.scan import current_graph
from stillroom.syntax.facts import LOCAL_KINDS
from stillroom.syntax.languages import language_name
from stillroom.syntax.parsing import parse_text

_WORD = r"[\w$]+"
_MOST_FILES = 40
"""Of those that named a symbol in one commit, how many are parsed in search of its definition."""
_ALIKE_NAMES = 0.85


def stale_symbols(repository: Repository, claims: list[Claim]) -> Iterator[Stale]:
    missing = {name for claim in claims for name in claim.mention.name.split(".") if name not in repository.words}
    defined = _once_defined(repository, missing, {claim.file for claim in claims}) if missing else {}
    if not defined:
        return
    names = set(current_graph(repository.workspace).table("entities", ["name"])["name"])
    successors = {name: _successor(repository, name, seen, names) for name, seen in defined.items()}
    for claim in claims:
        for name in islice(filter(defined.__contains__, claim.mention.name.split(".")), 1):
            successor = successors[name] and claim.mention.text.replace(name, successors[name])
            yield claim.stale(f"is no longer defined (it was in {defined[name].path})", successor)


def _once_defined(repository: Repository, missing: set[str], files: set[str]) -> dict[str, Sighting]:
    defined: dict[str, Sighting] = {}
    parsed: set[str] = set()
    for commit in repository.probes(files):
        sought = sorted(missing - defined.keys())
        sources = [seen for seen in repository.sightings(commit, sought) if language_name(seen.path)] if sought else []
        for name in sought:
            for seen in islice((seen for seen in sources if name in seen.text), _MOST_FILES):
                if name not in defined and seen.text not in parsed:
                    parsed.add(seen.text)
                    defined = dict.fromkeys(missing & _definitions(seen), seen) | defined
    return defined


def _definitions(seen: Sighting) -> set[str]:
    _, facts = parse_text(seen.path, seen.text)
    return {symbol.name for symbol in facts.symbols if symbol.kind not in LOCAL_KINDS}


def _successor(repository: Repository, name: str, seen: Sighting, names: set[str]) -> str:
    renamed = repository.replacement(name, seen, names, _WORD)
    return renamed or "".join(get_close_matches(name, names, 1, _ALIKE_NAMES))
