from collections.abc import Sequence

import click

from stillroom.cli.shared import echo_json, echo_table, json_option, open_project

_SHOWN_ROWS = 12
_SHOWN_MEMBERS = 3


@click.command()
@click.option("--months", type=click.IntRange(1), default=1, show_default=True, help="How many months of drift.")
@click.option("--check", "call", metavar="COMMAND", help="Only say how commands like this failed before, and the fix.")
@json_option
def command(months: int, call: str | None, as_json: bool) -> None:
    """Show the clusters of what is used together, and how attention has moved.

    Also lists past errors, notes with a phase, and the rules that had to be stressed. --json has every row.

    \b
    Examples:
      stillroom strata
      stillroom strata --months 6 --json
      stillroom strata --check "npm test"
    """
    if call is not None:
        advice = open_project().precheck(call)
        if as_json:
            echo_json(advice)
        else:
            _section(("failed here before",), [(each.text,) for each in advice])
        return
    strata = open_project().strata(months)
    if as_json:
        echo_json(strata)
        return
    if not (strata.clusters or strata.drift or strata.errors or strata.notes or strata.soul):
        click.echo("Nothing has been used yet; commit some work, or run `stillroom import claude`.", err=True)
    clusters = [
        (each.name, len(each.members), ", ".join(key.partition(":")[2] for key in each.members[:_SHOWN_MEMBERS]))
        for each in strata.clusters
    ]
    _section(("cluster", "nodes", "most used"), clusters)
    for month in dict.fromkeys(row.month for row in strata.drift):
        rows = [
            (row.cluster, f"{row.share:.0%}", f"{row.previous:.0%}", f"{round(100 * (row.share - row.previous)):+}")
            for row in strata.drift
            if row.month == month
        ]
        _section((f"attention in {month}", "share", "month before", "points"), rows)
    _section(("error", "cluster", "what happened"), [(each.id, each.cluster, each.text) for each in strata.errors])
    notes = [
        (each.id, f"solved by {each.solved_by}" if each.solved_by else each.phase, each.text) for each in strata.notes
    ]
    _section(("note", "phase", "text"), notes)
    _section(("stressed", "weight", "text"), [(each.id, each.weight, each.text) for each in strata.soul])


def _section(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    if rows:
        echo_table(header, rows[:_SHOWN_ROWS])
        click.echo(f"and {len(rows) - _SHOWN_ROWS} more\n" if len(rows) > _SHOWN_ROWS else "")
