"""What an audit finds."""

from typing import NamedTuple

import msgspec

from stillroom.delivery.audit.mentions import Kind, Mention


class Claim(NamedTuple):
    file: str
    mention: Mention

    def stale(self, reason: str, successor: str = "") -> "Stale":
        return Stale(self.file, self.mention.line, self.mention.kind, self.mention.text, reason, successor or None)


class Stale(msgspec.Struct, frozen=True):
    file: str
    line: int
    kind: Kind
    name: str
    reason: str
    successor: str | None


class Audited(msgspec.Struct):
    files: list[str]
    findings: list[Stale]
    skipped: dict[str, str]
    """Instruction files that were not read, each with the reason."""
