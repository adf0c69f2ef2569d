"""Markdown in which text from a repository stays text."""

import re
from collections.abc import Iterable, Sequence

_MARKUP = re.compile(r"[\\`*\[\]<>|&!]|(?<![^\W_])_|_(?![^\W_])")
_CODE_SPAN = re.compile(r"(`[^`]+`)")


def sentence(text: str) -> str:
    """One line in which only code spans keep their meaning."""
    parts = _CODE_SPAN.split(" ".join(text.split()))
    parts[::2] = [_MARKUP.sub(r"\\\g<0>", part) for part in parts[::2]]
    return re.sub(r"(?<=`)`", r" `", "".join(parts))  # Two spans side by side would read as one longer fence.


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Iterable[object]) -> str:
        return "| " + " | ".join(re.sub(r"(?<!\\)\|", r"\\|", sentence(str(cell))) for cell in cells) + " |"

    return "\n".join([line(header), "|" + " --- |" * len(header), *map(line, rows)])
