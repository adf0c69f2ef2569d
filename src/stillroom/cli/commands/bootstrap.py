from __future__ import annotations

import shlex
import shutil
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from stillroom.cli.bootstrapping import (
    analyst_option,
    dimension_option,
    full_option,
    model_option,
    showing_steps,
    token_cap_option,
)
from stillroom.cli.shared import echo_fields, echo_json, echo_skipped, echo_table, json_option, open_project, printable
from stillroom.source.remote import is_url, public_url
from stillroom.source.words import counted
from stillroom.store.home import home_folder

if TYPE_CHECKING:
    from stillroom.pipelines.summary import BootstrapReport, Convention

BEST = 10


@click.command()
@click.argument("source", metavar="[PATH | GIT_URL]", default=".")
@analyst_option
@dimension_option
@full_option
@click.option("--skip-guard", is_flag=True, help="Leave out the audit of today's code.")
@click.option("--max-files", type=click.IntRange(1), metavar="N", help="Read only the first N source files.")
@model_option
@token_cap_option
@click.option("--dry-run", is_flag=True, help="Print what it would use, and send nothing.")
@json_option
@click.pass_context
def command(
    context: click.Context,
    source: str,
    analyst: str,
    dimensions: tuple[str, ...],
    full: bool,
    skip_guard: bool,
    max_files: int | None,
    model: str | None,
    token_cap: int | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Learn a repository's conventions.

    Run it again at any time: it redoes only what is due, and resumes what was interrupted.

    \b
    Examples:
      stillroom bootstrap
      stillroom bootstrap https://github.com/pallets/flask
      stillroom bootstrap --dimension testing-quality --json
      stillroom bootstrap --analyst claude --dry-run
    """
    started = time.perf_counter()
    if analyst != "claude" and (model or token_cap or dry_run):
        raise click.UsageError("--model, --token-cap and --dry-run go with --analyst claude.")
    if is_url(source):
        from stillroom.resources.repositories import add_repository

        click.echo(printable(f"fetching {public_url(source)}"), err=True)
        source = str(add_repository(home_folder(), source).root)
    project = open_project(source)
    if dry_run:
        cost = project.estimate(dimensions=dimensions, full=full, max_files=max_files, model=model, token_cap=token_cap)
        if as_json:
            echo_json(cost)
        else:
            click.echo("\n".join(cost.lines()))
        return
    with showing_steps() as progress:
        report = project.bootstrap(
            analyst=analyst,
            dimensions=dimensions,
            full=full,
            skip_guard=skip_guard,
            max_files=max_files,
            model=model,
            token_cap=token_cap,
            progress=progress,
        )
    if as_json:
        echo_json(report)
    else:
        _echo_summary(report, time.perf_counter() - started)
    if report.state != "completed":
        context.exit(1)


def _echo_summary(report: BootstrapReport, seconds: float) -> None:
    languages = ", ".join(f"{language} {count:,}" for language, count in report.languages.items())
    click.echo(f"{report.repository}: read {counted(report.files, 'file')} ({languages}) in {seconds:.1f} s")
    echo_skipped(report.skipped)
    for why in dict.fromkeys(report.failures.values()):
        click.echo(
            printable(f"failed ({why}): {', '.join(name for name, its in report.failures.items() if its == why)}")
        )
    if report.recipes:
        best = f"; the best {BEST}" if len(report.recipes) > BEST else ""
        click.echo(f"\nFound {counted(len(report.recipes), 'convention')}{best}:\n")
        echo_table(("do", "don't", "convention"), map(_row, report.recipes[:BEST]))
    elif not report.failures:
        click.echo("\nNo convention has enough evidence yet: a rule needs several committed files that follow it.")
    if report.claude:
        click.echo()
        echo_table(report.claude.COLUMNS, report.claude.rows())
        click.echo("\n".join(map(printable, report.claude.lines())))
    click.echo("\nNext:")
    echo_fields(_next_steps(report.root), indent="  ")


def _row(recipe: Convention) -> tuple[str, str, str]:
    if recipe.conforming + recipe.exceptions <= 1:  # A command or a setting, which was read and not counted.
        return "", "", recipe.title
    return f"{recipe.conforming:,}", f"{recipe.exceptions:,}", recipe.title


def _next_steps(root: str) -> list[tuple[str, str]]:
    """As they can be typed here: after `make bootstrap` the program is on no PATH, and the repository is elsewhere."""
    is_by_path = Path(sys.argv[0]).stem == "stillroom" and not shutil.which("stillroom")
    program = shlex.quote(sys.argv[0]) if is_by_path else "stillroom"
    there = program if Path.cwd().is_relative_to(root) else f"{program} -C {shlex.quote(root)}"
    return [
        (f"{there} recipes list", "# review them all"),
        (f"{there} guard", "# check your changes against them"),
        (f"{there} export", "# write them into AGENTS.md"),
        (f"{program} ui", "# see this run in Dagster"),
    ]
