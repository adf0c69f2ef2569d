"""A pytest plugin: a real Postgres on loopback, and a fixture that runs a test on both databases."""

import os
import shutil
import socket
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import pytest
import sqlalchemy as sa

_numbers = count()


def _programs():
    """Debian keeps the server's programs off PATH."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    if not found[-1]:
        pytest.skip("Postgres is not installed")
    return Path(found[-1]).resolve().parent


@pytest.fixture(scope="session")
def postgres_server():
    """The URL of a server without a database's name."""
    pytest.importorskip("psycopg2")
    programs = _programs()
    # The server refuses to run as root.
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port, data = probe.getsockname()[1], Path(folder, "data")
        probe.close()
        if user:
            shutil.chown(folder, user)

        def run(program, *words):
            subprocess.run(
                [programs / program, "-D", data, *words], user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL
            )

        run("initdb", "--username=test", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        settings = (
            f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off -c max_connections=400"
        )
        run("pg_ctl", "--wait", "--log", data / "log", "--options", settings, "start")
        yield f"postgresql+psycopg2://test@127.0.0.1:{port}"
        run("pg_ctl", "--mode=immediate", "stop")


@pytest.fixture
def postgres_url(postgres_server):
    """The URL of an empty database."""
    name = f"test_{next(_numbers)}"
    engine = sa.create_engine(f"{postgres_server}/postgres", isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
    with engine.connect() as connection:
        connection.exec_driver_sql(f"create database {name}")
        yield f"{postgres_server}/{name}"
        connection.exec_driver_sql(f"drop database {name} with (force)")


@pytest.fixture(params=["sqlite", "postgres"])
def either_database(request, home, monkeypatch):
    """Runs a test once on each database, which `open_database(home)` and child processes then use."""
    if request.param == "postgres":
        monkeypatch.setenv("STILLROOM_DATABASE_URL", request.getfixturevalue("postgres_url"))
    return request.param
