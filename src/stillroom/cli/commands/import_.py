"""`stillroom import`."""

from pathlib import Path

import click

from stillroom.cli import transcripts
from stillroom.cli.shared import echo_json, json_option, open_project, printable, working_folder
from stillroom.source.words import counted


@click.group(commands=transcripts.commands)
def command() -> None:
    """Learn from past conversations, usage logs and skills. Each import ends with the matrix rebuilt."""


@command.command()
@click.argument("history")
@click.option("--items", metavar="ITEMS", help='Descriptions of what was used: {"id", "text"} lines.')
@json_option
def usage(history: str, items: str | None, as_json: bool) -> None:
    """Import a log of {"at", "task", "used"} lines, gzipped or not.

    \b
    Example:
      stillroom import usage history.jsonl --items tools.jsonl
    """
    folder = working_folder()
    imported = open_project().import_usage(folder / history, folder / items if items else None)
    for key, known in imported.unknown_keys.items():
        click.echo(printable(f"ignored the unknown key `{key}`; the nearest known one is `{known}`"), err=True)
    if as_json:
        echo_json(imported)
    else:
        click.echo(f"Imported items: {imported.items:,}; events: {imported.events:,} ({imported.new_events:,} new).")


@command.command()
@click.argument("folder")
@click.option("--remove", is_flag=True, help="Stop reading the folder.")
@json_option
def skills(folder: str, remove: bool, as_json: bool) -> None:
    """Recall the SKILL.md folders under FOLDER too, as they are at each rebuild.

    \b
    Example:
      stillroom import skills ~/.claude/skills
    """
    found = open_project().import_skills(working_folder() / Path(folder).expanduser(), remove=remove)
    if as_json:
        echo_json({"skills": found, "removed": remove})
    else:
        click.echo(f"{'Removed' if remove else 'Imported'} {counted(found, 'skill')}.")
