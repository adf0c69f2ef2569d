import time

import click

from stillroom.cli.shared import echo_json, json_option, open_project, printable

_UNITS = (("d", 86_400), ("h", 3_600), ("min", 60), ("s", 1))


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Show what is known of this repository, and what needs mending.

    \b
    Examples:
      stillroom status
      stillroom -C ../other-project status --json
    """
    status = open_project().status()
    if as_json:
        echo_json(status)
        return
    lines = {
        "repository": f"{status.repository}, in {status.root}",
        "worktree": status.worktree or "the main one",
        "bootstrap": "none yet" if status.bootstrap == "new" else status.bootstrap.replace("_", " "),
    }
    for kind, snapshot in status.snapshots.items():
        whose = ", from the main worktree" if snapshot and snapshot.borrowed else ""
        lines[kind] = f"{_age(snapshot.published_at)} old{whose}" if snapshot else "none"
    own, whole = (f"{status.bytes_used[part] / 1e6:,.1f} MB" for part in ("repository", "home"))
    lines["disk"] = f"{own} of the {whole} in {status.home}"
    for name, text in lines.items():
        click.echo(printable(f"{name:<11} {text}"))
    for name, hook in status.hooks.items():
        worked = f"worked {_age(hook.succeeded_at)} ago" if hook.succeeded_at else "never worked"
        failed = f"; failed {_age(hook.failed_at)} ago: {hook.error}" if hook.failed_at else ""
        click.echo(printable(f"{'hook':<11} {name} {worked}, {hook.tokens:,} tokens added{failed}"))
    for fault in status.faults:
        click.echo(printable(f"! {fault.problem}: {fault.mend}"))


def _age(moment: float) -> str:
    seconds = time.time() - moment
    return next((f"{seconds // size:.0f} {unit}" for unit, size in _UNITS if seconds >= size), "0 s")
