"""What an analysis leaves to be remembered. All of it is marked as unreviewed, so no hook passes it on."""

import re
from collections.abc import Iterable, Iterator, Sequence

from stillroom.analysts.claude.results import Result, shared_files
from stillroom.memory.model import AGENTS_NOTE, Candidate, MemoryType
from stillroom.store.snapshots import fingerprint

PATTERN_IMPORTANCE, HINT_IMPORTANCE, STATEMENT_IMPORTANCE = 7, 5, 4
MOST_FACTS, MOST_INSIGHTS = 5, 3
_STATEMENT_END = re.compile(r"(?<=[.!])\s+(?=[A-Z`])|\n+(?:\s*(?:[-*]|\d+\.) )?")
_NAME = re.compile(r"`[^`]+`")
_REASON = re.compile(r"\b(?:because|so that|in order to|instead of|rather than|otherwise)\b")
_LONGEST = 300


def memories_of(results: Sequence[Result]) -> Iterator[Candidate]:
    """Only analyses that passed the gate count."""
    passed = [result for result in results if result.gate.passed]
    for result in passed:
        for finding in result.noted:
            files = (place.file for place in finding.evidence)
            yield _candidate(f"finding:{result.dimension}", finding.claim, "fact", finding.importance, files)
        for hint in result.hints.values():
            yield _candidate(f"hint:{result.dimension}", hint, "insight", HINT_IMPORTANCE)
        yield from _statements(result)
    for file, dimensions in shared_files(passed).items():
        text = f"{AGENTS_NOTE} `{file}` shows the conventions of several subjects: {', '.join(sorted(dimensions))}."
        yield Candidate(text, "insight", PATTERN_IMPORTANCE, f"pattern:{file}", files=(file,))


def _statements(result: Result) -> Iterator[Candidate]:
    """Sentences of the summary that name code which no finding names. One that gives a reason is an insight."""
    noted = {name for finding in result.noted for name in _NAME.findall(finding.claim)}
    sentences = dict.fromkeys(map(str.strip, _STATEMENT_END.split(f"\n{result.summary}")))
    new = [each for each in sentences if set(_NAME.findall(each)) - noted and each[-1] == "." and len(each) <= _LONGEST]
    source = f"statement:{result.dimension}"
    for fact in [each for each in new if not _REASON.search(each)][:MOST_FACTS]:
        yield _candidate(source, fact, "fact", STATEMENT_IMPORTANCE)
    for insight in [each for each in new if _REASON.search(each)][:MOST_INSIGHTS]:
        yield _candidate(source, insight, "insight", STATEMENT_IMPORTANCE)


def _candidate(source: str, text: str, kind: MemoryType, importance: int, files: Iterable[str] = ()) -> Candidate:
    named = f"{source}/{fingerprint(text)}"
    return Candidate(f"{AGENTS_NOTE} {text}", kind, importance, named, files=tuple(dict.fromkeys(files)))
