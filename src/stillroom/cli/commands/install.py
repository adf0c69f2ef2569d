import click

from stillroom.cli.shared import echo_json, json_option, open_project, printable

_BY_THE_SERVER = (
    "The server will record the notes and recipes that the agent submits, and each task that it asks `recall` about, "
    "with the paths of the files that it then has checked."
)
_BY_THE_HOOKS = (
    "The hooks will record your prompts, the paths of the files that the agent reads or edits, the names of the "
    "commands and skills that it uses and, when a session ends, its transcript."
)
_KEPT = (
    "Secrets are masked, and all of it stays in {home}, or in the database that you named. "
    "STILLROOM_HOOKS=off pauses the recording of usage, and --remove undoes this."
)


@click.command()
@click.argument("client", type=click.Choice(["claude", "cursor", "vscode", "codex"], case_sensitive=False))
@click.option("--shared", is_flag=True, help="Write settings to commit: the server only, with no path of this machine.")
@click.option("--remove", is_flag=True, help="Take out what was installed, and nothing else.")
@json_option
def command(client: str, shared: bool, remove: bool, as_json: bool) -> None:
    """Connect a coding agent: the MCP server and, for Claude Code, the hooks.

    The settings are yours alone, and kept out of git. All else in them stays.

    \b
    Examples:
      stillroom install claude
      stillroom install vscode --shared
      stillroom install claude --remove
    """
    from stillroom.hooks.payload import EVENTS
    from stillroom.mcp.install import install

    workspace = open_project().workspace
    done = install(workspace, client, EVENTS, shared, remove)
    if not remove:
        done.notes += [_BY_THE_SERVER, _BY_THE_HOOKS] if done.hooks else [_BY_THE_SERVER]
        done.notes.append(_KEPT.format(home=workspace.home))
    if done.changed and not remove:
        done.notes.append("Commit it to share it." if shared else "These settings are personal, and git ignores them.")
        done.notes.append("Restart the agent, and approve the server when it asks.")
    if as_json:
        echo_json(done)
        return
    verb = "Removed stillroom from" if remove else "Wrote"
    for line in [f"{verb} {' and '.join(done.changed)}." if done.changed else "Nothing to change.", *done.notes]:
        click.echo(printable(line))
