"""The Dagster instance that `bootstrap`, `backfill`, `ui` and `make dev` share."""

from __future__ import annotations

import os
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from stillroom.errors import StillroomError, UsageError
from stillroom.source.text import read_text
from stillroom.store.home import lock, prepare_home, write_atomically
from stillroom.store.mirror import URL_VARIABLE

if TYPE_CHECKING:
    import dagster as dg

LOCATION = "stillroom"
_POSTGRES = "postgresql+psycopg2://"


def broker_url() -> str:
    """Naming a broker is what makes a machine part of a fleet."""
    return os.environ.get("STILLROOM_BROKER_URL", "")


def instance_folder(home: Path) -> Path:
    """The folder with our `dagster.yaml`, or the one in `STILLROOM_DAGSTER_HOME`. `DAGSTER_HOME` is someone else's."""
    if named := os.environ.get("STILLROOM_DAGSTER_HOME"):
        folder = Path(named).expanduser().absolute()
        if not (folder / "dagster.yaml").is_file():
            raise UsageError(f"STILLROOM_DAGSTER_HOME is {folder}, which has no dagster.yaml; add one or unset it")
        return folder
    folder = prepare_home(home) / "dagster"
    settings = _packaged("dagster.yaml") | (_fleet_settings() if broker_url() else _local_settings(folder))
    return write_yaml(folder / "dagster.yaml", settings).parent


def open_instance(home: Path) -> dg.DagsterInstance:
    folder = instance_folder(home)
    import dagster as dg
    import sqlalchemy as sa

    from stillroom.pipelines.history import prune_history

    try:
        with lock(home / "dagster.lock"):  # Two first runs would both create its tables.
            instance = dg.DagsterInstance.from_config(str(folder))
        prune_history(instance, home)
        return instance
    except (dg.DagsterError, sa.exc.DatabaseError, yaml.YAMLError) as error:
        reason = str(error).partition("\n")[0]
        raise StillroomError(f"cannot open the Dagster instance in {folder} ({reason}); mend or delete it") from error


def write_yaml(path: Path, value: object) -> Path:
    text = f"# Written by stillroom, which replaces any change.\n{yaml.safe_dump(value)}".encode()
    if not path.exists() or path.read_bytes() != text:
        write_atomically(path, text)
    return path


def _local_settings(folder: Path) -> dict[str, Any]:
    place = {"base_dir": str(folder / "history")}
    return {
        "event_log_storage": {"module": "stillroom.pipelines.event_log", "class": "PooledEventLog", "config": place}
    }


def _fleet_settings() -> dict[str, Any]:
    if not os.environ.get("STILLROOM_DATABASE_URL", "").startswith(_POSTGRES):
        raise UsageError(f"a fleet shares one database; set STILLROOM_DATABASE_URL to a {_POSTGRES} URL")
    if not os.environ.get(URL_VARIABLE):
        raise UsageError(f"a fleet shares its snapshots; set {URL_VARIABLE} to s3://BUCKET/PREFIX")
    if not all(map(find_spec, ("dagster_celery", "dagster_postgres", "redis"))):
        raise UsageError("a fleet needs more packages; install stillroom with the `fleet` extra")
    return _packaged("fleet.yaml")


def _packaged(name: str) -> dict[str, Any]:
    return dict(yaml.safe_load(read_text(Path(__file__).with_name(name))))
