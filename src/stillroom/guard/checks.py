"""A check is data, never code: a query on the facts, an ast-grep pattern or rule, an RE2 expression, or a limit."""

from typing import Any, Literal, TypeAlias

import msgspec

from stillroom.guard.facts.check import FactCheck

Matcher: TypeAlias = str | dict[str, Any]
"""An ast-grep pattern, or a whole rule."""
Measure = Literal[
    "methods",
    "members",
    "supertypes",
    "inheritance-depth",
    "function-lines",
    "complexity",
    "nesting",
    "mutual-imports",
    "namesakes",
    "package-initialisers",
    "extension-clashes",
]


class _Check(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag_field="type"):
    pass


class PatternCheck(_Check, frozen=True, tag="pattern"):
    forbid: Matcher
    prefer: Matcher = ""
    """What conforming code looks like. Without it, each file that has no violation counts as conforming."""
    needs: str = ""
    """An RE2 expression. A file whose text does not match it is not parsed."""
    unless: str = ""
    """An RE2 expression. A file whose code matches it has no violation."""
    at_most: int = 0
    """How many matches a file may have."""


class RegexCheck(_Check, frozen=True, tag="regex"):
    forbid: str
    prefer: str = ""
    unless: str = ""
    """A file whose code matches this has no violation."""
    in_text: bool = False
    """Also match inside comments and strings."""


class LimitCheck(_Check, frozen=True, tag="limit"):
    of: Measure
    at_most: int


Check: TypeAlias = FactCheck | PatternCheck | RegexCheck | LimitCheck
