from pathlib import Path

import click

from stillroom.analysts.claude.settings import CLAUDE
from stillroom.cli.shared import working_folder
from stillroom.gateway.contract import HOST, PORT
from stillroom.gateway.server import KEY_VARIABLE, serve
from stillroom.gateway.settings import checked_key, key_path, own_key, read_tuning
from stillroom.store.home import home_folder


@click.command()
@click.option("--host", default=HOST, show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=PORT, show_default=True, help="0 picks a free one.")
@click.option("--api-key", envvar=KEY_VARIABLE, show_envvar=True, help="By default, one is made and kept in the home.")
@click.option(
    "--config", type=click.Path(path_type=Path), metavar="FILE", help="A v2 gateway's YAML, for its tuning keys."
)
@click.option("--analyst", type=click.Choice([CLAUDE]), help="Have a model write the memories, scenes and profile.")
def command(host: str, port: int, api_key: str | None, config: Path | None, analyst: str | None) -> None:
    """Serve the v2 conversation API.

    Prints its address, where /docs describes every route.

    \b
    Examples:
      stillroom gateway
      stillroom gateway --port 8420 --config tdai-gateway.yaml
    """
    home = home_folder()
    tuning = read_tuning(config and working_folder() / config, lambda text: click.echo(text, err=True))
    key = own_key(home) if api_key is None else checked_key(api_key)

    def announce(address: str) -> None:
        click.echo(address)
        if api_key is None:
            click.echo(f"The key is in {key_path(home)}", err=True)

    serve(home, host.strip() or HOST, port, key, tuning, announce, by_model=bool(analyst))
