import click

from stillroom.store.home import home_folder


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True, metavar="N")
@click.option("--print-instance", is_flag=True, help="Only print the folder that is Dagster's DAGSTER_HOME.")
def command(port: int, print_instance: bool) -> None:
    """Start Dagster's web UI and daemon, on loopback.

    While it runs, a repository that changes is bootstrapped again by itself.

    \b
    Examples:
      stillroom ui
      stillroom ui --port 3001
    """
    from stillroom.pipelines.instance import instance_folder
    from stillroom.pipelines.serving import HOST, check_free, serve

    if print_instance:
        click.echo(instance_folder(home_folder()))
        return
    check_free(home_folder(), port)
    address = f"http://{HOST}:{port}"
    click.echo(f"Starting Dagster on {address}; Ctrl-C stops it.", err=True)
    click.echo(f"The assets are at {address}/asset-groups, and the runs at {address}/runs", err=True)
    serve(home_folder(), port)
