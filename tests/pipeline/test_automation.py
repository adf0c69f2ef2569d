import json
import os
import shutil
import time

import dagster as dg
import pytest
from dagster._core.execution.backfill import BulkActionStatus
from dagster._daemon.types import DaemonHeartbeat

from stillroom.errors import UsageError
from stillroom.graph.scan import survey_tree
from stillroom.pipelines import backfill, history, watching
from stillroom.pipelines.backfill import Outcome, _follow, _submit
from stillroom.pipelines.definitions import build_definitions, defs
from stillroom.pipelines.instance import open_instance
from stillroom.pipelines.runner import RANGE_START_TAG
from stillroom.pipelines.upkeep import op_config
from stillroom.project.fleet import Fleet
from stillroom.resonance import spool
from stillroom.resources.inputs import tree_stamp
from stillroom.store.usage import UsageEvent, node


class Daemon:
    """Evaluates sensors and schedules, and executes what they ask for."""

    def __init__(self, instance, definitions=defs):
        self.instance, self.definitions, self.cursor = instance, definitions, None

    def tick(self, name="changes"):
        with dg.build_sensor_context(
            self.instance,
            self.cursor,
            definitions=self.definitions,
            instance_ref=self.instance.get_ref(),
            resources=self.definitions.resources,
        ) as context:
            sensor = self.definitions.resolve_sensor_def(name)
            self.last = sensor.evaluate_tick(context)
        self.cursor = self.last.cursor
        return [
            self.run(each.job_name or sensor.job_name, each.run_config, each.partition_key, each.tags)
            for each in self.last.run_requests
        ]

    def fire(self, name):
        schedule = self.definitions.resolve_schedule_def(name)
        repository = self.definitions.get_repository_def()
        with dg.build_schedule_context(
            self.instance, repository_def=repository, resources=self.definitions.resources
        ) as context:
            requests = schedule.evaluate_tick(context).run_requests
        return [self.run(schedule.job_name, each.run_config) for each in requests]

    def run(self, job, config, key=None, tags=None):
        job = self.definitions.resolve_job_def(job)
        return job.execute_in_process(config, self.instance, partition_key=key, tags=tags, raise_on_error=False)


def keys(results):
    return [result.dagster_run.tags["dagster/partition"] for result in results if result.success]


def made(result, asset):
    events = (event.materialization for event in result.get_asset_materialization_events())
    return next(each for each in events if each.asset_key.path[-1] == asset).metadata


def test_the_sensor_asks_for_just_what_is_due(make_shop, instance):
    shop, remote, gone = make_shop(), make_shop("remote"), make_shop("gone")
    for source in (gone.root, shop.root, remote.root.as_uri()):
        Fleet().add(str(source))
    shutil.rmtree(gone.root)
    daemon = Daemon(instance)

    assert [keys(daemon.tick()) for _ in range(3)] == [["remote"], ["shop"], []]
    assert "gone: repository gone is unknown or has moved" in daemon.last.skip_message

    os.utime(shop.root / "shop/log.py")
    shop.write({"README.md": "Words."})
    assert daemon.tick() + daemon.tick() == []

    for subject in ("gift", "loan", "rent"):
        shop.add_service(subject)
        assert daemon.tick() == []
    working = instance.add_run(dg.DagsterRun("fill", tags={RANGE_START_TAG: "architecture|shop"}))
    assert daemon.tick() == []
    instance.report_run_canceled(working)
    [result] = daemon.tick()
    assert made(result, "ast")["parsed"].value == 3
    assert len({event.asset_key for event in result.get_asset_materialization_events()}) == 13

    remote.commit({"pyproject.toml": "[project]\nname = 'other'\n"})
    assert [keys(daemon.tick()) for _ in range(2)] == [["remote"], []]

    shop.git("rm", "-rqf", "shop")
    shop.git("clean", "-fdq")
    assert [[result.success for result in daemon.tick()] for _ in range(4)] == [[], [False], [], []]


def test_the_remembered_stamp_follows_every_kind_of_change(make_shop, monkeypatch):
    monkeypatch.setattr(watching, "_CLOCK_STEP_SECONDS", 0)
    shop = make_shop().commit({"docs/guide/index.md": "x"})
    workspace, stamps = shop.project.workspace, []
    for change in (
        lambda: None,
        lambda: shop.write({"shop/log.py": "x = 1\n"}),
        lambda: shop.commit(),
        lambda: shop.write({"docs/guide/deep/conf.py": ""}),
        lambda: shop.write({".git/info/exclude": "conf.py"}),
        lambda: shop.write({".stillroom/config.toml": "[scan]\nexclude = ['log.py']"}),
        lambda: shop.write({"Makefile": "test:\n"}),
        lambda: shop.git("checkout", "-q", "HEAD~"),
        lambda: (shop.root / "shop/base.py").unlink(),
    ):
        change()
        time.sleep(0.02)
        stamps.append(watching.current_stamp(workspace))
        assert stamps[-1] == tree_stamp(workspace, survey_tree(workspace))
    assert len(set(stamps)) == len(stamps) - 1  # Ignoring the new file undoes adding it.

    monkeypatch.setenv("PATH", "")  # A quiet look does not even start git.
    assert watching.current_stamp(workspace) == stamps[-1]


