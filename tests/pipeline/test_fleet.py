"""Postgres, Redis, an S3-compatible server, the daemon and two workers, each with a home of its own."""

import os
import shutil
import signal
import sys
from contextlib import suppress

import dagster as dg
import httpx2
import pytest
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteRepositoryOrigin
from dagster._core.scheduler.instigation import InstigatorState, InstigatorStatus, InstigatorType

from stillroom import Project
from stillroom.knowledge.stored import stored_recipes
from stillroom.pipelines.instance import open_instance
from stillroom.project.fleet import Fleet
from stillroom.resources.repositories import trees_of

pytest.importorskip("dagster_celery")
pytestmark = pytest.mark.skipif(
    not (shutil.which("weed") and shutil.which("redis-server")), reason="needs SeaweedFS and Redis"
)
STILLROOM = (sys.executable, "-m", "stillroom")


@pytest.fixture
def services(postgres_url, start, free_port, until, tmp_path):
    keys = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test-secret"}
    redis, ports = free_port(), {part: free_port() for part in ("master", "volume", "filer", "s3")}
    start("redis-server", "--bind", "127.0.0.1", "--port", redis, "--save", "")
    flags = [f"-{part}.port={port}" for part, port in ports.items()] + [
        f"-{part}.port.grpc={free_port()}" for part in ports
    ]
    flags += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-s3", "-s3.port.iceberg=0"]
    (tmp_path / "objects").mkdir()
    weed = start("weed", "server", "-dir=objects", "-master.volumeSizeLimitMB=16", "-volume.max=64", *flags, **keys)

    def bucket_made():
        assert weed.poll() is None, weed.log.read_text()
        with suppress(httpx2.TransportError):
            httpx2.get(f"http://127.0.0.1:{ports['s3']}", trust_env=False)
            return httpx2.post(
                f"http://127.0.0.1:{ports['filer']}/buckets/snapshots/", trust_env=False
            ).raise_for_status()

    until(bucket_made)
    return keys | {
        "STILLROOM_DATABASE_URL": postgres_url,
        "STILLROOM_BROKER_URL": f"redis://127.0.0.1:{redis}/0",
        "STILLROOM_STORE_URL": "s3://snapshots/team",
        "AWS_ENDPOINT": f"http://127.0.0.1:{ports['s3']}",
        "AWS_ALLOW_HTTP": "true",
    }


def stop_sensor(instance):
    """As the switch in the UI does, so that only the backfill starts runs."""
    repository = RemoteRepositoryOrigin(RegisteredCodeLocationOrigin("stillroom"), "__repository__")
    origin = repository.get_instigator_origin("changes")
    instance.add_instigator_state(InstigatorState(origin, InstigatorType.SENSOR, InstigatorStatus.STOPPED))


def results(workspace):
    graph = workspace.snapshots.current("graph")
    return stored_recipes(workspace), [graph.table(name).rows() for name in ("files", "entities", "calls")]


def test_a_backfill_survives_a_killed_worker(services, make_shop, start, until, free_port, monkeypatch, home, tmp_path):
    # Enough code in one of them for its worker to start the parsers' pool.
    bulk = {f"shop/bulk{n}.py": f"# {n}\n" + "def f():\n    return 1\n" * 3000 for n in range(4)}
    shops = [make_shop("one").commit(bulk), make_shop("two").add_service("gift").commit(), make_shop("three")]
    alone = [Project(shop.root, home=tmp_path / "alone") for shop in shops]
    for project in alone:
        project.bootstrap()

    for name, value in services.items():
        monkeypatch.setenv(name, value)
    with open_instance(home) as instance:
        stop_sensor(instance)
        for shop in shops:
            Fleet().add(shop.root.as_uri())
        start(*STILLROOM, "ui", "--port", free_port())
        celery = (sys.executable, "-m", "celery", "-A", "stillroom.pipelines.fleet", "worker")
        workers = {name: start(*celery, "-n", f"{name}@test", STILLROOM_HOME=str(tmp_path / name)) for name in "ab"}
        until(lambda: instance.get_daemon_statuses(["BACKFILL"])["BACKFILL"].healthy)
        backfill = start(*STILLROOM, "backfill")

        until(lambda: list((tmp_path / "a").glob("repositories/*/snapshots/graph/*/files.parquet")))
        os.killpg(workers["a"].pid, signal.SIGKILL)

        assert backfill.wait(400) == 0, backfill.log.read_text()
        statuses = sorted(run.status.value for run in instance.get_runs())
        assert statuses == ["FAILURE", "SUCCESS", "SUCCESS", "SUCCESS"]
        assert instance.get_materialized_partitions(dg.AssetKey("delivery")) == {"one", "two", "three"}

    trees = trees_of(home, Fleet().repositories())
    assert [results(trees[shop.root.name]) for shop in shops] == [results(project.workspace) for project in alone]
    assert not list(home.glob("repositories/*/facts.sqlite"))  # None of the work was done here.
