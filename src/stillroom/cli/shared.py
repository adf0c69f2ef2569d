"""What commands have in common: finding the project, and printing results."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import click
import msgspec

from stillroom.project import Project

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def working_folder() -> Path:
    """The folder of `-C`, from which the command's own paths start, as in git."""
    folder: Path = click.get_current_context().obj
    return folder


def open_project(path: str = ".") -> Project:
    return Project(working_folder() / path)


def echo_json(value: object) -> None:
    click.echo(msgspec.json.format(msgspec.json.encode(value), indent=2))


def echo_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns. Control characters from a repository are shown, never sent to the terminal."""
    lines = [list(header), *([printable("" if cell is None else str(cell)) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    click.echo("\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines))


def printable(text: str) -> str:
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def echo_skipped(skipped: Mapping[str, str], examples: int = 3) -> None:
    """One line for each reason why files were left out."""
    by_reason: dict[str, list[str]] = {}
    for path, reason in skipped.items():
        by_reason.setdefault(reason, []).append(path)
    for reason, paths in by_reason.items():
        more = f" and {len(paths) - examples:,} more" if len(paths) > examples else ""
        click.echo(printable(f"skipped ({reason}): {', '.join(paths[:examples])}{more}"))
