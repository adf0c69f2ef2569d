from __future__ import annotations

from typing import TYPE_CHECKING

import click

from stillroom.cli.bootstrapping import analyst_option, dimension_option, full_option, model_option, token_cap_option
from stillroom.cli.shared import echo_json, echo_table, json_option

if TYPE_CHECKING:
    from stillroom.pipelines.backfill import Outcome


@click.command()
@click.argument("repositories", metavar="[KEY...]", nargs=-1)
@analyst_option
@dimension_option
@full_option
@model_option
@token_cap_option
@json_option
@click.pass_context
def command(
    context: click.Context,
    repositories: tuple[str, ...],
    analyst: str,
    dimensions: tuple[str, ...],
    full: bool,
    model: str | None,
    token_cap: int | None,
    as_json: bool,
) -> None:
    """Bootstrap all the repositories of `stillroom repos`, or some.

    One that fails is tried twice more, then reported, and holds up no other.

    \b
    Examples:
      stillroom backfill
      stillroom backfill api web --full
      stillroom backfill --dimension testing-quality
    """
    from stillroom.project.fleet import Fleet

    if analyst != "claude" and (model or token_cap):
        raise click.UsageError("--model and --token-cap go with --analyst claude.")
    fleet, completed = Fleet(), set()
    total = len(set(repositories) or fleet.repositories())

    def show(outcome: Outcome) -> None:
        completed.update([outcome.repository] if outcome.state == "completed" else [])
        again = f" (attempt {outcome.attempts})" if outcome.attempts > 1 else ""
        click.echo(f"[{len(completed)}/{total}] {outcome.repository}: {outcome.state}{again}", err=True)

    outcomes = fleet.backfill(
        repositories, analyst=analyst, dimensions=dimensions, full=full, model=model, token_cap=token_cap, progress=show
    )
    if as_json:
        echo_json(outcomes)
    else:
        rows = ((o.repository, o.state, o.recipes, o.attempts, f"{o.seconds:.1f}", o.problem) for o in outcomes)
        echo_table(("repository", "state", "recipes", "attempts", "seconds", "problem"), rows)
    context.exit(any(outcome.state != "completed" for outcome in outcomes))
