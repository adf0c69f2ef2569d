"""A verdict as text, as JSON and as SARIF."""

from collections import Counter
from collections.abc import Iterator
from urllib.parse import quote

from stillroom import __version__
from stillroom.guard.model import Finding, Level, Rule, Verdict
from stillroom.source.words import counted

_JSON_KEYS = ("rule", "source", "state", "file", "line", "message")
_LEVELS: dict[Level, str] = {"error": "error", "warning": "warning", "note": "recorded exception"}
_SARIF_TEXT_LIMIT = 1024


def as_text(verdict: Verdict) -> Iterator[str]:
    """Lines. What is uncertain is only counted."""
    violations = [finding for finding in verdict.findings if finding.state == "violation"]
    for finding in violations:
        yield f"{finding.file}:{finding.line}: {finding.level} [{finding.rule}] {finding.message}"
    levels = Counter(finding.level for finding in violations)
    summary = f"{counted(len(violations), 'violation')} in {counted(verdict.files, 'file')} checked"
    if levels:
        summary += f" ({', '.join(counted(levels[level], noun) for level, noun in _LEVELS.items() if levels[level])})"
    if uncertain := len(verdict.findings) - len(violations):
        summary += f"; {uncertain:,} uncertain (--format json lists them)"
    yield summary
    if verdict.quiet:
        yield f"quiet, since the project itself does otherwise: {', '.join(verdict.quiet)}"


def as_json(verdict: Verdict) -> list[dict[str, object]]:
    return [{key: getattr(finding, key) for key in _JSON_KEYS} for finding in verdict.findings]


def as_sarif(verdict: Verdict) -> dict[str, object]:
    broken = {finding.rule for finding in verdict.findings}
    rules = [_sarif_rule(rule) for rule in verdict.rules if rule.id in broken]
    seen: Counter[str] = Counter()
    results = []
    for finding in verdict.findings:
        seen[finding.mark] += 1
        results.append(_sarif_result(finding, f"{finding.mark}:{seen[finding.mark]}"))
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [
            {"tool": {"driver": {"name": "stillroom", "version": __version__, "rules": rules}}, "results": results}
        ],
    }


def _sarif_rule(rule: Rule) -> dict[str, object]:
    return {
        "id": rule.id,
        "shortDescription": {"text": rule.title[:_SARIF_TEXT_LIMIT]},
        "fullDescription": {"text": (rule.why or rule.title)[:_SARIF_TEXT_LIMIT]},
        "help": {"text": rule.mend or rule.title},
        "defaultConfiguration": {"level": rule.level},
        "properties": {"tags": [rule.source]},
    }


def _sarif_result(finding: Finding, mark: str) -> dict[str, object]:
    region = {"startLine": finding.line, "startColumn": 1, "endLine": finding.line, "endColumn": finding.width + 1}
    return {
        "ruleId": finding.rule,
        "level": finding.level,
        "message": {"text": finding.message},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": quote(finding.file)}, "region": region}}],
        "partialFingerprints": {"primaryLocationLineHash": mark},
        "properties": {"state": finding.state},
    }
