import json
from contextlib import ExitStack

import pytest

from claude.messages_api import serving
from claude.scripted import Diligent
from stillroom.analysts.analyst import Study
from stillroom.analysts.claude import client
from stillroom.analysts.claude.run import Run
from stillroom.analysts.claude.settings import Settings
from stillroom.graph.scan import current_graph

SUBJECTS = ("order", "invoice", "basket", "refund", "coupon", "parcel", "review", "stock", "price", "member")
FILES = [f"shop/services/{subject}.py" for subject in SUBJECTS]
ERRORS = "error-resilience"


def service(subject, methods=12):
    head = "from shop import log\nfrom shop.base import Service\n\nlogger = log.get(__name__)\n\n\n"
    body = "    def {0}_step_{1}(self, request):\n        logger.info('{0}')\n        return self.reply(request)\n\n"
    return f"{head}class {subject.title()}Service(Service):\n" + "".join(
        body.format(subject, n) for n in range(methods)
    )


def diligent(kind=Diligent):
    return kind(FILES, reads=3, recipes=3)


@pytest.fixture
def shop(make_repo):
    files = {path: service(subject) for path, subject in zip(FILES, SUBJECTS, strict=True)}
    files["shop/__init__.py"] = files["shop/services/__init__.py"] = ""
    files["shop/log.py"] = "import logging\n\n\ndef get(name):\n    return logging.getLogger(name)\n"
    files["shop/base.py"] = "class Service:\n    def reply(self, request):\n        return request\n"
    return make_repo(files | {"pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n'}, "shop")


@pytest.fixture
def serve(monkeypatch):
    """Points the SDK at a loopback server, which must have refused nothing by the test's end."""
    monkeypatch.setattr(client, "FIRST_WAIT_SECONDS", 0.01)
    started = []
    with ExitStack() as servers:

        def start(model=None):
            started.append(api := servers.enter_context(serving(model or diligent())))
            for name, value in api.environment.items():
                monkeypatch.setenv(name, value)
            return api

        yield start
    assert [fault for api in started for fault in api.faults] == []


@pytest.fixture
def fill(shop):
    """Runs the analyst without Dagster."""

    def run_on(*dimensions, full=False, produce=True, **settings):
        workspace = shop.project.workspace
        graph = current_graph(workspace)
        run = Run(Study(workspace, graph, graph), Settings(**settings), (), tuple)
        list(run.fill(dimensions or [ERRORS], full, produce, str))
        return run

    return run_on


@pytest.fixture
def bootstrap(shop):
    def run(*words):
        outcome = shop.cli("bootstrap", "--analyst", "claude", "--json", *words)
        assert outcome.out, outcome.err
        return outcome.code, json.loads(outcome.out)

    return run
