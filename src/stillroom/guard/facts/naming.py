"""The names by which checks refer to things, and the shapes of names."""

import re
from functools import lru_cache

from stillroom.graph.resolve.unit import Def
from stillroom.graph.resolve.values import Named, Object, Outside, Union, Value
from stillroom.syntax.facts import LOCAL_KINDS

UNKNOWN = "?."
"""Before the name of a method whose receiver has no known type."""
OWN = "::"
"""Between the file and the qualified name of something that the repository defines."""
_WORD = re.compile(r"[A-Z]{2,}s?(?![a-z])\d*|[A-Z]?[a-z]+\d*|[A-Z]\d*")
_CASES = {
    "snake_case": re.compile(r"[a-z0-9]+(_[a-z0-9]+)+"),
    "kebab-case": re.compile(r"[a-z0-9]+(-[a-z0-9]+)+"),
    "camelCase": re.compile(r"[a-z][a-z0-9]*[A-Z][A-Za-z0-9]*"),
    "UPPER_CASE": re.compile(r"[A-Z0-9]+(_[A-Z0-9]+)+"),
    "PascalCase": re.compile(r"[A-Z][a-z0-9]+[A-Z][A-Za-z0-9]*"),
}


def name_of(value: Value) -> str:
    """`os.path.join` for something from outside, `src/db.py::Pool.get` for the repository's own; else empty."""
    if type(value) is Outside:
        return value.name.removeprefix("node:")
    if type(value) is Object:
        return own_name(value.type)
    if type(value) is Named:
        return own_name(value.defs[0])
    return name_of(value.options[0]) if type(value) is Union else ""


def own_name(definition: Def) -> str:
    unit = definition.unit
    qualified = None if definition.kind in LOCAL_KINDS else unit.entities.get(definition.index)
    return f"{unit.path}{OWN}{qualified}" if qualified else ""


def last_name(name: str) -> str:
    return name.rpartition(OWN)[2].rpartition(".")[2]


@lru_cache(maxsize=50_000)
def words_in(name: str) -> list[str]:
    return _WORD.findall(name)


@lru_cache(maxsize=50_000)
def case_of(name: str) -> str:
    """Empty for a name of one word, which shows no convention."""
    name = name.strip("_$#")
    return next((case for case, shape in _CASES.items() if shape.fullmatch(name)), "")
