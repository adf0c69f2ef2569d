import click

from stillroom.cli.questions import echo_answer, limit_option
from stillroom.cli.shared import json_option, open_project


@click.command()
@click.argument("symbol")
@limit_option
@json_option
def command(symbol: str, limit: int | None, as_json: bool) -> None:
    """List the places that call a symbol.

    SYMBOL is a name, qualified as far as needed, a file, or FILE:LINE.

    \b
    Examples:
      stillroom callers Session.save
      stillroom callers src/db.py::connect --json
    """
    echo_answer(open_project().callers(symbol, limit=limit), as_json)
