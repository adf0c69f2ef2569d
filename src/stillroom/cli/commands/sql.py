import sys

import click
import msgspec

from stillroom.cli.shared import echo_json, echo_table, open_project, printable
from stillroom.source.text import decode
from stillroom.store.home import home_folder


@click.command()
@click.argument("query")
@click.option("--format", "style", type=click.Choice(["table", "tsv", "json"]), default="table", show_default=True)
@click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
@click.option("--all", "every_repository", is_flag=True, help="Span every repository, with a `repository` column.")
def command(query: str, style: str, as_json: bool, every_repository: bool) -> None:
    """Query the last scan and bootstrap with read-only SQL (DuckDB).

    The views are files, entities, edges, calls, imports, modules, dependencies, recipes and findings.
    A QUERY of - is read from stdin.

    \b
    Examples:
      stillroom sql "describe calls"
      stillroom sql "select target, count(*) n from calls group by all order by n desc limit 10"
      stillroom sql --all "select repository, version from dependencies where target = 'react'"
    """
    from stillroom.graph.sql import across_repositories

    if query == "-":
        query = decode(sys.stdin.buffer.read())
    # With --all the current folder plays no part, and must not become a repository.
    result = across_repositories(query, home_folder()) if every_repository else open_project().sql(query)
    if as_json or style == "json":
        echo_json(result.records())
    elif style == "tsv":
        click.echo("\n".join("\t".join(map(_cell, row)) for row in (result.columns, *result.rows)))
    else:
        echo_table([printable(column) for column in result.columns], result.rows)


def _cell(value: object) -> str:
    text = msgspec.json.encode(value).decode() if isinstance(value, bool | list | dict) else str(value)
    return "" if value is None else printable(text.replace("\\", "\\\\"))
