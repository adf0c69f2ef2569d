from __future__ import annotations

from typing import TYPE_CHECKING

import click

from stillroom.cli.shared import echo_json, echo_table, json_option, printable, working_folder
from stillroom.errors import StillroomError
from stillroom.resources.analysts import KINDS
from stillroom.source.remote import is_url

if TYPE_CHECKING:
    from stillroom.store.roster import Entry

_SHOWN = ("key", "source", "analyst", "state", "problem")


@click.group()
def command() -> None:
    """Keep the list of repositories that `ui` watches and `backfill` runs.

    \b
    Examples:
      stillroom repos add ~/code/api https://github.com/pallets/flask
      stillroom repos add repositories.txt
      stillroom repos list
      stillroom repos remove flask
    """


@command.command()
@click.argument("names", metavar="PATH | GIT_URL | LIST_FILE...", nargs=-1, required=True)
@click.option("--analyst", type=click.Choice(KINDS), help="Opt in to this analyst for automatic runs.")
@json_option
@click.pass_context
def add(context: click.Context, names: tuple[str, ...], analyst: str | None, as_json: bool) -> None:
    """Add repositories. One that cannot be added is reported, and the others still are."""
    from stillroom.project.fleet import Fleet, sources_in

    fleet, added, exit_code = Fleet(), {}, 0
    for source in [source for name in names for source in sources_in(name, working_folder())]:
        try:
            entry = fleet.add(source, analyst)
            added[entry.key] = entry
        except StillroomError as error:
            click.echo(printable(f"stillroom: {error}"), err=True)
            exit_code = error.exit_code
    if added:
        fleet.update_partitions()
    _echo_entries(list(added.values()), as_json)
    context.exit(exit_code)


@command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the repositories, and how the last bootstrap of each went."""
    from stillroom.project.fleet import Fleet

    entries = Fleet().repositories()
    if not entries:
        click.echo("There are no repositories yet; add some with `stillroom repos add`.", err=True)
    _echo_entries(entries, as_json)


@command.command()
@click.argument("names", metavar="KEY | PATH | GIT_URL...", nargs=-1, required=True)
@json_option
def remove(names: tuple[str, ...], as_json: bool) -> None:
    """Remove repositories, with their snapshots and stillroom's clones. Memories and your own folders stay."""
    from stillroom.project.fleet import Fleet

    fleet = Fleet()
    keys = {entry.key for entry in fleet.repositories()}
    places = (name if is_url(name) or name.lower() in keys else str(working_folder() / name) for name in names)
    removed = [fleet.remove(key).key for key in dict.fromkeys(fleet.find(place).key for place in places)]
    fleet.update_partitions()
    _echo_keys("removed", removed, as_json)


@command.command()
@json_option
def pull(as_json: bool) -> None:
    """Fetch the snapshots that a fleet's workers have published, for `sql --all` on this machine."""
    from stillroom.project.fleet import Fleet

    _echo_keys("pulled", Fleet().pull(), as_json)


def _echo_keys(done: str, keys: list[str], as_json: bool) -> None:
    if as_json:
        echo_json(keys)
    else:
        click.echo("\n".join(f"{done} {key}" for key in keys) or "nothing new")


def _echo_entries(entries: list[Entry], as_json: bool) -> None:
    rows = [{name: getattr(entry, name) for name in _SHOWN} for entry in entries]
    if as_json:
        echo_json(rows)
    elif rows:
        echo_table(_SHOWN, [list(row.values()) for row in rows])
