import click

from stillroom.cli.shared import working_folder


@click.command(context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
@click.argument("event", default="")
def command(event: str) -> None:
    """Answer one of Claude Code's or Cursor's hook events, read from stdin.

    EVENT is SessionStart, UserPromptSubmit, PreToolUse, PostToolUse, PostToolUseFailure, PreCompact, Stop or
    SessionEnd. It always exits 0; failures show in `stillroom status`. STILLROOM_HOOKS=off makes it do nothing.

    \b
    Examples:
      stillroom install claude    sets these up
      echo '{"prompt": "add a flag"}' | stillroom hook UserPromptSubmit
    """
    from stillroom.hooks.entry import run_hook

    run_hook(event, working_folder())
