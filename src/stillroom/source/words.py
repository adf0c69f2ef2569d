"""Small pieces of English."""


def counted(number: int, noun: str) -> str:
    """Such as `1 file` and `1,200 files`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