def test_schedules_and_the_transcript_sensor(make_shop, instance, tmp_path):
    shop, daemon = make_shop(), Daemon(instance)
    shop.project.bootstrap()
    assert daemon.fire("matrix") == []

    spool.append(shop.project.workspace, UsageEvent(time.time(), (node("file", "shop/log.py"),), "rotate the journal"))
    [rebuilt] = daemon.fire("matrix")
    assert made(rebuilt, "resonance_matrix")["new_events"].value == 1
    assert daemon.fire("matrix") == []

    [drift] = daemon.fire("drift")
    [observed] = drift.get_asset_observation_events()
    assert (
        time.strftime("%Y-%m", time.gmtime())
        in observed.asset_observation_data.asset_observation.metadata["drift"].value
    )

    shop.git("worktree", "add", "-q", str(tmp_path / "branch"))
    branch = type(shop.project)(tmp_path / "branch")
    only_its_own = branch.workspace.snapshots.open("graph", branch.scan(max_files=3).snapshot)
    shutil.rmtree(tmp_path / "branch")
    assert [result.success for result in daemon.fire("ageing")] == [True]
    assert not only_its_own.path.exists()
    assert shop.project.status().faults == []

    def say(name, text):
        line = {
            "type": "user",
            "uuid": name,
            "sessionId": name,
            "cwd": str(shop.root),
            "timestamp": "2026-01-01T00:00:00Z",
        }
        (tmp_path / "talks").mkdir(exist_ok=True)
        (tmp_path / "talks" / f"{name}.jsonl").write_text(
            json.dumps(line | {"message": {"role": "user", "content": text}}) + "\n"
        )

    say("first", "Hello there.")
    shop.project.import_transcripts("claude", tmp_path / "talks")
    assert daemon.tick("transcripts") == []
    say("second", "We always deploy from the quokka branch.")
    assert [result.success for result in daemon.tick("transcripts")] == [True]
    assert shop.project.search("quokka")
    assert daemon.tick("transcripts") == []


def test_under_a_prefix_it_lives_in_a_teams_own_instance(make_shop):
    theirs = build_definitions(prefix="memory")
    dg.Definitions.validate_loadable(theirs)
    repository = theirs.get_repository_def()
    assert {key.path[0] for key in repository.asset_graph.get_all_asset_keys()} == {"memory"}
    assert {op.pool for op in repository.get_job("memory_survey").all_node_defs} == {"memory_bootstrap"}
    for definitions, status in ((theirs, "STOPPED"), (defs, "RUNNING")):
        assert {each.default_status.value for each in (*definitions.sensors, *definitions.schedules)} == {status}

    with dg.instance_for_test() as instance:
        daemon, source = Daemon(instance, theirs), make_shop().root.as_uri()
        assert not daemon.run("memory_register_repository", op_config(source="https://me:pw@127.0.0.1/x")).success
        instance.add_dynamic_partitions("memory_repositories", [source])  # As "Add a partition" does.
        assert [result.success for result in daemon.tick("memory_changes")] == [True]
        assert instance.get_dynamic_partitions("memory_repositories") == ["shop"]
        assert keys(daemon.tick("memory_changes")) == ["shop"]
        assert instance.get_materialized_partitions(dg.AssetKey(["memory", "delivery"])) == {"shop"}

    with pytest.raises(UsageError, match="prefix"):
        build_definitions(prefix="our-memory")


def test_a_retry_that_a_closed_backfill_dropped_is_made_or_given_up(make_shop, instance, monkeypatch):
    broken, daemon = make_shop("broken"), Daemon(instance)
    Fleet().add(str(broken.root))
    Fleet().update_partitions()
    shutil.rmtree(broken.root)
    request = instance.get_backfill(_submit(instance, ["broken"], {}))
    daemon.run("bootstrap", {}, "broken", {"dagster/backfill": request.backfill_id})
    assert daemon.tick("retries") == [], "while it is open, the retry is Dagster's"
    instance.update_backfill(request.with_status(BulkActionStatus.COMPLETED_FAILED).with_end_timestamp(time.time()))

    # With the daemon gone, or only the sensor off, the command does not wait for ever.
    outcomes, told = {"broken": Outcome("broken")}, []
    with pytest.raises(UsageError, match="daemon"):
        _follow(instance, request.backfill_id, outcomes, told.append)
    instance.add_daemon_heartbeat(DaemonHeartbeat(time.time(), "BACKFILL", None))
    monkeypatch.setattr(backfill, "PATIENCE_SECONDS", 0)
    _follow(instance, request.backfill_id, outcomes, told.append)
    assert [(each.state, each.attempts) for each in told] == [("retrying", 1), ("failed", 1)]

    assert [len(daemon.tick("retries")) for _ in range(3)] == [1, 1, 0]


def test_old_runs_are_pruned_and_every_partition_keeps_its_status(make_shop, instance, home, monkeypatch):
    monkeypatch.setattr(history, "KEPT_RUNS", 1)
    quiet, busy = make_shop("quiet"), make_shop("busy")
    for repo in (quiet, busy, busy):
        repo.project.bootstrap(dimensions=["architecture"])
    before = len(instance.get_runs())
    os.utime(home / "dagster" / "pruned", (0, 0))
    open_instance(home).dispose()
    kept = {run.run_id for run in instance.get_runs()}
    assert len(kept) == before * 2 / 3
    assert instance.get_materialized_partitions(dg.AssetKey("delivery")) == {"quiet", "busy"}
    with instance.event_log_storage.index_connection() as connection:
        for table in ("event_logs", "asset_check_executions"):
            assert set(connection.exec_driver_sql(f"select run_id from {table}").scalars()) == kept


def test_a_run_with_no_logger_set_keeps_its_events_and_prints_none(instance, capfd):
    [result] = Daemon(instance).fire("ageing")
    assert "DEBUG" not in capfd.readouterr().err
    logged = instance.all_logs(result.run_id)
    assert any(entry.user_message.startswith("Memories: 0 faded") for entry in logged)
    assert logged[-1].dagster_event_type == dg.DagsterEventType.RUN_SUCCESS
