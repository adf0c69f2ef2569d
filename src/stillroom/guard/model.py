"""What the guard is given, and what it gives back."""

from typing import Literal, NamedTuple

import msgspec

from stillroom.guard.checks import Check
from stillroom.guard.scope import Scope

Source = Literal["builtin", "mined", "recipe"]
Level = Literal["error", "warning", "note"]

WHOLE_FILE = 0
"""In the place of a line."""


class Rule(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    id: str
    title: str
    mend: str
    check: Check
    scope: Scope = Scope()
    source: Source = "builtin"
    level: Level = "warning"
    default: bool = True
    """A built-in rule that is mostly noise on good code runs only where the settings enable it."""
    once: bool = False
    """About a choice that is made for a whole file: one finding a file says it all."""
    why: str = ""
    counts: str = ""
    example: str = ""
    """`file:line` of a place that does it right."""
    allowed: dict[str, list[str]] = {}
    """An approved recipe's recorded exceptions: for each file, the lines' code."""


class Site(NamedTuple):
    """A place where a check had something to decide."""

    line: int
    state: str
    """`pass`, `violation` or `uncertain`."""
    detail: str = ""


class Finding(msgspec.Struct, frozen=True):
    rule: str
    source: Source
    state: str
    file: str
    line: int
    message: str
    level: Level
    mark: str
    """Tells it from others, wherever in the file its line moves."""
    width: int
    """The length of the line as it stands in the file."""


class Verdict(msgspec.Struct):
    findings: list[Finding]
    failed: bool
    files: int
    """How many were examined."""
    rules: list[Rule]
    quiet: list[str]
    """Built-in rules whose findings were held back, since the project's own practice contradicts them."""
    notes: list[str]
    """What could not be examined, and why."""
