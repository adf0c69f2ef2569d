"""The `import` subcommands that read other agents' transcripts."""

from pathlib import Path

import click

from stillroom.cli.shared import echo_json, echo_table, json_option, open_project, printable, working_folder

_AGENTS = {
    "claude": ("Claude Code", "CLAUDE_CONFIG_DIR or ~/.claude"),
    "codex": ("Codex CLI", "CODEX_HOME or ~/.codex"),
    "hermes": ("Hermes", "HERMES_HOME or ~/.hermes"),
}
_COLUMNS = ("messages", "uses", "errors", "memories")


def _command(agent: str, product: str, folder: str) -> click.Command:
    @click.command(
        agent,
        help=f"""Import {product}'s conversations.

        Reads PATH, or else {folder}. Each conversation goes to the repository in which it was held, with its secrets
        masked. Importing again adds only what is new.

        \b
        Examples:
          stillroom import {agent}
          stillroom import {agent} backups/{agent} --json
        """,
    )
    @click.argument("path", required=False, type=click.Path(path_type=Path))
    @json_option
    def command(path: Path | None, as_json: bool) -> None:
        from rich.console import Console
        from rich.progress import Progress

        console = Console(stderr=True)
        with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task(f"Reading {product}'s transcripts", total=None)
            imported = open_project().import_transcripts(
                agent,
                path and working_folder() / path,
                lambda done, total: bar.update(task, completed=done, total=total),
            )
        for problem in imported.problems:
            click.echo(printable(problem), err=True)
        rows = [
            (name, *(counts[column] for column in _COLUMNS))
            for name, counts in imported.added.items()
            if counts.total()
        ]
        if as_json:
            echo_json(imported)
        elif rows:
            echo_table(("added to", *_COLUMNS), rows)
        else:
            click.echo("Nothing new.")

    return command


commands = [_command(agent, *details) for agent, details in _AGENTS.items()]
