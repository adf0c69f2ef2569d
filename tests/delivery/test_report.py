import re
import shutil
import sys
from contextlib import ExitStack

import msgspec
import pytest
from playwright.sync_api import sync_playwright

from stillroom.analysts.analyst import Analysis, Gate
from stillroom.analysts.claude.report import Effort, Report, Usage
from stillroom.delivery.report.contents import Contents
from stillroom.guard.model import Finding
from stillroom.knowledge.audit import Audit

MARKUP = "<img src=x onerror=document.title=1>"
SUBJECTS = ("order", "invoice", "basket", "refund", "coupon", "parcel", "review", "stock", "price", "member")
CHECK = 'dimension = "observability-logging"\ncheck = { type = "regex", forbid = "logger = logging" }\n'
OLD = "import logging\n\nlogger = logging.getLogger()\n\n\ndef f(items=[]):\n    items.append(1)\n"


@pytest.fixture
def open_page():
    """Called once the bootstrap is over, since Playwright keeps the thread's event loop to itself."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    with ExitStack() as stack:

        def start():
            launcher = stack.enter_context(sync_playwright()).chromium
            return launcher.launch(executable_path=chromium, args=["--disable-background-networking"]).new_page(
                offline=True
            )

        yield start


def record_claudes_failure(snapshots, dimension):
    effort = Effort("failed", Usage(input_tokens=1000, output_tokens=250), seconds=9.2)
    report = Report("model", 1, effort.usage, {dimension: effort}, {})
    (snapshots.tree_folder() / "claude.json").write_bytes(msgspec.json.encode({"run": report}))
    analysis = Analysis(dimension, "claude", [], Gate(False, 31, "too shallow"))
    snapshots.current("bootstrap").write_record(f"analyze.{dimension}.claude", analysis)


def test_a_rule_is_as_grave_as_its_gravest_finding(shop):
    doubt = Finding("log", "recipe", "uncertain", "a.py", 1, "", "note", "", 0)
    work = shop.project.workspace.snapshots.start("bootstrap", "work")
    work.write_record("guard", Audit([doubt, msgspec.structs.replace(doubt, state="violation", level="error")]))
    assert [rule.level for rule in Contents(shop.project.workspace, work, thorough=False).broken] == ["error"]


def test_a_report_needs_a_bootstrap(shop):
    outcome = shop.cli("report")
    assert (outcome.code, "run `stillroom bootstrap`" in outcome.err) == (2, True)


@pytest.mark.skipif(sys.platform == "win32", reason="names a folder with markup")
def test_the_report_of_a_bootstrap_works_offline(shop, open_page, tmp_path):
    service = "from shop.core import log\n\nlogger = log.get('</pre></script><img src=x>')\n"
    shop.commit(
        {f"shop/web/{subject}_{n}.py": service for subject in SUBJECTS for n in range(2)}
        | {
            "shop/core/log.py": "import logging\n\n\ndef get(name):\n    return logging.getLogger(name)\n",
            "shop/core/loop.py": "from shop.web import views\n\nviews.index()\n",
            f"shop/{MARKUP}/a.py": service,
            "shop/web/old.py": OLD,
            ".stillroom/recipes/ours.toml": f'title = "Zebra {MARKUP} `{MARKUP}`"\n{CHECK}',
        }
    )
    assert shop.cli("bootstrap").code == 0
    assert shop.cli("report", "-o", "pyproject.toml").code == 2
    assert shop.cli("report").code == 0 and shop.git("status", "--porcelain") == ""
    record_claudes_failure(shop.project.workspace.snapshots, "architecture")
    path = tmp_path / "out.html"
    assert shop.cli("report", "-o", str(path)).out == f"{path}\n"

    page, requests, errors = open_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    for event in ("console", "pageerror"):
        page.on(event, lambda error: errors.append(error))
    page.goto(path.as_uri())
    assert page.locator("img").count() == 0 and MARKUP in page.locator("#graph").text_content()

    shown = page.locator(".recipe:visible")
    page.fill("#search", "ZEBRA")
    assert shown.locator(".title").all_inner_texts() == [f"Zebra {MARKUP} {MARKUP}"]
    assert re.search(r"failed.*claude · gate 31, not passed · 1,250 tokens in 9 s", page.inner_text(".card"), re.DOTALL)
    card = page.locator(".card[data-dimension=observability-logging]")
    assert re.search(r"completed.*miner · gate \d+$", card.inner_text(), re.DOTALL)
    assert re.search(r"no convention found:.*User interface", page.inner_text("#dimensions"))
    card.click()
    shown.filter(has_text="Zebra").locator("summary").first.click()
    assert re.search(r"Exceptions\s+shop/web/old.py:3", page.inner_text("#recipes"))

    assert (page.locator(".module.cycle").count(), page.locator(".arrow.upward").count()) == (2, 1)
    page.locator(".module.cycle").first.hover()
    assert page.locator(".arrow.near").count() >= 2
    assert "shop/web/old.py:6" in page.text_content("#guard")
    assert page.locator("#resonance circle").count() and page.locator("#drift td").count()

    def brightness():
        return int(re.search(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0])

    light = brightness()
    page.emulate_media(color_scheme="dark")
    assert brightness() < 50 < 200 < light
    page.click("#theme")
    assert brightness() == light
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 380
    assert (requests, errors) == ([path.as_uri()], [])

    # The preview is what export writes.
    preview = shop.project.workspace.snapshots.current("delivery").path
    shop.cli("export", "--to", "all")
    written = {name: data for name, data in shop.tree().items() if name.endswith((".md", ".mdc"))}
    assert written == {name: (preview / name).read_bytes() for name in written}
    assert "Zebra" in (preview / "report.html").read_text("utf-8")
