"""The audit of today's code against built-in rules and approved recipes. It informs, and never blocks."""

import msgspec

from stillroom.errors import UsageError
from stillroom.graph.sources import Sources
from stillroom.guard.model import Finding
from stillroom.guard.review import review
from stillroom.knowledge.rulebook import rules_for


class Audit(msgspec.Struct):
    findings: list[Finding] = []
    files: int = 0
    rules: int = 0
    quiet: list[str] = []
    """Built-in rules that the project's own practice contradicts."""
    problems: list[str] = []
    """Mistakes in `.stillroom/`."""


def audit(sources: Sources) -> Audit:
    mistakes: list[UsageError] = []
    try:
        rules = rules_for(sources, sources.files, mined=False, on_error=mistakes.append)
    except UsageError as error:
        return Audit(problems=[str(error)])
    verdict = review(sources, rules, None, everything=True)
    return Audit(verdict.findings, verdict.files, len(rules), verdict.quiet, list(map(str, mistakes)))
