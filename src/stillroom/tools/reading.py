"""Reading and searching the indexed files."""

from collections.abc import Iterator
from typing import Annotated

from stillroom.errors import UsageError
from stillroom.guard.scope import Scope
from stillroom.tools.tool import Arguments, Limit, described, short, tool
from stillroom.tools.view import GraphView

MAX_LINES = 200
MATCHES_A_FILE = 5
MAX_PATTERN = 1_000


class ReadLines(Arguments):
    """Read numbered lines of an indexed source file or manifest, with secrets masked."""

    file: Annotated[str, described("From the repository's root.")]
    line: Annotated[int, described("The first line.", ge=1)] = 1
    end_line: Annotated[int, described(f"The last line; at most {MAX_LINES} are given at once.", ge=0)] = 0


class SearchCode(Arguments):
    """Find the lines of indexed files that match a regular expression, source before tests, with a count of all."""

    pattern: Annotated[str, described("RE2; start with (?i) to ignore case.", min_length=1, max_length=MAX_PATTERN)]
    within: Annotated[str, described("A file, folder or glob, such as src/**/*.py.", max_length=MAX_PATTERN)] = ""
    limit: Limit = 30


def numbered(lines: list[str], first: int, last: int) -> Iterator[str]:
    return (f"{number} {short(line)}".rstrip() for number, line in enumerate(lines[first - 1 : last], first))


@tool("read_lines", ReadLines)
def read_lines(view: GraphView, asked: ReadLines) -> Iterator[str]:
    path = view.indexed(asked.file)
    lines = view.lines(path)
    wanted = min(asked.end_line or len(lines), len(lines))
    if asked.line > wanted:
        raise UsageError(f"{path} has lines 1 to {len(lines)}; give a `line` among them, and no earlier `end_line`")
    last = min(wanted, asked.line + MAX_LINES - 1)
    yield f"{path}:{asked.line}-{last} of {len(lines)}"
    yield from numbered(lines, asked.line, last)
    if last < wanted:
        yield f"[cut: go on with line={last + 1}]"


@tool("search_code", SearchCode)
def search_code(view: GraphView, asked: SearchCode) -> Iterator[str]:
    matches = _matches(view, asked)
    if not matches:
        yield "No line matches."
        return
    each = max(MATCHES_A_FILE, asked.limit // len(matches))
    shown = [f"{path}:{line}" for path, lines in matches.items() for line in lines[:each]][: asked.limit]
    total = sum(map(len, matches.values()))
    yield f"{total:,} lines in {len(matches):,} files"
    yield from shown
    if total > len(shown):
        yield f"[cut: {total - len(shown):,} more; narrow `pattern` or `within`, or raise `limit`]"


def _matches(view: GraphView, asked: SearchCode) -> dict[str, list[str]]:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        search = re2.compile(f"(?m){asked.pattern}".encode(errors="replace"), options).search
    except re2.error as error:
        raise UsageError(
            "`pattern` is not valid RE2; escape ( [ { . with a backslash, and use no look-around"
        ) from error
    scope = Scope(paths=(asked.within,) if asked.within else ())
    paths = [path for path in view.hashes if scope.covers(path, "", "source")]
    if not paths:
        raise UsageError(f"no indexed file is within {asked.within}; `panorama` lists the modules")
    # Lines are matched once they are masked, or a series of searches could spell out a secret.
    found = {
        path: [f"{n} {short(line.strip())}" for n, line in enumerate(view.lines(path), 1) if search(line.encode())]
        for path in sorted(paths, key=lambda path: path in view.lookup.test_files)
        if search(view.text(path).encode())
    }
    return {path: lines for path, lines in found.items() if lines}
