import click

from stillroom.cli.questions import echo_answer, limit_option
from stillroom.cli.shared import json_option, open_project
from stillroom.project.graph import IMPACT_DEPTH


@click.command()
@click.argument("symbol")
@click.option(
    "--depth", type=click.IntRange(1), default=IMPACT_DEPTH, show_default=True, metavar="N", help="Follow N steps."
)
@limit_option
@json_option
def command(symbol: str, depth: int, limit: int | None, as_json: bool) -> None:
    """List what a change to a symbol can affect, and the tests that reach it.

    SYMBOL is a name, qualified as far as needed, a file, or FILE:LINE.

    \b
    Examples:
      stillroom impact Session.save
      stillroom impact src/db.py --depth 1
    """
    echo_answer(open_project().impact(symbol, depth=depth, limit=limit), as_json)
