import gc

import click

from stillroom.cli.shared import working_folder


@click.command()
def command() -> None:
    """Serve this repository to a coding agent, over MCP on stdin and stdout.

    The agent's program starts this; `stillroom install` tells it how.

    \b
    Examples:
      stillroom mcp
      stillroom -C ../other-project mcp
    """
    from stillroom.mcp.server import serve

    gc.freeze()  # The server lives long, and need not search what it imported for cycles again and again.
    serve(working_folder())
