"""Small pieces of English."""

from collections.abc import Iterable


def counted(number: int, noun: str) -> str:
    """Such as `1 file` and `1,200 files`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def nearest(word: str, known: Iterable[str]) -> str:
    """The known word that was most likely meant."""
    from difflib import get_close_matches

    return get_close_matches(word[:200].lower(), sorted(known), n=1, cutoff=0)[0]
