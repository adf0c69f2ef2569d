import click
import msgspec

from stillroom.cli.shared import echo_json, echo_lines, json_option, open_project, working_folder
from stillroom.errors import UsageError
from stillroom.resonance.model import BUDGET, Recalled
from stillroom.store.usage import PLANES

BATCH_RESULTS = 5


@click.command()
@click.argument("task", nargs=-1)
@click.option("-k", type=click.IntRange(min=1), metavar="N", help="At most N results.  [default: a few of each plane]")
@click.option(
    "--plane",
    "planes",
    type=click.Choice(PLANES, case_sensitive=False),
    multiple=True,
    help="Only results of this kind; soul is the rules.",
)
@click.option("--open", "open_files", multiple=True, metavar="FILE", help="A file that is already open.")
@click.option("--budget", type=click.IntRange(min=1), default=BUDGET, show_default=True, help="Tokens for all results.")
@click.option("--batch", metavar="QUERIES", help='Rank for each {"id", "task"} line of a file, and print JSON Lines.')
@json_option
def command(
    task: tuple[str, ...],
    k: int | None,
    planes: tuple[str, ...],
    open_files: tuple[str, ...],
    budget: int,
    batch: str | None,
    as_json: bool,
) -> None:
    """List the files, skills, memories and rules that a task will need.

    \b
    Examples:
      stillroom recall "session cookies ignore the domain setting"
      stillroom recall "add a test" --open src/app/sessions.py --plane file
      stillroom recall --batch queries.jsonl -k 5
    """
    if bool(task) == (batch is not None):
        raise UsageError('give either a task, as in `stillroom recall "add a flag"`, or --batch')
    project, folder = open_project(), working_folder().absolute()
    if batch is not None:
        for ranking in project.recall_batch(folder / batch, k or BATCH_RESULTS, planes):
            click.echo(msgspec.json.encode(ranking))
        return
    found = project.recall(" ".join(task), k, planes, open_files=[folder / path for path in open_files], budget=budget)
    if as_json:
        echo_json(found)
    elif not found:
        click.echo("Nothing here is relevant to that task.", err=True)
    else:
        echo_lines(line for item in found for line in _lines(item))


def _lines(item: Recalled) -> tuple[str, str]:
    """A file or a skill is known by its name, and a rule or a memory by its words."""
    said, why = item.summary or item.id, item.why
    if not said.startswith(item.id):
        said, why = (said, f"{why} [{item.id}]") if item.plane in ("soul", "memory") else (f"{item.id}: {said}", why)
    return f"{'rule' if item.plane == 'soul' else item.plane:<6}  {said}", f"{'':<8}  {why}"
