"""Dagster's web server and daemon, on our instance."""

import os
import signal
import socket
from pathlib import Path

from stillroom.errors import UsageError
from stillroom.pipelines.instance import LOCATION, instance_folder, open_instance, write_yaml
from stillroom.store.marks import holding, is_held

HOST = "127.0.0.1"
"""The UI has no login, and whoever reaches it can read any folder that we can."""
_MARK = "ui.mark"


def check_free(home: Path, port: int) -> None:
    if is_held(home / _MARK):
        raise UsageError(f"`stillroom ui` is already running on {home}; use that one, or stop it first")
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

    # A script's background job ignores SIGINT, and Dagster would then ignore SIGTERM too.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with holding(home / _MARK):
        dev_command_impl(
            code_server_log_level="warning",
            log_level="error",
            log_format="colored",
            port=str(port),
            host=HOST,
            use_legacy_code_server_behavior=False,
            shutdown_pipe=None,
            verbose=False,
            workspace_opts=WorkspaceOpts(workspace=[str(workspace)]),
        )
