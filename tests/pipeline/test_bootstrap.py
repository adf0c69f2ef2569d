import json
import subprocess
import sys
from pathlib import Path

import dagster as dg
import pytest
from dagster._core.definitions.data_version import CachingStaleStatusResolver, StaleStatus
from dagster._core.loader import LoadingContextForTest

from stillroom import Project
from stillroom.analysts.miner import Miner
from stillroom.assets.names import cell_key
from stillroom.assets.phases import CELL_STAGES, ORDER
from stillroom.knowledge.dimensions import all_dimensions
from stillroom.knowledge.stored import list_recipes
from stillroom.pipelines.definitions import defs
from stillroom.resources.analysts import KINDS

LOGGING = "observability-logging"


def latest(instance, asset, partition):
    records = instance.fetch_materializations(dg.AssetRecordsFilter(dg.AssetKey(asset), [partition]), limit=1).records
    return records[0].asset_materialization if records else None


def stale(instance):
    resolver = CachingStaleStatusResolver(instance, defs.resolve_asset_graph(), LoadingContextForTest(instance))
    keys = {asset: cell_key("shop", LOGGING) if asset in CELL_STAGES else "shop" for asset in ORDER}
    return [asset for asset, key in keys.items() if resolver.get_status(dg.AssetKey(asset), key) != StaleStatus.FRESH]


def materialise(instance, job, asset, partition):
    chosen = [dg.AssetKey(asset)]
    defs.resolve_job_def(job).execute_in_process(instance=instance, partition_key=partition, asset_selection=chosen)


def test_a_bootstrap_is_three_runs_that_materialise_everything(make_shop, instance, monkeypatch, tmp_path):
    monkeypatch.setenv("DAGSTER_HOME", str(tmp_path / "someone-else"))
    shop = make_shop().commit({"big.min.js": "x"})

    outcome = shop.cli("bootstrap")

    assert outcome.code == 0, outcome.out
    assert "shop: read 14 files (python 14)" in outcome.out
    assert "skipped (minified): big.min.js" in outcome.out
    recipes = list_recipes(shop.project.workspace)
    assert recipes[0].title in outcome.out
    logging = [recipe for recipe in recipes if recipe.dimension == LOGGING]
    assert f"{LOGGING}: {len(logging)} recipe" in outcome.err and " 0 recipes" not in outcome.err
    steps = outcome.out.partition("Next:\n")[2].splitlines()
    assert len({step.index("  # ") for step in steps}) == 1 and all(str(shop.root) in step for step in steps[:-1])
    assert shop.git("status", "--porcelain", "--ignored") == ""
    assert not (tmp_path / "someone-else").exists()
    runs = instance.get_runs(ascending=True)
    assert [(run.job_name, run.is_success) for run in runs] == [("survey", True), ("fill", True), ("publish", True)]
    said = [entry.user_message.partition(":")[0] for entry in instance.all_logs(runs[1].run_id) if entry.user_message]
    assert {"Started", "Dimension started", "Dimension completed", "All completed"} <= set(said)

    assert len(ORDER) == 13
    assert len(instance.get_materialized_partitions(dg.AssetKey("produce"))) == len(all_dimensions()) == 25
    assert latest(instance, "files", "shop").metadata["dagster/row_count"].value == 14
    assert logging[0].id in latest(instance, "produce", cell_key("shop", LOGGING)).metadata["recipes"].value
    assert latest(instance, "analyze", cell_key("shop", "go-module")).metadata["state"].value == "not applicable"
    assert (
        "`shop/services/"
        in Path(latest(instance, "delivery", "shop").metadata["folder"].value, "AGENTS.md").read_text()
    )
    checks = instance.event_log_storage.get_latest_asset_check_execution_by_key(
        list(defs.resolve_asset_graph().asset_check_keys)
    )
    assert [record.status.value for record in checks.values()] == ["SUCCEEDED"] * 5

    # Stale means that content changed, not that something ran again.
    assert stale(instance) == []
    materialise(instance, "survey", "files", "shop")
    materialise(instance, "fill", "analyze", cell_key("shop", LOGGING))
    assert stale(instance) == []
    assert shop.project.status().bootstrap == "running"
    shop.add_service("gift").commit()
    materialise(instance, "survey", "files", "shop")
    assert stale(instance) == ["ast"]


