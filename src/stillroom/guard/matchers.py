"""ast-grep and RE2, each imported when a check first needs it."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING, Any, cast

from stillroom.guard.checks import Matcher

if TYPE_CHECKING:
    from ast_grep_py import Config, SgNode


def pattern_lines(matcher: Matcher, root: SgNode, grammar: str) -> list[int]:
    if isinstance(matcher, dict):
        rule = matcher
    elif grammar == "go" and re.match(r"[\w$.]+\(", matcher) and not matcher.startswith("func("):
        # Outside a function, Go reads `pkg.Name(x)` as a conversion, which no call would match.
        rule = {"pattern": {"context": f"func _() {{ {matcher} }}", "selector": "call_expression"}}
    else:
        rule = {"pattern": matcher}
    return [node.range().start.line + 1 for node in root.find_all(cast("Config", {"rule": rule}))]


@cache
def compiled(expression: str) -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    return re2.compile(b"(?m)" + expression.encode(), options)
