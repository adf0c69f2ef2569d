"""From a name as someone typed it to the entities that it means."""

import re

from stillroom.errors import UsageError
from stillroom.graph.questions.lookup import CONFORMS, INHERITS, Lookup, unnumbered

MAX_SYMBOL_LENGTH = 2_000
MAX_CANDIDATES = 20
_SUGGESTIONS = 5
_SEPARATORS = re.compile(r"(?:::|->|[/\\.]|(?<=\w)#(?!\d))+")
_ARGUMENTS = re.compile(r"(?<=\w)\([^()]*\)$")
_FILE_ENDING = re.compile(r"(/(__init__|index|mod))?\.\w+$")


class AmbiguousSymbolError(UsageError):
    pass


class UnknownSymbolError(UsageError):
    pass


def find(lookup: Lookup, symbol: str) -> list[int]:
    """One entity, or the overloads of one. A symbol is a name, qualified as far as needed, a file, or `file:line`."""
    symbol = symbol.strip().replace("\\", "/").removeprefix("./")
    if not 0 < len(symbol) <= MAX_SYMBOL_LENGTH:
        raise UsageError(f"name a symbol in 1 to {MAX_SYMBOL_LENGTH:,} characters, such as `Session.save`")
    if place := re.fullmatch(r"(.+\.\w+):(\d{1,9})", symbol):
        matches = [_at_line(lookup, lookup.ids[find(lookup, place[1])[0]], int(place[2]))]
    else:
        ways = _by_path, _by_name, _inherited, _component
        # Brackets can be part of a name, as in `TEST(Suite, Case)`.
        spellings = dict.fromkeys((symbol, _ARGUMENTS.sub("", symbol)))
        matches = next(filter(None, (way(lookup, spelling) for spelling in spellings for way in ways)), [])
    if not matches:
        raise UnknownSymbolError(f"no symbol `{symbol}` in the graph; {_suggestions(lookup, symbol)}")
    matches = list(dict.fromkeys(body for match in matches for body in _bodies(lookup, match)))
    # A type's name also names its constructors and its extensions.
    named = set(matches)
    own = [m for m in matches if lookup.kinds[m] != "extension" and not _constructs(lookup, m, named)]
    groups: dict[str, list[int]] = {}
    for entity in own or matches:
        key = lookup.place(entity).name if entity in lookup.reopened else unnumbered(lookup.ids[entity])
        groups.setdefault(key, []).append(entity)
    if len(groups) > 1:
        raise AmbiguousSymbolError(_candidates(lookup, symbol, [group[0] for group in groups.values()]))
    return next(iter(groups.values()))


def _by_path(lookup: Lookup, symbol: str) -> list[int]:
    """A file or an id, from the root or by the end of its path."""
    if "." not in symbol:
        return []
    holding = [(entity, name) for entity, name in enumerate(lookup.ids) if symbol in name]
    exact = [entity for entity, name in holding if symbol in (name, unnumbered(name))]
    return exact or [entity for entity, name in holding if unnumbered(name).endswith(f"/{symbol}")]


def _by_name(lookup: Lookup, symbol: str) -> list[int]:
    file, _, rest = symbol.partition("::")
    if "." not in file or not rest:
        file, rest = "", symbol
    wanted = "." + _SEPARATORS.sub(".", rest).strip(".")
    last = wanted.rpartition(".")[2]
    places = ((entity, lookup.place(entity)) for entity in lookup.perhaps_named(last))
    return [
        entity
        for entity, place in places
        if place.kind != "module" and f".{place.name}".endswith(f".{last}")
        if not file or f"/{place.file}".endswith(f"/{file}")
        if any(f".{prefix}.{place.name}".replace("/", ".").endswith(wanted) for prefix in _prefixes(place.file))
    ]


def _inherited(lookup: Lookup, symbol: str) -> list[int]:
    """For `Type.member`, the member of the nearest supertypes that have one."""
    *owner, member = _SEPARATORS.split(symbol)
    types = set(_by_name(lookup, ".".join(owner))) if owner else set()
    members = {entity: lookup.place(entity).name for entity in _by_name(lookup, member)}
    seen = set(types)
    while types and members:
        types = {lookup.targets[link] for link in lookup.links_from(types, INHERITS, CONFORMS)} - seen
        seen |= types
        names = {f"{lookup.place(base).name}.{member}" for base in types}
        if found := [entity for entity, name in members.items() if name in names]:
            return [entity for entity in found if lookup.parents[entity] in types] or found
    return []


def _component(lookup: Lookup, symbol: str) -> list[int]:
    """A single-file component has no name but its file's."""
    return _by_path(lookup, f"{symbol}.vue") + _by_path(lookup, f"{symbol}.svelte")


def _bodies(lookup: Lookup, entity: int) -> list[int]:
    """Calls lead to a function's body, so that is what its prototype means."""
    if entity not in lookup.prototypes:
        return [entity]
    place = lookup.place(entity)
    namesakes = (other for other in _by_name(lookup, place.name) if other not in lookup.prototypes)
    same = [other for other in namesakes if (lookup.place(other).name, lookup.kinds[other]) == (place.name, place.kind)]
    return same or [entity]


def _prefixes(file: str) -> tuple[str, str]:
    """A name is qualified by its file in some languages, and by its folder in others."""
    return _FILE_ENDING.sub("", file), file.rpartition("/")[0]


def _at_line(lookup: Lookup, file: str, line: int) -> int:
    inside = (entity for entity, name in enumerate(lookup.ids) if name == file or name.startswith(f"{file}::"))
    around = [entity for entity in inside if lookup.lines[entity] <= line <= lookup.end_lines[entity]]
    if not around:
        raise UnknownSymbolError(f"{file} has no line {line}; name a line of a definition")
    return max(around, key=lambda entity: (lookup.lines[entity], lookup.kinds[entity] != "module"))


def _candidates(lookup: Lookup, symbol: str, entities: list[int]) -> str:
    places = sorted(map(lookup.place, entities), key=lambda place: (place.file in lookup.test_files, place.id))
    lines = [f"  {place.id}  ({place.kind}, line {place.line})" for place in places[:MAX_CANDIDATES]]
    more = [f"  and {len(places) - MAX_CANDIDATES:,} more"] * (len(places) > MAX_CANDIDATES)
    return "\n".join([f"`{symbol}` names {len(places):,} things; ask again with one of these:", *lines, *more])


def _suggestions(lookup: Lookup, symbol: str) -> str:
    from difflib import get_close_matches

    parts = _SEPARATORS.split(symbol.rpartition("::")[2])
    known = {".".join(unnumbered(name.partition("::")[2]).split(".")[-min(len(parts), 2) :]) for name in lookup.ids}
    spellings = {name.lower(): name for name in sorted(known)}
    near = get_close_matches(".".join(parts[-2:]).lower(), spellings, _SUGGESTIONS, 0.7)
    near = near or sorted((name for name in spellings if name and parts[-1].lower() in name), key=len)[:_SUGGESTIONS]
    if not near:
        return "name a function, type or file that this repository defines"
    return "did you mean " + ", ".join(f"`{spellings[name]}`" for name in near) + "?"


def _constructs(lookup: Lookup, entity: int, types: set[int]) -> bool:
    return lookup.kinds[entity] == "constructor" and lookup.parents[entity] in types
