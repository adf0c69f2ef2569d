"""Markdown in which text from a repository stays text."""

import re
from collections.abc import Iterable, Sequence

_MARKUP = re.compile(r"[\\`*\[\]<>|&!~]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(\d*)((?<!\d)[#+=-]|(?<=\d)[.)](?= ))")
_CODE_SPAN = re.compile(r"(`[^`]+`)")
_IMPORT = re.compile(r"(?<!\w)@[^\s`]*[^\s`.,;:)]")
"""Outside a code span, `@path` makes Claude Code read that file."""


def one_line(text: str) -> str:
    """Without control characters, and without those that only a model can see."""
    return "".join(filter(str.isprintable, " ".join(text.split())))


def spans(text: str) -> list[str]:
    """Prose and code spans by turns, starting with prose."""
    return _CODE_SPAN.split(one_line(text))


def sentence(text: str) -> str:
    """One line in which only code spans keep their meaning."""
    parts = spans(text)
    parts[::2] = map(_prose, parts[::2])
    joined = re.sub(r"(?<=`)`", r" `", "".join(parts))  # Two spans side by side would read as one longer fence.
    return _BLOCK_START.sub(r"\1\\\2", joined)


def _prose(text: str) -> str:
    words, imports = _IMPORT.split(text), [*map(code, _IMPORT.findall(text)), ""]
    return "".join(_MARKUP.sub(r"\\\g<0>", word) + quoted for word, quoted in zip(words, imports, strict=True))


def code(text: str) -> str:
    return "`" + (one_line(text).replace("`", "'") or " ") + "`"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return raw_table(header, ([sentence(str(cell)) for cell in row] for row in rows))


def raw_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Of cells that are Markdown already."""

    def line(cells: Iterable[str]) -> str:
        return "| " + " | ".join(re.sub(r"(?<!\\)\|", r"\\|", cell) for cell in cells) + " |"

    return "\n".join([line(header), "|" + " --- |" * len(header), *map(line, rows)])


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def section(title: str, *parts: str, level: int = 2) -> str:
    """Nothing at all if there is nothing to put under the heading."""
    return paragraphs(f"{'#' * level} {title}", *parts) if any(parts) else ""


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def slugs(names: Iterable[str]) -> list[str]:
    """A file name for each, valid on every platform, and distinct where letter case does not count."""
    taken: dict[str, None] = {}
    for name in names:
        stem = slug = re.sub(r"[^a-z0-9]+", "-", name.lower())[-60:].strip("-") or "root"
        number = 1
        while slug in taken or re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d|agents|claude|gemini", slug):
            number += 1
            slug = f"{stem}-{number}"
        taken[slug] = None
    return list(taken)
