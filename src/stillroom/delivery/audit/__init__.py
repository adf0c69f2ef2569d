"""`audit`: what hand-written instruction files name that no longer exists."""

import re
from collections.abc import Sequence
from pathlib import Path

from stillroom.delivery.audit.commands import stale_commands
from stillroom.delivery.audit.mentions import mentions
from stillroom.delivery.audit.model import Audited, Claim, Stale
from stillroom.delivery.audit.paths import stale_paths
from stillroom.delivery.audit.repository import Repository
from stillroom.delivery.audit.symbols import stale_symbols
from stillroom.delivery.blocks import without_block
from stillroom.errors import UsageError
from stillroom.source.paths import resolved
from stillroom.source.text import read_text
from stillroom.source.workspace import Workspace

__all__ = ["Audited", "Stale", "audit"]

MAX_BYTES = 500_000
_JUDGES = {"path": stale_paths, "symbol": stale_symbols, "command": stale_commands}
_INSTRUCTIONS = re.compile(
    r"(?!(.*/)?(testdata|fixtures?|templates?|vendor)/)(.*/)?("
    r"(AGENTS|CLAUDE|GEMINI)(\.\w+)?\.md|\.(cursor|windsurf|cline)rules|\.github/copilot-instructions\.md"
    r"|\.github/instructions/.*\.md|\.(claude|cursor|windsurf)/rules/.*\.mdc?|\.\w+/skills/[^/]+/SKILL\.md)"
)
_PERSONAL = ("CLAUDE.local.md", "AGENTS.override.md")
"""Git usually ignores these."""


def audit(workspace: Workspace, files: Sequence[Path]) -> Audited:
    repository, result = Repository(workspace), Audited([], [], {})
    named = [_named(workspace, file) for file in files]
    claims: list[Claim] = []
    for name in dict.fromkeys(named or [*filter(_INSTRUCTIONS.fullmatch, repository.paths), *_PERSONAL]):
        path = resolved(workspace.root / name)
        if not path.is_file() or (path != workspace.root / name and _is_read_anyway(workspace, path)):
            continue
        if not path.is_relative_to(workspace.root):
            result.skipped[name] = "it is a link that leaves the repository"
        elif path.stat().st_size > MAX_BYTES:
            result.skipped[name] = f"it is over {MAX_BYTES:,} bytes"
        else:
            result.files.append(name)
            text = without_block(read_text(path)).replace("\N{NO-BREAK SPACE}", " ")  # As pasted from a web page.
            claims += (Claim(name, mention) for mention in mentions(text))
    found: dict[tuple[str, int, str], Stale] = {}
    for kind, judge in _JUDGES.items():
        for stale in judge(repository, [claim for claim in claims if claim.mention.kind == kind]):
            found.setdefault((stale.file, stale.line, stale.name), stale)
    result.findings = [found[place] for place in sorted(found)]
    return result


def _named(workspace: Workspace, file: Path) -> str:
    path = resolved(workspace.root / file)
    if not path.is_file():
        raise UsageError(f"{file} is not a file; name an instruction file, such as AGENTS.md")
    if not path.is_relative_to(workspace.root):
        raise UsageError(f"{file} is outside {workspace.root}; name its repository with -C")
    return path.relative_to(workspace.root).as_posix()


def _is_read_anyway(workspace: Workspace, path: Path) -> bool:
    root = workspace.root
    return path.is_relative_to(root) and bool(_INSTRUCTIONS.fullmatch(path.relative_to(root).as_posix()))
