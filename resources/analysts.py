"""The kinds of analyst that a run can use. A new kind is one line here."""

from __future__ import annotations

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from stillroom.errors import UsageError

if TYPE_CHECKING:
    from stillroom.analysts.analyst import Analyst

DEFAULT = "miner"
KINDS = {DEFAULT: "stillroom.analysts.miner:Miner", "claude": "stillroom.analysts.claude:Claude"}


def check_kind(kind: str) -> None:
    if kind not in KINDS:
        raise UsageError(f"no analyst is called {kind}; choose from {', '.join(KINDS)}")


def make_analyst(kind: str) -> Analyst:
    check_kind(kind)
    analyst: Analyst = resolve_name(KINDS[kind])()
    return analyst
