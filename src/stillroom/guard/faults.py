"""Finds a check that cannot work, which would otherwise pass everything or fail mid-run."""

import re

from stillroom.guard.checks import Check, PatternCheck, RegexCheck
from stillroom.guard.matchers import compiled, pattern_lines
from stillroom.guard.scope import Scope
from stillroom.source.settings import MAX_PATTERN_LENGTH
from stillroom.syntax.languages import LANGUAGE_NAMES

MAX_MATCHER_LENGTH = 2_000
_WITHOUT_PATTERNS = ("objc",)
_ALTERNATIVES = re.compile(r"\{[^{},]*,[^{}]*\}")
_QUOTED = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""")
_METAVARIABLE = re.compile(r"\$+[A-Z_][A-Z0-9_]*|\$\$\$")


def fault_in(check: Check | None, scope: Scope) -> tuple[str, str] | None:
    """The key of a check or its scope that cannot work, with what is wrong and how to mend it."""
    if unknown := [language for language in scope.languages if language not in LANGUAGE_NAMES]:
        return "languages", f"unknown language `{unknown[0]}`; use one of {', '.join(LANGUAGE_NAMES)}"
    for key, globs in (("paths", scope.paths), ("exclude", scope.exclude)):
        if any(len(glob) > MAX_PATTERN_LENGTH for glob in globs):
            return key, f"a path in `{key}` is over {MAX_PATTERN_LENGTH:,} characters; shorten it"
        if any("\\" in glob or _ALTERNATIVES.search(glob) for glob in globs):
            return key, f"a path in `{key}` would fit nothing; write `/` between folders, and `{{a,b}}` as two paths"
    if isinstance(check, RegexCheck):
        return _expression_fault(forbid=check.forbid, prefer=check.prefer, unless=check.unless)
    if isinstance(check, PatternCheck):
        return _expression_fault(needs=check.needs, unless=check.unless) or _pattern_fault(check, scope)
    return None


def _expression_fault(**expressions: str) -> tuple[str, str] | None:
    import re2

    for key, expression in expressions.items():
        try:
            if (expression or key == "forbid") and compiled(expression).search(b""):
                return key, f"`{key}` matches empty text, and so everywhere; make it require something"
        except re2.error as error:
            reason = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
            return key, f"`{key}` is not valid RE2 ({reason}); RE2 has no look-around and no back-references"
    return None


def _pattern_fault(check: PatternCheck, scope: Scope) -> tuple[str, str] | None:
    from ast_grep_py import SgRoot

    if not scope.languages:
        return "forbid", 'a pattern is read in one language; add `languages = ["…"]` under [scope]'
    for language in scope.languages:
        if language in _WITHOUT_PATTERNS:
            return "forbid", f'ast-grep cannot read {language}; use type = "regex"'
        grammar = "tsx" if language in ("typescript", "javascript", "vue", "svelte") else language
        for key, matcher in (("forbid", check.forbid), ("prefer", check.prefer)):
            if key == "prefer" and not matcher:
                continue
            if len(str(matcher)) > MAX_MATCHER_LENGTH:  # A deep one overflows ast-grep's stack.
                return key, f"`{key}` is over {MAX_MATCHER_LENGTH:,} characters; shorten it"
            # ast-grep accepts most broken patterns, which then match nothing, not even their own text.
            sample = _METAVARIABLE.sub("x", matcher) if isinstance(matcher, str) else ""
            try:
                pattern_lines(matcher, SgRoot(sample, grammar).root(), grammar)
            except Exception as error:  # It raises the bare base class for a rule of the wrong shape.
                reason = " ".join(str(error).partition("Stack backtrace")[0].split())
                return key, f"`{key}` is not a valid ast-grep rule for {language}: {reason}"
            if not _is_balanced(sample) and not _is_balanced(_QUOTED.sub("", sample)):
                return key, f"`{key}` has unbalanced brackets; write a whole expression or statement"
    return None


def _is_balanced(code: str) -> bool:
    return all(code.count(left) == code.count(right) for left, right in ("()", "[]", "{}"))
