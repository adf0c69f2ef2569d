import click
import msgspec

from stillroom.cli.shared import echo_fields, echo_json, echo_lines, echo_table, json_option, open_project
from stillroom.knowledge.agreed import FOLDER, read_agreed
from stillroom.knowledge.dimensions import dimension_ids
from stillroom.knowledge.exports import EXPORT_RECORD
from stillroom.knowledge.lifecycle import short_ids
from stillroom.knowledge.recipe import STATES, Recipe
from stillroom.knowledge.rulebook import is_approved
from stillroom.knowledge.stored import list_recipes
from stillroom.knowledge.wording import counts, is_counted, is_unreviewed, recipe_fields

_SHOWN_EXCEPTIONS = 20

ids_argument = click.argument("ids", nargs=-1, required=True)
reason_option = click.option("--reason", default="", help="Why; it is kept in the recipe's file.")


@click.group()
def command() -> None:
    """Read and review the project's conventions.

    An id may be shortened to any start or end that only one recipe has.

    \b
    Examples:
      stillroom recipes list --dimension testing-quality
      stillroom recipes show 3fa2c1
      stillroom recipes approve 3fa2c1 9b07de
      stillroom recipes reject 51c0aa --reason "an accident, not a rule"
    """


@command.command("list")
@click.option(
    "--state", type=click.Choice(STATES, case_sensitive=False), help="Rejected ones are listed only on request."
)
@click.option(
    "--dimension", type=click.Choice(dimension_ids(), case_sensitive=False), metavar="ID", help="Only this one."
)
@json_option
def list_(state: str | None, dimension: str | None, as_json: bool) -> None:
    """List recipes, best first.

    `do` and `don't` count the places that follow and break each. `guard` is what a new exception does.

    \b
    Examples:
      stillroom recipes list
      stillroom recipes list --state decaying --json
    """
    project = open_project()
    recipes = project.recipes(state=state, dimension=dimension)
    if as_json:
        echo_json(list(map(_every_field, recipes)))
    elif recipes:
        ids = short_ids(list_recipes(project.workspace))
        agreed = read_agreed(project.workspace)
        rows = (_row(ids[recipe.id], recipe, is_approved(recipe, agreed)) for recipe in recipes)
        echo_table(("id", "state", "guard", "do", "don't", "convention"), rows)
        click.echo("\n`stillroom recipes show ID` has the evidence, and `approve ID` makes one binding.", err=True)
    else:
        click.echo("no recipes fit" if state or dimension else "no recipes yet; run `stillroom bootstrap`", err=True)


@command.command()
@click.argument("id_", metavar="ID")
@json_option
def show(id_: str, as_json: bool) -> None:
    """Show one recipe with its evidence and exceptions.

    \b
    Example:
      stillroom recipes show 3fa2c1
    """
    project = open_project()
    recipe = project.recipe(id_)
    if as_json:
        echo_json(_every_field(recipe))
        return
    echo_lines([recipe.title, ""])
    echo_fields([("Id", f"{recipe.id} ({recipe.dimension}, by {recipe.author})"), *recipe_fields(recipe)])
    if (example := recipe.example) and example.code:
        code = example.code.expandtabs(4).split("\n")
        echo_lines(["", f"As in {example.file}:{example.line}", *(f"  {line}" for line in code)])
    if places := [f"  {file}:{max(line, 1)}" for file, line in project.exceptions(recipe)]:
        echo_lines(["", "Exceptions today", *places[:_SHOWN_EXCEPTIONS]])
        if len(places) > _SHOWN_EXCEPTIONS:
            click.echo(f"  and {len(places) - _SHOWN_EXCEPTIONS:,} more")


@command.command()
@ids_argument
@json_option
def approve(ids: tuple[str, ...], as_json: bool) -> None:
    """Make recipes binding.

    Today's exceptions are recorded, and any other fails the guard.

    \b
    Example:
      stillroom recipes approve 3fa2c1 9b07de
    """
    _report(open_project().approve(ids), as_json)


@command.command()
@ids_argument
@reason_option
@json_option
def reject(ids: tuple[str, ...], reason: str, as_json: bool) -> None:
    """Turn recipes down for good.

    \b
    Example:
      stillroom recipes reject 51c0aa --reason "an accident, not a rule"
    """
    _report(open_project().reject(ids, reason), as_json)


@command.command()
@ids_argument
@reason_option
@json_option
def deprecate(ids: tuple[str, ...], reason: str, as_json: bool) -> None:
    """Retire recipes that were once right.

    \b
    Example:
      stillroom recipes deprecate 3fa2c1 --reason "we moved to httpx"
    """
    _report(open_project().deprecate(ids, reason), as_json)


def _report(recipes: list[Recipe], as_json: bool) -> None:
    if as_json:
        echo_json(list(map(_every_field, recipes)))
        return
    for recipe in recipes:
        recorded = (counts(recipe) or "its check finds nothing") if recipe.check else "it has no check for the guard"
        click.echo(f"{recipe.id} is {recipe.state}" + (f"; {recorded}" if recipe.state == "active" else ""))
    is_exported = (open_project().workspace.root / EXPORT_RECORD).exists()
    sharing = "Run `stillroom export`, and commit the result" if is_exported else f"Commit {FOLDER}/"
    click.echo(f"{sharing} to share the decision.", err=True)


def _row(short_id: str, recipe: Recipe, approved: bool) -> tuple[str, ...]:
    state = "unreviewed" if is_unreviewed(recipe) else recipe.state
    effect = "fails" if approved else "warns" if recipe.state == "staging" else ""
    places = (f"{number:,}" if is_counted(recipe) else "" for number in (recipe.conforming, recipe.exceptions))
    return short_id, state, effect if recipe.check else "", *places, recipe.title


def _every_field(recipe: Recipe) -> dict[str, object]:
    return {name: value for name, value in msgspec.structs.asdict(recipe).items() if name != "from_file"}
