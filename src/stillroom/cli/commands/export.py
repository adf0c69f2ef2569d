from __future__ import annotations

from typing import TYPE_CHECKING

import click

from stillroom.cli.shared import echo_json, echo_lines, json_option, open_project
from stillroom.source.words import counted

if TYPE_CHECKING:
    from stillroom.delivery.export import Exported
    from stillroom.delivery.writing import Change

_NAMED_FILES = 4
_DUE = {"created": "missing", "updated": "out of date", "removed": "outdated", "edited": "edited by hand"}


@click.command()
@click.option("--to", multiple=True, metavar="TARGET", help="Add claude, cursor, copilot, skills or wiki, or all.")
@click.option("--drop", multiple=True, metavar="TARGET", help="Stop writing a target, and remove its files.")
@click.option("--refresh", is_flag=True, help="Choose the rules again, from the last bootstrap.")
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if a file is out of date.")
@click.option("--force", is_flag=True, help="Discard edits that were made between the markers.")
@json_option
@click.pass_context
def command(
    context: click.Context,
    to: tuple[str, ...],
    drop: tuple[str, ...],
    refresh: bool,
    check: bool,
    force: bool,
    as_json: bool,
) -> None:
    """Write the project's rules where coding agents read them.

    The first export writes AGENTS.md and the files of the tools that the repository uses, and records its rules and
    targets in .stillroom/. Later ones render from that alone. Text outside the markers is never touched.

    \b
    Examples:
      stillroom export
      stillroom export --to cursor,wiki
      stillroom export --refresh           after a bootstrap
      stillroom export --check             in CI
    """
    result = open_project().export(to=_named(to), drop=_named(drop), refresh=refresh, check=check, force=force)
    if as_json:
        echo_json(result)
    else:
        echo_lines(_lines(result, refresh, check))
    context.exit(int(check and not result.up_to_date))


def _named(options: tuple[str, ...]) -> list[str]:
    from stillroom.delivery.export import ALWAYS
    from stillroom.delivery.targets import TARGETS

    names = [name for option in options for name in option.lower().replace(",", " ").split()]
    if "all" in names:
        return [*(name for name in names if name != "all"), *(name for name in TARGETS if name != ALWAYS)]
    return names


def _lines(result: Exported, refresh: bool, check: bool) -> list[str]:
    changed = [file for file in result.files if file.action != "unchanged"]
    lines = [f"{rule.action} rule: {rule.title}" for rule in result.rules if refresh]
    if refresh and not result.rules:
        lines.append("The rules are the same.")
    lines += [f"{_DUE[file.action]}: {file.path}" for file in changed] if check else _by_folder(changed)
    if not changed:
        return [*lines, f"Up to date: {counted(len(result.files), 'file')}."]
    if check:
        return [*lines, f"Run `stillroom export{' --refresh' if refresh else ''}` and commit the result."]
    if result.rules and not refresh:
        lines.append(f"recorded: {counted(len(result.rules), 'rule')} in .stillroom/recipes/")
    return [*lines, "Commit these files together with .stillroom/."]


def _by_folder(changes: list[Change]) -> list[str]:
    groups: dict[tuple[str, str], list[str]] = {}
    for change in changes:
        groups.setdefault((change.action, change.path.rpartition("/")[0] or "."), []).append(change.path)
    return [
        f"{action}: {name}"
        for (action, folder), paths in groups.items()
        for name in (paths if len(paths) <= _NAMED_FILES else [f"{len(paths)} files in {folder}/"])
    ]
