import time

import click

from stillroom.cli.shared import echo_fields, echo_json, echo_lines, json_option, open_project
from stillroom.source.words import counted

_HOLDS = {"graph": "calls and dependencies", "knowledge": "mined rules", "matrix": "what recall ranks by"}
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
        "worktree": status.worktree,
        "bootstrap": "none yet" if status.bootstrap == "new" else status.bootstrap.replace("_", " "),
        "recipes": ", ".join(f"{count:,} {state}" for state, count in status.recipes.items()),
    }
    for kind, snapshot in status.snapshots.items():
        whose = ", from the main worktree" if snapshot and snapshot.borrowed else ""
        lines[kind] = f"{_age(snapshot.published_at)} old{whose} ({_HOLDS[kind]})" if snapshot else "none"
    own, whole = (f"{status.bytes_used[part] / 1e6:,.1f} MB" for part in ("repository", "home"))
    lines["disk"] = f"{own} of the {whole} in {status.home}"
    fields = list(lines.items())
    for name, hook in status.hooks.items():
        worked = f"worked {_age(hook.succeeded_at)} ago" if hook.succeeded_at else "never worked"
        failed = f"; failed {_age(hook.failed_at)} ago: {hook.error}" if hook.failed_at else ""
        fields.append(("hook", f"{name} {worked}, {counted(hook.tokens, 'token')} added{failed}"))
    echo_fields(fields)
    echo_lines(f"! {fault.problem}: {fault.mend}" for fault in status.faults)


def _age(moment: float) -> str:
    seconds = time.time() - moment
    return next((f"{seconds // size:.0f} {unit}" for unit, size in _UNITS if seconds >= size), "0 s")
