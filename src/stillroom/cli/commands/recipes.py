import click
import msgspec

from stillroom.cli.shared import echo_json, echo_table, json_option, open_project, printable
from stillroom.knowledge.agreed import FOLDER
from stillroom.knowledge.dimensions import dimension_ids
from stillroom.knowledge.recipe import STATES, Recipe
from stillroom.knowledge.wording import counts, is_unreviewed, recipe_markdown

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
@click.option("--dimension", type=click.Choice(dimension_ids(), case_sensitive=False), metavar="ID")
@json_option
def list_(state: str | None, dimension: str | None, as_json: bool) -> None:
    """List recipes, best first.

    \b
    Examples:
      stillroom recipes list
      stillroom recipes list --state decaying --json
    """
    recipes = open_project().recipes(state=state, dimension=dimension)
    if as_json:
        echo_json(list(map(_every_field, recipes)))
    elif recipes:
        rows = (
            (r.id, "unreviewed" if is_unreviewed(r) else r.state, r.conforming, r.exceptions, r.title) for r in recipes
        )
        echo_table(("id", "state", "do", "don't", "title"), rows)
    else:
        click.echo("no recipes fit" if state or dimension else "no recipes yet; run `stillroom bootstrap`", err=True)


@command.command()
@click.argument("id_", metavar="ID")
@json_option
def show(id_: str, as_json: bool) -> None:
    """Show one recipe with its evidence.

    \b
    Example:
      stillroom recipes show 3fa2c1
    """
    recipe = open_project().recipe(id_)
    if as_json:
        echo_json(_every_field(recipe))
    else:
        click.echo("\n".join(map(printable, recipe_markdown(recipe).expandtabs(4).split("\n"))))


@command.command()
@ids_argument
@json_option
def approve(ids: tuple[str, ...], as_json: bool) -> None:
    """Make recipes binding: today's exceptions are recorded, and any other fails the guard.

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
    click.echo(f"commit {FOLDER}/ to share the decision", err=True)


def _every_field(recipe: Recipe) -> dict[str, object]:
    return {name: value for name, value in msgspec.structs.asdict(recipe).items() if name != "from_file"}
