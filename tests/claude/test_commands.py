"""`bootstrap --analyst claude`, as a user runs it."""

import json
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest

from claude.conftest import ERRORS, diligent
from claude.messages_api import KEY, NEVER
from claude.scripted import is_analysis, subject_of
from stillroom.analysts.analyst import Gate
from stillroom.analysts.claude.findings import Finding
from stillroom.analysts.claude.memories import memories_of
from stillroom.analysts.claude.results import Result
from stillroom.knowledge.recipe import Evidence
from stillroom.memory.model import AGENTS_NOTE
from stillroom.pipelines.definitions import defs
from stillroom.pipelines.instance import open_instance
from stillroom.pipelines.jobs import bootstrap_config
from stillroom.resources.bootstrap import Options

TWO = ("--dimension", "architecture", "--dimension", "observability-logging")


def recipes(shop, state):
    return json.loads(shop.cli("recipes", "list", "--state", state, "--json").out)


def test_a_bootstrap_from_the_estimate_to_an_approved_wiki(serve, bootstrap, shop, home):
    api = serve()
    _, estimate = bootstrap(*TWO, "--dry-run")
    assert list(estimate["due"]) == ["architecture", "observability-logging"] and not api.requests

    code, report = bootstrap(*TWO, "--model", "claude-haiku-5-5")
    usage = report["claude"]["usage"]
    assert code == 0 and {request.body["model"] for request in api.requests} == {"claude-haiku-5-5"}
    assert usage["input_tokens"] + usage["output_tokens"] == api.totals().total() <= estimate["most_tokens"]
    assert recipes(shop, "staging"), "the miner's recipes are there too"
    pending = recipes(shop, "pending")
    prose = [recipe["id"] for recipe in pending if recipe["id"].startswith("prose-")]
    assert len(pending) - len(prose) == 6 and prose
    with open_instance(home) as instance:
        events = instance.fetch_materializations(instance.all_asset_keys()[0].from_user_string("analyze"), limit=99)
        assert any("cache_read_tokens" in event.asset_materialization.metadata for event in events.records)
    assert not any(KEY.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())

    api = serve()
    assert "kept from earlier runs, at no cost: 2" in shop.cli("bootstrap", "--analyst", "claude", *TWO).out
    assert not api.requests and recipes(shop, "pending") == pending

    def exported():
        assert shop.cli("export", "--to", "wiki", "--refresh").code == 0
        return {path.name: path.read_text() for path in shop.root.rglob("*.md")}

    assert not any("Start reading at" in text or "Go through" in text for text in exported().values())
    shop.cli("recipes", "approve", *prose)
    pages = exported()
    assert "Start reading at" in pages["architecture.md"] and "Start reading at" not in pages["AGENTS.md"]

    api = serve()
    bootstrap("--dimension", ERRORS)
    assert f"- {AGENTS_NOTE} New code goes through" in api.requests[0].opening, "findings have become memories"


def test_an_analysis_leaves_facts_and_insights():
    def result(dimension, passed=True, **fields):
        noted = [Finding(f"{dimension} goes through `log.get`.", 8, [Evidence("log.py", 1)])]
        return Result(dimension, [], {}, noted=noted, gate=Gate(passed, 60, ""), **fields)

    summary = "# On `Pool`\n- Use `log.get`. `Pool` is shared.\n- `Job` retries because links drop.\n\nAll is well."
    results = [result("a", summary=summary, hints={"b": "See `Cache`."}), result("b"), result("c", passed=False)]
    assert [
        (each.text.removeprefix(f"{AGENTS_NOTE} "), each.type, each.importance) for each in memories_of(results)
    ] == [
        ("a goes through `log.get`.", "fact", 8),
        ("See `Cache`.", "insight", 5),
        ("`Pool` is shared.", "fact", 4),
        ("`Job` retries because links drop.", "insight", 4),
        ("b goes through `log.get`.", "fact", 8),
        ("`log.py` shows the conventions of several subjects: a, b.", "insight", 7),
    ]


