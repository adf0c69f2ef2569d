"""The options of the commands that bootstrap, and the display of progress."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from stillroom.cli.shared import printable
from stillroom.resources.analysts import DEFAULT, KINDS
from stillroom.resources.progress import Listener, Step
from stillroom.source.words import counted

analyst_option = click.option(
    "--analyst", type=click.Choice(KINDS), default=DEFAULT, show_default=True, help="Who finds the rules."
)
dimension_option = click.option(
    "--dimension", "dimensions", multiple=True, metavar="ID", help="Analyse only this one; may be repeated."
)
full_option = click.option("--full", is_flag=True, help="Redo everything that is derived.")
model_option = click.option("--model", metavar="ID", help="The Claude analyst's model.")
token_cap_option = click.option(
    "--token-cap", type=click.IntRange(1), metavar="N", help="The most tokens that it may use in all."
)
_MARKS = {"skeleton": ("·", "dim"), "filling": ("…", "bold cyan"), "completed": ("✓", "green"), "failed": ("✗", "red")}


@contextmanager
def showing_steps() -> Iterator[Listener]:
    """On stderr: a display that moves on a terminal, and plain lines anywhere else."""
    if not sys.stderr.isatty():
        yield _print_step
        return
    from rich.columns import Columns
    from rich.console import Console, Group
    from rich.live import Live
    from rich.text import Text

    cells: dict[str, dict[str, Text]] = {"phase": {}, "dimension": {}}

    def show(step: Step) -> None:
        mark, style = _MARKS[step.state]
        note = f" {step.seconds:.1f} s" if step.kind == "phase" else f" {step.detail}"
        cells[step.kind][step.name] = Text(f"{mark} {step.name}{note if step.state == 'completed' else ''}", style)
        live.update(Group(*(Columns(group.values(), width=30) for group in cells.values() if group)), refresh=True)

    # No thread redraws it: the phases fork their workers, which must not inherit a lock that such a thread holds.
    with Live(
        Text("starting Dagster…", "dim"), console=Console(stderr=True), auto_refresh=False, transient=True
    ) as live:
        live.refresh()
        yield show


def _print_step(step: Step) -> None:
    if step.state == "failed":
        click.echo(printable(f"{step.name}: failed: {step.detail}"), err=True)
    elif step.state == "completed" and step.detail != "0":
        found = f"{counted(int(step.detail), 'recipe')}, " if step.detail else ""
        click.echo(f"{step.name}: {found}{step.seconds:.1f} s", err=True)
