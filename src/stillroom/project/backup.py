"""Backing up and restoring what is earned, for every repository in a home."""

from os import PathLike
from pathlib import Path

from stillroom.store.home import home_folder


def back_up(file: str | PathLike[str], *, home: str | PathLike[str] | None = None) -> dict[str, int]:
    """Write conversations, memories, usage and models' recipes to a new file. Returns each table's row count."""
    from stillroom.store import backup

    return backup.back_up(home_folder(home), Path(file))


def restore(file: str | PathLike[str], *, home: str | PathLike[str] | None = None) -> dict[str, int]:
    """Fill a new home from a backup. Returns each table's row count."""
    from stillroom.store import backup

    return backup.restore(home_folder(home), Path(file))
