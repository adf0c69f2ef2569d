"""What commands have in common: finding the project, and printing results."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import click
import msgspec

from stillroom.project import Project

_IN_PROSE = "\u00a0\u202f\u3000\u200c\u200d"
"""Spaces and joiners that French, Chinese, Persian and emoji are written with."""
_WIDEST_COLUMN = 200
"""A longer cell juts out, so that one long text does not pad every row."""
_NUMBER = re.compile(r"[+-]?\d[\d,]*(\.\d+)?%?")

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
    columns = [_aligned(column) for column in zip(*lines, strict=True)]
    click.echo("\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True)))


def _aligned(column: Sequence[str]) -> list[str]:
    width = min(max(map(len, column)), _WIDEST_COLUMN)
    is_numeric = any(column[1:]) and all(map(_NUMBER.fullmatch, filter(None, column[1:])))
    return [cell.rjust(width) if is_numeric else cell.ljust(width) for cell in column]


def echo_lines(lines: Iterable[str], err: bool = False) -> None:
    click.echo("".join(f"{printable(line)}\n" for line in lines), nl=False, err=err)


def echo_fields(fields: Iterable[tuple[str, str]], indent: str = "") -> None:
    """Names and their texts, in two columns. A name with no text is left out."""
    shown = [(name, text) for name, text in fields if text]
    width = max((len(name) for name, _ in shown), default=0)
    echo_lines(f"{indent}{name:<{width}}  {text}" for name, text in shown)


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in _IN_PROSE else repr(c)[1:-1] for c in text)


def echo_skipped(skipped: Mapping[str, str], examples: int = 3) -> None:
    """One line for each reason why files were left out."""
    by_reason: dict[str, list[str]] = {}
    for path, reason in skipped.items():
        by_reason.setdefault(reason, []).append(path)
    for reason, paths in by_reason.items():
        more = f" and {len(paths) - examples:,} more" if len(paths) > examples else ""
        click.echo(printable(f"skipped ({reason}): {', '.join(paths[:examples])}{more}"))