def test_neither_a_key_nor_the_repository_chooses_the_analyst(serve, shop):
    api = serve()
    shop.commit({".env": "STILLROOM_ANALYST=claude\n", ".stillroom/config.toml": 'analyst = "claude"\n'})
    shop.cli("bootstrap", "--dimension", ERRORS)
    (shop.root / ".stillroom/config.toml").unlink()
    assert shop.cli("bootstrap", "--dimension", ERRORS).code == 0 and not api.requests


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ANTHROPIC_API_KEY", " "),
        ("ANTHROPIC_API_KEY", "two\nlines"),
        ("ANTHROPIC_BASE_URL", "127.0.0.1"),
        ("STILLROOM_TOKEN_CAP", "lots"),
    ],
)
def test_a_missing_key_or_bad_setting_exits_2_before_any_work(serve, shop, home, monkeypatch, name, value):
    api = serve()
    monkeypatch.setenv(name, value)
    outcome = shop.cli("bootstrap", "--analyst", "claude")
    assert outcome.code == 2 and name in outcome.err and not api.requests and not (home / "dagster").exists()


def test_a_refused_key_exits_1_and_keeps_the_miners_recipes(serve, bootstrap, shop, home, monkeypatch):
    api = serve()
    monkeypatch.setenv("ANTHROPIC_API_KEY", "another-key")
    code, report = bootstrap(*TWO)
    assert (code, len(api.requests)) == (1, 1) and report["recipes"]
    assert "refused the key" in report["failures"]["observability-logging"]
    assert "completed_with_errors" in shop.cli("status", "--json").out
    assert not any(b"another-key" in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_one_cap_covers_a_backfill_and_one_a_day_of_automatic_runs(serve, shop, make_repo, home, monkeypatch):
    twin = make_repo({path.relative_to(shop.root): path.read_text() for path in shop.root.rglob("*.py")}, "twin")
    for repo in (shop, twin):
        repo.cli("repos", "add", str(repo.root))
    monkeypatch.setenv("STILLROOM_TOKEN_CAP", str(cap := 60_000))
    api = serve()
    outcome = shop.cli("backfill", "--analyst", "claude", "--dimension", ERRORS)
    assert outcome.code == 1
    assert cap / 4 < api.totals().total() <= cap and "the cap of 60,000 tokens" in outcome.out

    config = bootstrap_config(Options(full=True, dimensions=(ERRORS,)), "claude")
    with open_instance(home) as instance:
        for tag in ("dagster/backfill", "dagster/sensor_name"):
            sent = []
            for key in ("shop", "twin"):
                api = serve()
                job = defs.resolve_job_def("bootstrap")
                job.execute_in_process(config, instance, partition_key=key, tags={tag: "x"}, raise_on_error=False)
                sent.append(api.totals().total())
            assert sent[0] > cap / 4 and sent[1] < sent[0] / 2


@contextmanager
def held_at_the_second_dimension(serve, shop):
    model, reached = diligent(), threading.Event()

    def answer(request):
        if subject_of(request) == "observability-logging":
            reached.set()
            return NEVER
        return model(request)

    serve(answer)
    command = [sys.executable, "-m", "stillroom", "bootstrap", str(shop.root), "--analyst", "claude", *TWO]
    # A shell starts a job in the background with Ctrl-C ignored, and that is inherited unless a handler is set.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        signal.signal(signal.SIGINT, before)
        try:
            assert reached.wait(180)
            yield process
        finally:
            process.kill()


def finishes_only_the_second(serve, bootstrap):
    api = serve()
    code, report = bootstrap(*TWO)
    assert code == 0 and report["claude"]["dimensions"]["architecture"]["outcome"] == "kept"
    return {subject_of(request) for request in filter(is_analysis, api.requests)} == {"observability-logging"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_cancels_the_request_and_the_next_run_goes_on(serve, bootstrap, shop):
    with held_at_the_second_dimension(serve, shop) as process:
        process.send_signal(signal.SIGINT)
        assert "interrupted" in process.communicate(timeout=60)[1] and process.returncode == 130
    assert finishes_only_the_second(serve, bootstrap)


def test_a_second_bootstrap_stops_the_first_and_keeps_its_work(serve, bootstrap, shop):
    with held_at_the_second_dimension(serve, shop) as process:
        assert finishes_only_the_second(serve, bootstrap)
        assert "took over" in process.communicate(timeout=60)[1] and process.returncode == 1


def test_another_repository_waits_for_the_pool_until_a_killed_runs_slot_is_free(serve, shop, make_repo):
    other = make_repo({"main.py": "def main():\n    return 1\n"}, "other")
    with held_at_the_second_dimension(serve, shop) as process:
        api, sent_while_waiting = serve(lambda _: diligent().analyse("", 9, None)), []

        def hear(step):
            if "pool" in step.name and not sent_while_waiting:
                sent_while_waiting.append(len(api.requests))
                process.kill()

        other.project.bootstrap(analyst="claude", dimensions=[ERRORS], progress=hear)
    assert sent_while_waiting == [0] and api.requests
