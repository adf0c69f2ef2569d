import click

from stillroom.cli.questions import echo_answer, limit_option
from stillroom.cli.shared import json_option, open_project


@click.command()
@click.argument("symbol")
@limit_option
@json_option
def command(symbol: str, limit: int | None, as_json: bool) -> None:
    """List what a symbol calls in the repository.

    SYMBOL is a name, qualified as far as needed, a file, or FILE:LINE.

    \b
    Examples:
      stillroom callees Session.save
      stillroom callees src/db.py:42 --json
    """
    echo_answer(open_project().callees(symbol, limit=limit), as_json)
