import json
import os
import subprocess
import sys
from contextlib import contextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

STILLROOM = [sys.executable, "-m", "stillroom"]
NO_PRINT = """
title = "Write through `log.say`, not `print`"
do = "Call `log.say`."
[scope]
exclude = ["shop/log.py"]
[check]
type = "regex"
forbid = '\\bprint\\('
"""


@pytest.fixture
def shop(make_repo):
    files = {
        "shop/__init__.py": "",
        "shop/log.py": "def say(text):\n    print(text)\n",
        "shop/errors.py": "class ShopError(Exception):\n    pass\n",
        ".stillroom/recipes/no-print.toml": NO_PRINT,
    }
    for name in ("cart", "invoice", "stock"):
        files[f"shop/{name}.py"] = (
            "from shop import log\nfrom shop.errors import ShopError\n\n\n"
            f"def update_{name}(item):\n    if not item:\n        raise ShopError('no item')\n    log.say(item)\n"
        )
    return make_repo(files)


class Agent:
    """The real client, driven from a plain test."""

    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def __call__(self, name, fails=False, **arguments):
        result = self.portal.call(self.client.call_tool, name, arguments)
        assert result.is_error == fails, result.content[0].text
        return result.content[0].text


@pytest.fixture
def connect():
    @contextmanager
    def connected(root, command=None):
        program, *words = command or [*STILLROOM, "-C", str(root), "mcp"]
        server = StdioServerParameters(command=program, args=words, env=dict(os.environ))
        with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
            yield Agent(portal, client)

    return connected


@pytest.fixture
def hook(shop):
    """Runs one as Claude Code does, and gives the context that it added."""

    def run(event, raw=None, **fields):
        payload = {"session_id": "one", "cwd": str(shop.root), "hook_event_name": event, **fields}
        given = json.dumps(payload).encode() if raw is None else raw
        done = subprocess.run([*STILLROOM, "hook", event], input=given, capture_output=True, cwd=shop.root, timeout=120)
        assert done.returncode == 0
        run.error, run.reply = done.stderr.decode(), json.loads(done.stdout or "{}")
        return run.reply["hookSpecificOutput"]["additionalContext"] if run.reply else ""

    return run
