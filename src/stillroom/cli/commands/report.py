import click

from stillroom.cli.shared import echo_json, json_option, open_project, working_folder


@click.command()
@click.option("-o", "--output", metavar="FILE", help="Where to write it. By default it stays out of the repository.")
@click.option("--open", "show", is_flag=True, help="Open it in the browser.")
@json_option
def command(output: str | None, show: bool, as_json: bool) -> None:
    """Write what the last bootstrap found as one HTML file, and print its path.

    \b
    Examples:
      stillroom report --open
      stillroom report -o report.html
    """
    path = open_project().report((working_folder() / output).absolute() if output else None)
    if as_json:
        echo_json({"path": str(path)})
    else:
        click.echo(path)
    if show:
        import webbrowser

        webbrowser.open(path.as_uri())
