"""What the graph questions' commands have in common."""

from collections.abc import Iterable
from typing import Protocol

import click

from stillroom.cli.shared import echo_json, printable


class Answer(Protocol):
    def lines(self) -> Iterable[str]: ...


def _zero_is_all(_context: click.Context, _option: click.Parameter, limit: int) -> int | None:
    return limit or None


limit_option = click.option(
    "--limit",
    type=click.IntRange(0),
    default=100,
    show_default=True,
    metavar="N",
    callback=_zero_is_all,
    help="Show at most N lines of each list; 0 shows all.",
)


def echo_answer(answer: Answer, as_json: bool) -> None:
    if as_json:
        echo_json(answer)
    else:
        click.echo("\n".join(printable(line.expandtabs(4)) for line in answer.lines()))
