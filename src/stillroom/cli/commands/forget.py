import click

from stillroom.cli.shared import echo_json, json_option, open_project


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--with-messages", is_flag=True, help="Also delete the messages that a memory was drawn from.")
@json_option
def command(ids: tuple[str, ...], with_messages: bool, as_json: bool) -> None:
    """Delete memories or messages for good.

    They leave every index, and no later bootstrap or import brings them back. `search` shows ids.

    \b
    Examples:
      stillroom forget m_3f2a9c41d07b5e
      stillroom forget m_3f2a9c41d07b5e --with-messages
    """
    forgotten = open_project().forget(*ids, with_messages=with_messages)
    if as_json:
        echo_json(forgotten)
        return
    click.echo(f"Forgot {', '.join(forgotten.deleted)}")
    if forgotten.kept_messages:
        click.echo(f"The messages that it came from stay: {' '.join(forgotten.kept_messages)}", err=True)
