import click

from stillroom.cli.shared import echo_json, json_option, open_project, printable, working_folder
from stillroom.source.words import counted


@click.command()
@click.argument("files", nargs=-1)
@json_option
@click.pass_context
def command(context: click.Context, files: tuple[str, ...], as_json: bool) -> None:
    """Find paths, symbols and commands in instruction files that no longer exist.

    With no FILES it reads AGENTS.md, CLAUDE.md, rules and skills, in every folder. Exits 1 if anything is stale.

    \b
    Examples:
      stillroom audit
      stillroom audit CONTRIBUTING.md --json
    """
    result = open_project().audit((working_folder() / file).absolute() for file in files)
    for name, reason in result.skipped.items():
        click.echo(printable(f"skipped {name}: {reason}"), err=True)
    if as_json:
        echo_json(result.findings)
    else:
        for stale in result.findings:
            successor = f"; likely now `{stale.successor}`" if stale.successor else ""
            click.echo(printable(f"{stale.file}:{stale.line}: {stale.kind} `{stale.name}` {stale.reason}{successor}"))
        click.echo(f"{len(result.findings) or 'Nothing'} stale in {counted(len(result.files), 'instruction file')}.")
    context.exit(int(bool(result.findings)))
