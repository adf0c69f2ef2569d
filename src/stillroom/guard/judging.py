"""Runs one check on one file."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable, Iterator
from functools import partial

from stillroom.errors import UsageError
from stillroom.guard.checks import Matcher, PatternCheck, RegexCheck
from stillroom.guard.documents import Document, pattern_grammar
from stillroom.guard.facts.check import FactCheck
from stillroom.guard.matchers import compiled, pattern_lines
from stillroom.guard.model import WHOLE_FILE, Rule, Site
from stillroom.guard.scope import Scope

MAX_SECONDS = 10
"""For one search of one file."""
_SUPPRESSION = re.compile(r"stillroom: *ignore\[([^\]\n]*)\]")


def judge(rule: Rule, document: Document) -> list[Site]:
    """Every place where the rule had something to decide, those that pass included."""
    check = rule.check
    if isinstance(check, FactCheck):
        return _judge_facts(check, rule.scope, document)
    if not rule.scope.covers(document.path, document.language, document.role):
        return []
    try:
        if isinstance(check, PatternCheck):
            return _judge_pattern(check, document, is_ours=rule.source == "builtin")
        if isinstance(check, RegexCheck):
            return _judge_regex(check, document)
    except TimeoutError as error:
        problem = f"the check of {rule.id} took over {MAX_SECONDS} s on {document.path}"
        raise UsageError(f"{problem}; simplify it, or exclude that file under [scope]") from error
    from stillroom.guard.measures import measure

    return [
        Site(line, "violation" if value > check.at_most else "pass", f"{subject}: {value}")
        for line, subject, value in measure(check.of, document)
    ]


def failures(rule: Rule, document: Document) -> list[Site]:
    """Violations and doubts that no comment silences: one a line, in the order of the file."""
    by_line: dict[int, Site] = {}
    for site in judge(rule, document):
        if site.state == "violation" or (site.state == "uncertain" and site.line not in by_line):
            by_line[site.line] = site
    return [by_line[line] for line in sorted(by_line) if not is_silenced(rule.id, document, line)]


def is_silenced(rule_id: str, document: Document, line: int) -> bool:
    """By a comment on the line itself, or on a line of its own directly above."""
    for number in (line, line - 1) if line != WHOLE_FILE else (1,):
        text = document.line(number)
        for found in _SUPPRESSION.finditer(text):
            before = text[: found.start()]
            stands_alone = before.lstrip().startswith(("#", "//", "/*", "*", "{/*", "<!--"))
            if rule_id in map(str.strip, found[1].split(",")) and (number == line or stands_alone):
                offset = document.offset_of(number) + len(before.encode())
                if "string" not in document.text_kind(offset):
                    return True
    return False


def _judge_facts(check: FactCheck, scope: Scope, document: Document) -> list[Site]:
    if not document.tree.may_hold_sites_for(scope, document.path):
        return []
    summary = document.tree.sources.summaries.get(document.path)
    if summary and summary.failure:
        return [Site(WHOLE_FILE, "uncertain", summary.failure)]
    is_whole = "file" in (check.when.get("kind"), check.forbid.get("kind"))
    by_state = zip(("pass", "violation", "uncertain"), document.wildcards.judge(check, scope), strict=True)
    return [Site(WHOLE_FILE if is_whole else line, state) for state, lines in by_state for line in lines]


def _judge_pattern(check: PatternCheck, document: Document, is_ours: bool) -> list[Site]:
    if check.needs and not compiled(check.needs).search(document.data):
        return [] if check.prefer else [Site(WHOLE_FILE, "pass")]
    is_exempt = check.unless and any(_expression_lines(check.unless, document))
    forbidden = [] if is_exempt else _pattern_lines(check.forbid, document, is_ours)[check.at_most :]
    return _sites(forbidden, _pattern_lines(check.prefer, document, is_ours) if check.prefer else None)


def _judge_regex(check: RegexCheck, document: Document) -> list[Site]:
    lines = partial(_expression_lines, document=document, in_text=check.in_text)
    forbidden = list(lines(check.forbid))
    is_exempt = forbidden and check.unless and any(lines(check.unless))
    return _sites([] if is_exempt else forbidden, lines(check.prefer) if check.prefer else None)


def _expression_lines(expression: str, document: Document, in_text: bool = False) -> Iterator[int]:
    deadline = time.monotonic() + MAX_SECONDS
    for found in compiled(expression).finditer(document.data):
        if time.monotonic() > deadline:  # Each search is linear, but may read to the end of the file.
            raise TimeoutError
        start = found.end() - len(found[0].lstrip()) if found[0].strip() else found.start()
        # A match that starts on the opening quote is about the literal, and so about code.
        if in_text or not document.text_kind(start) or _opens_string(document, start):
            yield document.line_at(start)


def _opens_string(document: Document, offset: int) -> bool:
    return document.data[offset : offset + 1] in b"\"'`" and not (offset and document.text_kind(offset - 1))


def _sites(forbidden: list[int], preferred: Iterable[int] | None) -> list[Site]:
    if preferred is None:
        preferred = [] if forbidden else [WHOLE_FILE]
    return [*(Site(line, "violation") for line in forbidden), *(Site(line, "pass") for line in preferred)]


def _pattern_lines(matcher: Matcher, document: Document, is_ours: bool) -> list[int]:
    grammar = pattern_grammar(document.path)
    try:
        if is_ours or isinstance(matcher, str):
            return pattern_lines(matcher, document.pattern_root, grammar)
        from stillroom.guard.searcher import matching_lines

        return matching_lines(matcher, document.pattern_code, grammar, MAX_SECONDS)
    except RuntimeError:
        if grammar == "typescript":  # A rule about JSX, in a file that can hold none.
            return []
        raise
