import click

from stillroom.cli.shared import echo_json, json_option, open_project, printable
from stillroom.memory.times import format_time

_SHOWN_CHARACTERS = 400
_SHOWN_SOURCES = 3


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option("-k", "limit", type=click.IntRange(1, 1000), default=10, show_default=True, help="How many results.")
@click.option("--all", "everything", is_flag=True, help="Include archived and superseded memories.")
@json_option
def command(text: tuple[str, ...], limit: int, everything: bool, as_json: bool) -> None:
    """Search memories, recipes and past messages.

    It covers this repository and your own memory. Given a memory's id, it shows every place that it came from.

    \b
    Examples:
      stillroom search "connection pool"
      stillroom search 连接池 --all
      stillroom search m_3f2a9c41d07b5e
    """
    query = " ".join(text).strip()
    hits = open_project().search(query, limit, everything=everything)
    if as_json:
        echo_json(hits)
        return
    if not hits:
        click.echo("Nothing matches.", err=True)
    for hit in hits:
        said = hit.text.partition("\n")[0] if hit.kind == "recipe" else hit.text
        memory, in_full, words = hit.memory, hit.id == query, " ".join(said.split())
        labels = [memory.type, memory.phase, "" if memory.state == "active" else memory.state] if memory else [hit.kind]
        click.echo(printable(f"{hit.id}  {', '.join(filter(None, labels))}"))
        click.echo(
            printable(f"  {words if in_full or len(words) <= _SHOWN_CHARACTERS else words[:_SHOWN_CHARACTERS] + '…'}")
        )
        for source in hit.sources if in_full else hit.sources[-_SHOWN_SOURCES:]:
            session = f" in session {source.session}" if source.session else ""
            quote = f": {source.quote}" if in_full and source.quote != hit.text else ""
            click.echo(printable(f"  from {source.source}{session}, {format_time(source.at)[:10]}{quote}"))
        if memory and memory.files:
            click.echo(printable(f"  about {', '.join(memory.files)}"))
