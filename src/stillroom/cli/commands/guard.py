from os.path import lexists

import click

from stillroom.cli.shared import echo_json, echo_lines, json_option, open_project, working_folder


class _TakingAnyFile(click.Command):
    """pre-commit puts the staged files after the options with no `--`, and a file's name may start with a dash."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = {"--", *(name for option in self.get_params(ctx) for name in option.opts)}

        def is_file(word: str) -> bool:
            return word.startswith("-") and word.partition("=")[0] not in options and lexists(ctx.obj / word)

        return super().parse_args(ctx, [f"./{word}" if is_file(word) else word for word in args])


@click.command(cls=_TakingAnyFile)
@click.argument("files", nargs=-1)
@click.option("--since", metavar="REF", help="Compare with the merge base of REF and HEAD.")
@click.option("--all", "everything", is_flag=True, help="Show old findings too; with no FILES, in the whole tree.")
@click.option("--strict", is_flag=True, help="Fail on mined rules that nobody has approved, too.")
@click.option(
    "--format", "form", type=click.Choice(["text", "json", "sarif"]), default="text", help="The default is text."
)
@json_option
@click.pass_context
def command(
    context: click.Context,
    files: tuple[str, ...],
    since: str | None,
    everything: bool,
    strict: bool,
    form: str,
    as_json: bool,
) -> None:
    """Check changed code against the project's rules.

    Exits 1 on a violation of an approved recipe or of an error-level built-in rule.
    A comment `stillroom: ignore[rule-id]` on or above a line silences one finding.

    \b
    Examples:
      stillroom guard                      what differs from HEAD
      stillroom guard src/app.py --strict
      stillroom guard --since origin/main --format sarif > stillroom.sarif
    """
    from stillroom.guard import formats

    paths = [(working_folder() / file).absolute() for file in files]
    project = open_project()
    verdict = project.guard(paths, since=since, everything=everything, strict=strict)
    if as_json or form == "json":
        echo_json(formats.as_json(verdict))
    elif form == "sarif":
        echo_json(formats.as_sarif(verdict))
    else:
        echo_lines(formats.as_text(verdict))
    if not (verdict.files or files or everything):
        verdict.notes.append("no source file has changed; --all checks the whole tree")
    if not project.workspace.snapshots.current("knowledge") and not project.recipes():
        verdict.notes.append("only built-in rules are known here; `stillroom bootstrap` learns the project's own")
    echo_lines(verdict.notes, err=True)
    context.exit(int(verdict.failed))
