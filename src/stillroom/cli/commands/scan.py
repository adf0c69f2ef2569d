import click

from stillroom.cli.shared import echo_json, echo_skipped, json_option, open_project
from stillroom.source.words import counted


@click.command()
@click.argument("path", default=".")
@click.option("--full", is_flag=True, help="Parse and resolve everything again.")
@click.option("--max-files", type=click.IntRange(1), metavar="N", help="Read only the first N source files.")
@json_option
def command(path: str, full: bool, max_files: int | None, as_json: bool) -> None:
    """Bring the code graph up to date.

    \b
    Examples:
      stillroom scan
      stillroom scan ../other-project --json
    """
    report = open_project(path).scan(max_files=max_files, full=full)
    if as_json:
        echo_json(report)
        return
    languages = ", ".join(f"{language} {count:,}" for language, count in report.languages.items())
    outcome = f"{report.parsed:,} parsed" if report.changed else "no change"
    click.echo(f"{counted(report.files, 'file')} ({languages}); {outcome}; {sum(report.seconds.values()):.2f} s")
    echo_skipped(report.skipped)