def test_an_incremental_run_equals_a_clean_one(make_shop, instance, tmp_path):
    shop = make_shop()
    shop.project.bootstrap()
    assert shop.project.status().faults == []
    shop.git("mv", "shop/services/order.py", "shop/services/purchase.py")
    shop.git("rm", "-q", "shop/services/stock.py")
    shop.add_service("gift").commit({f"shop/broken{n}.py": f"def f{n}(:\n" for n in range(3)})
    assert "changed since the last bootstrap: run `stillroom bootstrap`" in shop.cli("status").out

    report = json.loads(shop.cli("bootstrap", "--json").out)
    clean = Project(shop.root, home=tmp_path / "clean")
    clean.bootstrap()

    assert report["recipes"]
    assert list_recipes(shop.project.workspace) == list_recipes(clean.workspace)
    assert latest(instance, "ast", "shop").metadata["parsed"].value == 4
    parsed = dg.AssetCheckKey(dg.AssetKey("ast"), "files_parsed")
    assert not instance.get_latest_asset_check_evaluation_record(parsed).evaluation.passed

    shop.cli("bootstrap", "--full", "--skip-guard", "--max-files", "5")
    assert latest(instance, "ast", "shop").metadata["files"].value == 5
    assert latest(instance, "ast", "shop").metadata["from_cache"].value == 0
    assert "skipped" in latest(instance, "guard", "shop").metadata


class Unreliable(Miner):
    failing = None
    asked = ()

    def analyze(self, study, dimension):
        Unreliable.asked += (dimension,)
        if dimension == self.failing:
            raise RuntimeError("no answer")
        return super().analyze(study, dimension)


@pytest.fixture
def unreliable(monkeypatch):
    monkeypatch.setitem(KINDS, "miner", f"{__name__}:Unreliable")
    monkeypatch.setattr(Unreliable, "asked", ())
    monkeypatch.setattr(Unreliable, "failing", LOGGING)
    return Unreliable


def test_a_failed_dimension_costs_only_itself(make_shop, instance, unreliable):
    shop = make_shop()

    outcome = shop.cli("bootstrap")

    assert outcome.code == 1
    assert f"failed (RuntimeError: no answer): {LOGGING}" in outcome.out
    others = {recipe.dimension for recipe in list_recipes(shop.project.workspace)}
    assert others
    assert LOGGING not in others
    assert latest(instance, "produce", cell_key("shop", LOGGING)) is None
    assert latest(instance, "delivery", "shop")
    assert shop.project.status().bootstrap == "completed_with_errors"

    unreliable.failing, unreliable.asked = None, ()
    assert shop.cli("bootstrap").code == 0
    assert unreliable.asked == (LOGGING,)

    # Dimensions that are not asked for keep their recipes, and one that lies between two is not run.
    shop.add_service("gift").commit()
    unreliable.asked = ()
    report = shop.project.bootstrap(dimensions=["Architecture", "agent-guidelines"])
    assert unreliable.asked == tuple(report.dimensions) == ("architecture", "agent-guidelines")
    assert {recipe.dimension for recipe in report.recipes} >= others | {LOGGING}
    assert any("since the last bootstrap" in fault.problem for fault in shop.project.status().faults)


def test_a_file_saved_during_the_run_is_read_as_saved(make_shop):
    shop = make_shop()

    def save(step):
        if (step.name, step.state) == ("ast", "filling"):
            shop.write({"shop/base.py": "class Saved: ...\n"})

    report = shop.project.bootstrap(progress=save)

    assert (report.state, report.failures) == ("completed", {})
    assert "Saved" in shop.project.workspace.snapshots.current("graph").table("entities")["name"]
    assert shop.project.status().faults == []


@pytest.mark.parametrize(
    ("words", "home_name", "said"),
    [
        (["missing"], "home", "does not exist"),
        (["empty"], "home", "is empty"),
        (["prose"], "home", "no source files"),
        (["code"], "prose/notes.txt/home", "set STILLROOM_HOME"),
        (["code", "--dimension", "testing"], "home", "did you mean testing-quality?"),
        (["code", "--analyst", "oracle"], "home", "--analyst"),
        (["ftp://127.0.0.1/x"], "home", "cannot clone"),
    ],
)
def test_bad_input_is_one_line_before_dagster_is_imported(make_repo, tmp_path, monkeypatch, words, home_name, said):
    for name, files in {"empty": {}, "prose": {"notes.txt": "x"}, "code": {"a.py": "x = 1"}}.items():
        make_repo(files, name, git=False)
    monkeypatch.setenv("STILLROOM_HOME", str(tmp_path / home_name))
    without_dagster = "import sys; sys.modules['dagster'] = None; from stillroom.cli.main import main; main()"

    command = [sys.executable, "-c", without_dagster, "bootstrap", *words]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1), done.stderr
    assert said in done.stderr
