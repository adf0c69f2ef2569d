import os
import socket
import subprocess
import sys
import time
from contextlib import suppress

import pytest

SUBJECTS = ("order", "invoice", "basket", "refund", "coupon", "parcel", "review", "stock", "price", "member")


def service(subject):
    return (
        "from shop import log\nfrom shop.base import Service\n\nlogger = log.get(__name__)\n\n\n"
        f"class {subject.title()}Service(Service):\n"
        f"    def run(self, request):\n        logger.info('{subject}')\n        return self.reply(request)\n"
    )


@pytest.fixture
def make_shop(make_repo):
    """A repository with conventions to find, among them a wrapper around logging."""

    def make(name="shop", subjects=SUBJECTS):
        files = {f"shop/services/{subject}.py": service(subject) for subject in subjects}
        files["shop/__init__.py"] = files["shop/services/__init__.py"] = ""
        files["shop/log.py"] = "import logging\n\n\ndef get(name):\n    return logging.getLogger(name)\n"
        files["shop/base.py"] = "class Service:\n    def reply(self, request):\n        return request\n"
        files["pyproject.toml"] = '[project]\nname = "shop"\nversion = "1"\n'
        repo = make_repo(files, name)
        repo.add_service = lambda subject: repo.write({f"shop/services/{subject}.py": service(subject)})
        return repo

    return make


@pytest.fixture
def instance(home):
    from stillroom.pipelines.instance import open_instance

    with open_instance(home) as opened:
        yield opened


@pytest.fixture
def until():
    def wait(condition, seconds=180):
        deadline = time.monotonic() + seconds
        while not (found := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.1)
        return found

    return wait


@pytest.fixture
def free_port():
    def find():
        with socket.create_server(("127.0.0.1", 0)) as probe:
            return probe.getsockname()[1]

    return find


@pytest.fixture
def start(tmp_path):
    """Starts a program in a process group of its own, which ends with the test. Its output goes to `.log`."""
    if sys.platform == "win32":
        pytest.skip("needs process groups")
    started = []

    def run(*words, **environment):
        log = tmp_path / f"process-{len(started)}.log"
        with log.open("wb") as output:
            process = subprocess.Popen(
                list(map(str, words)),
                stdout=output,
                stderr=subprocess.STDOUT,
                env=os.environ | environment,
                cwd=tmp_path,
                start_new_session=True,
            )
        process.log = log
        started.append(process)
        return process

    yield run
    for process in reversed(started):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, 9)
        process.wait()
