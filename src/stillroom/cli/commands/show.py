import click

from stillroom.cli.questions import echo_answer, limit_option
from stillroom.cli.shared import json_option, open_project


@click.command()
@click.argument("symbol")
@limit_option
@json_option
def command(symbol: str, limit: int | None, as_json: bool) -> None:
    """Print a symbol's definition, members, supertypes and overriders.

    SYMBOL is a name, qualified as far as needed, a file, or FILE:LINE.

    \b
    Examples:
      stillroom show Session.save
      stillroom show Session --limit 20
    """
    echo_answer(open_project().show(symbol, limit=limit), as_json)
