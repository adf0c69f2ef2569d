"""What the model notes while it explores. A citation counts only if the code that it quotes is there."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Annotated, Any

import msgspec

from stillroom.analysts.submission import Citation
from stillroom.errors import UsageError
from stillroom.guard.hits import squeezed
from stillroom.knowledge.dimensions import dimension_ids
from stillroom.knowledge.evidence import MAX_CITED_LINES
from stillroom.knowledge.recipe import Evidence
from stillroom.source.secrets import mask
from stillroom.tools import GraphView
from stillroom.tools.tool import Arguments, described, parse, schema_of, short, tool

MAX_FINDINGS = 12
LEAST_QUOTED = 4


class Quote(Citation, kw_only=True):
    quote: Annotated[str, described("A few words of code copied from those lines, without the line number.")]


class Noted(Arguments):
    claim: Annotated[
        str, described("The convention and its reason, names in backticks.", min_length=10, max_length=600)
    ]
    evidence: Annotated[list[Quote], described("Places that follow it.", min_length=1, max_length=5)]
    importance: Annotated[int, described("How much harm a newcomer would do by not knowing.", ge=1, le=10)] = 5


class NoteFindings(Arguments):
    """Record conventions as soon as you have seen them. Each citation is checked against the code. Only what is noted
    here can become a recipe, and it outlasts the trimming of older turns. Send a claim again to add citations."""

    findings: Annotated[
        tuple[Any, ...], msgspec.Meta(max_length=30, extra_json_schema={"items": schema_of(Noted)})
    ] = ()
    hints: Annotated[dict[str, str], described("For a later dimension, by its id: what you saw, and where.")] = (
        msgspec.field(default_factory=dict)
    )


class Finding(msgspec.Struct):
    claim: str
    importance: int
    evidence: list[Evidence]
    """Empty if none of its citations held."""

    def line(self) -> str:
        return f"- {self.claim} ({', '.join(f'{place.file}:{place.line}' for place in self.evidence)})"


@dataclass
class Notebook:
    view: GraphView
    claims: dict[str, Finding] = field(default_factory=dict)
    hints: dict[str, str] = field(default_factory=dict)
    false_citations: int = 0

    @property
    def findings(self) -> list[Finding]:
        """Those with evidence, the most important first."""
        return sorted((each for each in self.claims.values() if each.evidence), key=lambda each: -each.importance)

    @property
    def files(self) -> set[str]:
        return {place.file for finding in self.findings for place in finding.evidence}

    def text(self) -> str:
        return listed(self.findings)

    def take(self, item: object) -> Iterator[str]:
        noted = parse(item, Noted)
        claim = mask(" ".join(noted.claim.split()))
        if claim not in self.claims and len(self.findings) >= MAX_FINDINGS:
            raise UsageError(f"you have {MAX_FINDINGS} findings, which is the most; write your summary")
        finding = self.claims.setdefault(claim, Finding(claim, noted.importance, []))
        for quoted in noted.evidence:
            try:
                place = checked(self.view, quoted)
            except UsageError as error:
                self.false_citations += 1
                yield f"a citation was dropped: {error}"
            else:
                finding.evidence = list(dict.fromkeys([*finding.evidence, place]))[:5]
        yield "noted" if finding.evidence else "not noted, since no citation holds"


@tool("note_findings", NoteFindings)
def note_findings(notebook: Notebook, asked: NoteFindings) -> Iterator[str]:
    notebook.hints |= {
        key: short(mask(" ".join(hint.split()))) for key, hint in asked.hints.items() if key in dimension_ids()
    }
    for number, item in enumerate(asked.findings, 1):
        try:
            yield f"{number}. {'; '.join(notebook.take(item))}"
        except UsageError as error:
            yield f"{number}. not noted: {error}"
    yield f"You have {len(notebook.findings)} findings, which cite {len(notebook.files)} files."


def checked(view: GraphView, quoted: Quote) -> Evidence:
    path, last = view.indexed(quoted.file), quoted.end_line or quoted.line
    lines, quote = view.lines(path), squeezed(quoted.quote)
    if not 0 < quoted.line <= last <= min(len(lines), quoted.line + MAX_CITED_LINES - 1):
        raise UsageError(f"{path} has lines 1 to {len(lines)}; cite at most {MAX_CITED_LINES} of them")
    if len(quote) < LEAST_QUOTED or quote not in squeezed("".join(lines[quoted.line - 1 : last])):
        raise UsageError(f"the quote is not at {path}:{quoted.line}, or is too short to tell; read those lines")
    return Evidence(path, quoted.line, quoted.end_line)


def listed(findings: Iterable[Finding]) -> str:
    return "\n".join(finding.line() for finding in findings) or "None."
