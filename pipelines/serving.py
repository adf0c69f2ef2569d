"""Dagster's web server and daemon, on our instance."""

import os
import socket
from pathlib import Path

from stillroom.errors import UsageError
from stillroom.pipelines.instance import LOCATION, instance_folder, open_instance, write_yaml

HOST = "127.0.0.1"
"""The UI has no login, and whoever reaches it can read any folder that we can."""


def check_port(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise UsageError(
            f"cannot listen on port {port} ({os.strerror(error.errno or 0)}); choose another with --port"
        ) from error


def serve(home: Path, port: int) -> None:
    """Runs until it is interrupted, and takes over the process's environment and folder."""
    open_instance(home).dispose()
    folder = instance_folder(home)
    location = {"module_name": "stillroom.pipelines.definitions", "location_name": LOCATION}
    workspace = write_yaml(home / "dagster" / "workspace.yaml", {"load_from": [{"python_module": location}]})
    os.environ.update(DAGSTER_HOME=str(folder), STILLROOM_HOME=str(home))
    # Dagster imports from its working folder and loads any `.env` there, so that must not be a repository.
    os.chdir(folder)

    from dagster._cli.dev import dev_command_impl
    from dagster_shared.cli import WorkspaceOpts

    dev_command_impl(
        "warning", "warning", "colored", str(port), HOST, False, None, False, WorkspaceOpts(workspace=[str(workspace)])
    )
