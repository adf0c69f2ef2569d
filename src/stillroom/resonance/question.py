"""A task's text as weighted terms."""

from zlib import crc32

from stillroom.memory.words import words
from stillroom.store.usage import MAX_TASK_CHARACTERS

DETAIL_WEIGHT = 0.5
"""What a word counts for below the first line, which usually says what the task is."""
_TITLE_CHARACTERS = 80


def term_id(term: str) -> int:
    """The index holds only these, so it is searched without being loaded, and keeps no word of any file."""
    return crc32(term.encode(errors="replace"))


def split_task(task: str) -> tuple[str, str]:
    headline, _, details = task.strip()[:MAX_TASK_CHARACTERS].partition("\n")
    return headline, details


def weigh_terms(task: str) -> dict[int, float]:
    headline, details = split_task(task)
    weights = dict.fromkeys(map(term_id, words(details)), DETAIL_WEIGHT) if details else {}
    return weights | dict.fromkeys(map(term_id, words(headline)), 1.0)


def shortened(text: str, length: int = _TITLE_CHARACTERS) -> str:
    line = " ".join(text[: 2 * length].split())
    return line if len(line) <= length else f"{line[: length - 1]}…"
