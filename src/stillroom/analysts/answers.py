"""What an agent is told. It is worded as facts: text that reads like an order trips the defences against injection."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stillroom.guard.model import Finding
    from stillroom.resonance.model import Recalled

MAX_LINE = 600
_PLANES = {"skill": "command or skill", "soul": "rule"}


def one_line(text: str) -> str:
    line = " ".join("".join(c if c.isprintable() else " " for c in text[: 2 * MAX_LINE]).split())
    return line if len(line) <= MAX_LINE else f"{line[:MAX_LINE]}…"


def still_there(items: list[Recalled], root: Path) -> list[Recalled]:
    """The matrix is older than the working tree, and may be another worktree's."""
    return [item for item in items if item.plane != "file" or (root / item.id).exists()]


def recalled_line(item: Recalled) -> str:
    said = item.summary if item.summary.startswith(item.id) else ": ".join(filter(None, (item.id, item.summary)))
    return one_line(f"{_PLANES.get(item.plane, item.plane)} {said} ({item.why})")


def finding_line(finding: Finding, folder: str = "") -> str:
    return one_line(f"{folder}{finding.file}:{finding.line} [{finding.rule}] {finding.message}")
