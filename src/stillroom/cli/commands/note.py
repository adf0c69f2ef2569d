from typing import get_args

import click

from stillroom.cli.shared import echo_json, json_option, open_project, printable
from stillroom.memory.model import MAX_IMPORTANCE, NOTE_IMPORTANCE, PHASES, MemoryType

_DONE = {
    "add": "Noted as {}",
    "update": "Already known, and now weightier: {}",
    "merge": "Merged into {}",
    "replace": "Noted as {}",
}


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--phase", type=click.Choice(PHASES), help="Or start the text with [stuck], [卡住] and so on.")
@click.option("--solves", metavar="ID", help="The stuck note that this answers, if its words do not tell.")
@click.option("--type", "memory_type", type=click.Choice(get_args(MemoryType)), help="By default, from its wording.")
@click.option("--importance", type=click.IntRange(1, MAX_IMPORTANCE), default=NOTE_IMPORTANCE, show_default=True)
@click.option("--user", is_flag=True, help="Keep it in your own memory, which every repository draws on.")
@json_option
def command(
    text: tuple[str, ...],
    phase: str | None,
    solves: str | None,
    memory_type: MemoryType | None,
    importance: int,
    user: bool,
    as_json: bool,
) -> None:
    """Remember something. A note is never archived.

    \b
    Examples:
      stillroom note "Never edit a migration once it is merged."
      stillroom note --user "I prefer short answers."
      stillroom note "[stuck] the export job times out"
      stillroom note "[solved] the export job now pages by id"
    """
    noted = open_project().note(
        " ".join(text), phase, memory_type=memory_type, importance=importance, solves=solves, user=user
    )
    if as_json:
        echo_json(noted)
        return
    click.echo(_DONE[noted.action].format(noted.memory.id))
    if earlier := noted.earlier:
        click.echo(f"It {'solves' if noted.memory.phase else 'supersedes'} {earlier.id}: {printable(earlier.text)}")
