"""The paths, symbols and commands that an instruction file names."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple
from urllib.parse import unquote

Kind = Literal["path", "symbol", "command"]

MAX_LINE = 4_000
_FENCE = re.compile(r"\s*(`{3,}|~{3,})\s*([\w+-]*)[^`]*")
_SHELLS = ("", "sh", "bash", "zsh", "shell", "console", "text", "txt", "plaintext", "powershell", "fish", "tree")
_PROMPT = re.compile(r"^\s*[$>%\u276f] ")
_SPAN = re.compile(r"`([^`]+)`")
_LINK = re.compile(r"\]\(<?(?:mdc:)?([^()\s<>#?:]+)(?:#[^()\s]*)?>?\)|(?<!\S)@([\w./-]+\.md)\b")
_ADDRESS = re.compile(r"\b\w{2,10}://\S+")
_WORD = re.compile(r"[^\s,;()\"'|=`]+")
_PATH = re.compile(r"([\w.*/@+\[\]-]+?)(?:::\S*|:\d[\d:-]*|#\S*|:\w+)?[.:]?")
_FILE_NAME = re.compile(r"[\w*-]\.[A-Za-z]\w{0,7}$")
_SYMBOL = re.compile(r"@?((?:[A-Za-z_$][\w$]*(?:\.|::|#|->))*[A-Za-z_$][\w$]*)!?(?:<.*>)?(\(.*\))?")
_NAME_LIKE = re.compile(r"[a-z\d][A-Z]|\w_|^[A-Z]+[a-z]{2}")
_HISTORY = re.compile(
    r"\b(removed|deleted|renamed|replaced|replaces|formerly|former|previously|no longer|used to be|moved from|"
    r"deprecated|superseded|obsolete|retired|(?:there is|has|have) no|(?:does not|doesn't|do not|don't) exist|"
    r"re-?introduce|re-?create|bring back|(?:not|never|don't) (?:create|add)|the old|instead of)\b",
    re.IGNORECASE,
)
_SUPPOSED = re.compile(
    r"\b(e\.g|examples?|such as|like|creat\w+|add\w*|new|generat\w+|writes?|written|outputs?|sav\w+|if|optional\w*|"
    r"not|never|avoid|named?|produc\w+|emit\w*|repo|repository|upstream|downstream|your)\b",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[^.][^.\s][.!?])\s+(?=[A-Z`*])")
_START = r"(?:^|[$&;|] )\s*(?:\w+=\S+ )*(?:uv run |uvx |corepack )?"
_TASK = r"([A-Za-z][\w:.-]*\w)(?![^\s;&|])"
_SELECTION = r"(?:(?:--filter|-F|--workspace|workspace|--prefix|--cwd|--dir|-C) \S+ |-[\w=@/-]+ ){0,5}"
_COMMANDS = tuple(
    (runner, is_plain, re.compile(_START + usage + _TASK))
    for runner, is_plain, usage in (
        ("npm", True, rf"(?:npm|pnpm) {_SELECTION}run(?:-script)? {_SELECTION}"),
        ("npm", False, rf"(?:pnpm|yarn|bun) {_SELECTION}(?:run )?"),
        ("make", True, r"make (?:-C \S+ |-j ?\d* |-s )*"),
        ("just", True, "just "),
        ("task", True, "task "),
        ("composer", False, "composer (?:run(?:-script)? )?"),
        ("tox", False, "tox (?:run )?-e ?"),
        ("poe", False, "poe "),
        ("uv", False, "(?:uv|poetry|pdm) run "),
        ("nox", False, "nox -s "),
        ("cargo", False, r"cargo \S+ (?:\S+ )*?(?:-p|--package) "),
    )
)
"""The runner; whether the word can only be one of the repository's own tasks; and what comes before it."""
_MANAGER_VERBS = ("add", "audit", "ci", "create", "dlx", "exec", "init", "install", "pack", "publish", "run", "update")


class Mention(NamedTuple):
    line: int
    kind: Kind
    text: str
    name: str
    """The path, the dotted name or the task."""
    certain: bool = False
    """It can only mean something of this repository that should exist now, so no history is needed to call it stale."""
    runner: str = ""
    is_link: bool = False


def mentions(text: str) -> Iterator[Mention]:
    fence, is_shell, prompted = "", False, ""
    for number, line in enumerate(re.split(r"[\r\n]", text), 1):
        line, marker = _ADDRESS.sub("", line[:MAX_LINE]), _FENCE.fullmatch(line[:MAX_LINE])
        if marker and (not fence or (marker[1].startswith(fence) and not marker[2])):
            fence, is_shell = "" if fence else marker[1], marker[2].lower() in _SHELLS
            prompted = ""
        elif fence and is_shell:
            # In a session with prompts, the other lines are what a command printed on some earlier day.
            if _PROMPT.match(line) or prompted.endswith("\\"):
                line = prompted = _PROMPT.sub("", line)
            elif prompted:
                continue
            yield from _commands(number, line.partition(" #")[0], certain=not _SUPPOSED.search(line))
            yield from _paths(number, line, certain=False)
        elif not fence:
            for said in _SENTENCE_END.split(line):
                # A sentence that tells of a removal is right to name what is gone.
                prose = _LINK.sub("", _SPAN.sub("", said))
                if not _HISTORY.search(prose):
                    yield from _in_sentence(number, said, prose)


def _in_sentence(line: int, said: str, prose: str) -> Iterator[Mention]:
    certain = not _SUPPOSED.search(prose)
    for link in _LINK.finditer(_SPAN.sub("", said)):
        path = unquote(link[1] or link[2])
        yield Mention(line, "path", path, path, bool(_FILE_NAME.search(path)), is_link=True)
    for span in map(str.strip, _SPAN.findall(said)):
        yield from _commands(line, span, certain)
        yield from _paths(line, span, certain and " " not in span)
        if (symbol := _SYMBOL.fullmatch(span)) and (symbol[2] or _NAME_LIKE.search(symbol[1])):
            yield Mention(line, "symbol", symbol[1], re.sub(r"::|#|->", ".", symbol[1]), certain)
    yield from (found for found in _paths(line, prose.replace("**", " "), False) if _FILE_NAME.search(found.name))


def _paths(line: int, text: str, certain: bool) -> Iterator[Mention]:
    for word in _WORD.findall(text):
        found = _PATH.fullmatch(word.removesuffix("/..."))
        if found and found[1][0] not in "-@" and ("/" in found[1] or _FILE_NAME.search(found[1])):
            yield Mention(line, "path", found[1], found[1], certain)


def _commands(line: int, text: str, certain: bool) -> Iterator[Mention]:
    for runner, is_plain, pattern in _COMMANDS:
        for found in pattern.finditer(text):
            if is_plain or found[1] not in _MANAGER_VERBS:
                yield Mention(line, "command", found[0].strip("$&;| \t"), found[1], certain and is_plain, runner)
