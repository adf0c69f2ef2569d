import click

from stillroom.cli.shared import echo_json, json_option, open_project


@click.command()
@click.option("--mermaid", "as_mermaid", is_flag=True, help="Print the module graph as a Mermaid diagram.")
@json_option
def command(as_mermaid: bool, as_json: bool) -> None:
    """Describe the repository on one page: modules, layers, hot spots and gaps.

    \b
    Examples:
      stillroom panorama
      stillroom panorama --mermaid > modules.mmd
    """
    from stillroom.graph.panorama import mermaid, profile

    if as_json and as_mermaid:
        raise click.UsageError("--json and --mermaid cannot be combined.")
    panorama = open_project().panorama()
    if as_json:
        echo_json(panorama)
    else:
        click.echo(mermaid(panorama) if as_mermaid else profile(panorama))
