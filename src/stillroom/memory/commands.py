"""Shell command lines, as far as usage needs them. Hooks import this: standard library only."""

import re
from collections.abc import Iterator
from itertools import takewhile

_QUOTED = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*\"""")
_HERE_DOCUMENT = re.compile(r"<<-?\s*['\"]?\w.*", re.DOTALL)
_CONTINUATION = re.compile(r"\\\r?\n")
_SEPARATOR = re.compile(r"&&|\|\||[;|\n()]")
_WRAPPER = re.compile(
    r"\s*(?:\w+=\S*|sudo|env|time|nohup|exec|npx|uvx|do|then|else|timeout\s+\S+|(?:uv|poetry|pipenv|pdm)\s+run"
    r"|(?:bundle|pnpm)\s+exec|\S*python[\d.]*\s+-m|-\S*)\s+"
)
_LONGEST = 4000
_ALIKE = 0.35
_NAME = re.compile(r"[A-Za-z][\w.:+-]{0,40}")
_LOOKING = """[ awk cat cd cut date diff done echo esac exit export false fi find for grep head if less ls nl printf
pwd rg sed set sleep sort source stat tail tee test tr tree true uniq wc which while xargs"""
_WITH_SUBCOMMANDS = """apt apt-get aws brew bun bundle cargo composer dart docker dotnet flutter gh git go gradle
gradlew helm just kubectl make mvn npm pip pip3 pnpm poetry ruff stillroom swift terraform uv yarn"""
_UNREMARKABLE, _GROUPS = frozenset(_LOOKING.split()), frozenset(_WITH_SUBCOMMANDS.split())


def command_names(line: str) -> list[str]:
    """A short name for each program that a line runs, such as `pytest` or `git commit`, except those that only look."""
    names = []
    for program, *arguments in _runs(line):
        depth = 0 if program not in _GROUPS else 2 if arguments[:1] == ["run"] else 1
        names.append(" ".join([program, *takewhile(_NAME.fullmatch, arguments[:depth])]))
    return list(dict.fromkeys(names))


def on_one_line(script: str) -> str:
    lines = map(str.strip, _CONTINUATION.sub(" ", script).splitlines())
    return "; ".join(filter(None, lines))


def likeness(first: str, second: str) -> float:
    """From 0 to 1: the share of words that two lines have in common, and a quarter for running the same programs."""
    in_lines = _shared(set(first.split()), set(second.split()))
    # Most of a short line may be `cd web &&` or `uv run`, which makes no two commands alike.
    in_runs = _shared(_words_run(first), _words_run(second))
    return 0.75 * min(in_lines, in_runs) + 0.25 * (command_names(first) == command_names(second))


def alike(first: str, second: str) -> bool:
    return likeness(first, second) >= _ALIKE


def _runs(line: str) -> Iterator[list[str]]:
    """Each program that does more than look, without its wrappers, and then its arguments."""
    script = _HERE_DOCUMENT.sub("", _CONTINUATION.sub(" ", line[:_LONGEST]))
    for part in _SEPARATOR.split(_QUOTED.sub("''", script)):
        while wrapper := _WRAPPER.match(part):
            part = part[wrapper.end() :]
        program, *arguments = part.split() or [""]
        program = re.split(r"[/\\]", program)[-1].removesuffix(".exe")
        if _NAME.fullmatch(program) and program not in _UNREMARKABLE:
            yield [program, *arguments]


def _words_run(line: str) -> set[str]:
    """A tool's name, which need not look like a program's, stands for itself."""
    return {word for run in _runs(line) for word in run} or {line}


def _shared(one: set[str], other: set[str]) -> float:
    return len(one & other) / (len(one | other) or 1)
