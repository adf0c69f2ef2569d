"""`stillroom ui` with its real daemon and web server, driven in Chromium."""

import os
import shutil
import sys
import time
from contextlib import ExitStack, suppress
from functools import cache

import dagster as dg
import httpx2
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from stillroom.assets.names import cell_key
from stillroom.project.fleet import Fleet
from stillroom.store.database import open_database
from stillroom.store.usage import UsageEvent, node, record_usage

sync_api = pytest.importorskip("playwright.sync_api")
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
QUIET += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@pytest.fixture
def address(free_port):
    return f"http://127.0.0.1:{free_port()}"


@pytest.fixture
def page(address):
    with sync_api.sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET).new_page(
            base_url=address
        )
        page.set_default_timeout(120_000)
        yield page


@pytest.fixture
def mcp_recall():
    """Asks one MCP server, which runs from the first question to the end of the test."""
    with start_blocking_portal() as portal, ExitStack() as stack:

        @cache
        def client(root):
            arguments = ["-m", "stillroom", "-C", str(root), "mcp"]
            server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
            return stack.enter_context(portal.wrap_async_context_manager(Client(server)))

        yield lambda root, task: portal.call(client(root).call_tool, "recall", {"task": task}).content[0].text


def test_the_service(make_shop, instance, start, until, address, mcp_recall, home, request):
    def runs(job):
        return instance.get_runs(dg.RunsFilter(job_name=job))

    def ticks():
        states = [state for state in instance.all_instigator_state() if state.name == "changes"]
        return [tick for state in states for tick in instance.get_ticks(state.instigator_origin_id, state.selector_id)]

    def serving():
        assert ui.poll() is None, ui.log.read_text()
        with suppress(httpx2.TransportError):
            return httpx2.get(f"{address}/server_info", trust_env=False).is_success

    def click(name):
        page.get_by_role("button", name=name).last.click()

    shop, broken = make_shop(), make_shop("broken")
    recipe = shop.project.bootstrap().recipes[0]
    Fleet().add(str(broken.root))
    shutil.rmtree(broken.root)
    shop.add_service("gift").commit()
    ui = start(sys.executable, "-m", "stillroom", "ui", "--port", address.rpartition(":")[2])
    page = request.getfixturevalue("page")  # Only now: Playwright and a bootstrap each want the thread's event loop.
    until(serving)
    assert "already running" in shop.cli("ui").err

    # The edit leads by itself to one run, which parses one file.
    [run] = until(lambda: [run for run in runs("bootstrap") if run.is_finished])
    assert run.is_success
    assert (
        instance.get_latest_materialization_event(dg.AssetKey("ast")).asset_materialization.metadata["parsed"].value
        == 1
    )
    quiet_from = time.time()

    # One cell is previewed, and materialised alone.
    cell = cell_key("shop", recipe.dimension)
    page.goto(f"/assets/produce?view=partitions&partition={cell}")
    page.get_by_text("Show Markdown").first.click()
    page.get_by_role("dialog").get_by_text(recipe.id).wait_for()
    click("Close")
    page.get_by_role("button", name="Materialize").first.click()
    click("Launch 1 run")
    [run] = until(lambda: [run for run in runs("__ASSET_JOB") if run.is_finished])
    assert (run.is_success, run.tags["dagster/partition"]) == (True, cell)

    # The schedule rebuilds the matrix, and a server that is running picks it up.
    assert "coupon.py" not in mcp_recall(shop.root, "zebra crossing")
    used = [
        UsageEvent(time.time() - n, (node("file", "shop/services/coupon.py"),), "zebra crossing", f"talk{n}")
        for n in range(3)
    ]
    with open_database(home).writing() as connection:
        record_usage(connection, "shop", used)
    page.goto("/locations/stillroom/schedules/matrix")
    for button in ("Preview tick", "Continue", "Launch all"):
        click(button)
    until(lambda: any(run.is_success for run in runs("rebuild_matrices")))
    assert "coupon.py" in mcp_recall(shop.root, "zebra crossing")

    # Meanwhile, quiet ticks started nothing.
    until(lambda: any(tick.timestamp > quiet_from and tick.status.value == "SKIPPED" for tick in ticks()))
    assert len(runs("bootstrap")) == 1

    # A backfill finishes, though one of its repositories is broken, which is tried three times.
    page.goto("/locations/stillroom/jobs/bootstrap/partitions")
    click("Launch backfill")
    page.get_by_role("dialog").get_by_role("button", name="All", exact=True).click()
    page.get_by_role("dialog").get_by_text("Completed (1)").click()
    click("Submit 2 runs")
    until(lambda: [each for each in instance.get_backfills() if each.status.value == "COMPLETED_FAILED"], seconds=400)
    until(lambda: len([run for run in runs("bootstrap") if run.is_failure]) == 3, seconds=400)
    ended = {(run.tags["dagster/partition"], run.is_success) for run in runs("bootstrap")[:-1]}
    assert ended == {("broken", False), ("shop", True)}

    ui.terminate()
    assert ui.wait(120) == 0
