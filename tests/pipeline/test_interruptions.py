import os
import signal
import sys
from pathlib import Path

import pytest

from stillroom.knowledge.stored import list_recipes
from stillroom.resources.bootstrap import Bootstrap, Options
from stillroom.store.snapshots import KEPT
from stillroom.store.superseding import SupersededError


@pytest.fixture
def paused(start, until, tmp_path):
    """Starts a bootstrap in another process, and returns when it is halfway through the dimensions."""

    def begin(repo):
        gate = tmp_path / "gate"
        process = start(sys.executable, Path(__file__).with_name("hesitant.py"), "bootstrap", repo.root, GATE=str(gate))
        until(lambda: gate.exists() or process.poll() is not None)
        assert process.poll() is None, process.log.read_text()
        return process, gate

    return begin


@pytest.mark.parametrize(("how", "exit_code"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_the_next_run_resumes(make_shop, paused, instance, how, exit_code):
    shop = make_shop()
    process, _ = paused(shop)
    assert shop.project.status().bootstrap == "running"

    os.killpg(process.pid, getattr(signal, how))

    assert process.wait() == exit_code
    assert "Traceback" not in process.log.read_text()
    assert "interrupted: run `stillroom bootstrap` to resume it" in shop.cli("status").out
    work = shop.project.workspace.snapshots.draft("bootstrap").path
    finished = {path: path.stat().st_mtime_ns for path in work.glob("*.json")}
    assert work / "produce.architecture.miner.json" in finished
    assert shop.project.bootstrap().recipes
    assert {path: path.stat().st_mtime_ns for path in finished} == finished
    assert all(run.is_finished for run in instance.get_runs())


def test_a_newer_bootstrap_supersedes_an_older(make_shop, paused):
    shop = make_shop()
    older, gate = paused(shop)
    shop.add_service("gift").commit()
    shop.project.bootstrap()
    newer_recipes = list_recipes(shop.project.workspace)

    gate.unlink()

    assert older.wait() == 1
    assert "a newer bootstrap of this working tree took over" in older.log.read_text()
    assert list_recipes(shop.project.workspace) == newer_recipes
    assert shop.project.status().bootstrap == "completed"


def test_the_store_refuses_every_write_of_a_superseded_bootstrap(make_shop):
    workspace = make_shop().project.workspace
    older = Bootstrap.begin(workspace, Options(), "older")
    Bootstrap.begin(workspace, Options(), "newer")

    for write in (
        lambda: older.work.write_record("late", 1),
        lambda: older.advance(lambda scan: scan.write_files()),
        lambda: older.workspace.snapshots.start("knowledge", "late"),
        lambda: older.workspace.snapshots.publish("graph", older.graph),
    ):
        with pytest.raises(SupersededError):
            write()
    assert workspace.snapshots.current("graph") is None


def test_clean_up_spares_what_a_reader_or_a_bootstrap_is_using(make_shop):
    shop = make_shop()
    snapshots = shop.project.workspace.snapshots
    pinned = Bootstrap.begin(shop.project.workspace, Options(), "token").graph
    read = snapshots.open("graph", shop.add_service("gift").project.scan().snapshot)

    with read.held():
        for number in range(KEPT + 1):
            shop.add_service(f"extra{number}").project.scan()
        assert read.has_table("files")
    snapshots.clean_up()

    assert not read.path.exists()
    assert pinned.has_record("survey")
    assert len(snapshots.kept("graph")) == KEPT + 1
