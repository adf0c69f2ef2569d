import click

from stillroom.cli.shared import echo_json, json_option, working_folder
from stillroom.project import backup


@click.command()
@click.argument("file")
@click.option("--restore", is_flag=True, help="Read FILE into a new home, instead of writing it.")
@json_option
def command(file: str, restore: bool, as_json: bool) -> None:
    """Back up, or restore, all that cannot be rebuilt.

    That is conversations, memories, usage and what models wrote, for every repository. A backup of SQLite restores into
    Postgres, and the other way round.

    \b
    Examples:
      stillroom backup memory.backup
      STILLROOM_HOME=~/new-home stillroom backup --restore memory.backup
    """
    counts = (backup.restore if restore else backup.back_up)(working_folder() / file)
    if as_json:
        echo_json(counts)
    else:
        click.echo(f"{sum(counts.values()):,} rows {'restored from' if restore else 'written to'} {file}")
