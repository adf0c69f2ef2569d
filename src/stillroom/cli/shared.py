"""What commands have in common: finding the project, and printing results."""

from collections.abc import Iterable, Sequence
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
