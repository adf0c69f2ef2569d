"""A small world in which the docs' examples can run: a bootstrapped clone, and the other files that they name."""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from stillroom import Project
from stillroom.project.fleet import Fleet

SERVICE = """from __future__ import annotations

import anyio
import typing as t

from . import log

logger = log.get(__name__)


async def wait(seconds: t.Any) -> None:
    await anyio.sleep(seconds)
"""
CODE = {
    "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.11"\n',
    "Makefile": "test:\n\tpytest\nlint:\n\truff check\n",
    "CONTRIBUTING.md": "Run `make test`.\n",
    "app/__init__.py": "",
    "app/log.py": "import logging\n\n\ndef get(name):\n    return logging.getLogger(name)\n",
    "src/app.py": "class Flask:\n    def make_response(self):\n        return None\n",
    "src/app/sessions.py": "",
    "src/client.py": "def send():\n    return None\n",
    "src/db.py": "def connect():\n    return None\n\n\nclass Session:\n    def save(self):\n"
    + "        connect()\n" * 40,
} | {f"app/{name}.py": SERVICE for name in ("cart", "order", "price", "stock", "refund", "parcel")}
SAID = {
    "type": "user",
    "uuid": "1",
    "sessionId": "s",
    "timestamp": "2025-03-01T09:00:00Z",
    "message": {"role": "user", "content": "Never commit to main."},
}
INPUTS = {
    "history.jsonl": {"at": "2025-01-01", "task": "Will it rain?", "used": ["forecast"]},
    "items.jsonl": {"id": "forecast", "text": "Get the weather forecast"},
    "tools.jsonl": {"id": "forecast", "text": "Get the weather forecast"},
    "queries.jsonl": {"id": "1", "task": "weather"},
    "chats.json": [{"sessionKey": "shop", "conversations": [[{"role": "user", "content": "Hello."}]]}],
    "backups/claude/s.jsonl": SAID,
    "../.claude/projects/shop/s.jsonl": SAID,
}
REMOTE = "https://github.com/pallets/flask"


def git(folder, *words):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", "-C", folder, *identity, *words], check=True, capture_output=True)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def repository(folder, files):
    write(folder, files)
    git(folder, "init", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-m", f"Start {folder.name}")


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """Bootstrapped once, and then moved, so that stillroom takes each copy for the same repository."""
    user = tmp_path_factory.mktemp("docs") / "user"
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("STILLROOM_", "ANTHROPIC_", "DAGSTER_"))]:
            patch.delenv(name)
        patch.setenv("STILLROOM_HOME", str(user / "stillroom"))
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        repository(user / "origin", CODE)
        git(user, "clone", "origin", "shop")
        for name in ("flask", "code/api", "code/web", "other-project"):
            repository(user / name, {"main.py": "def main():\n    return None\n"})
        write(user / "shop", {name: json.dumps(value) + "\n" for name, value in INPUTS.items()})
        write(user / "shop", {"repositories.txt": "# Ours\n../code/web\n"})
        write(user, {".claude/skills/ship/SKILL.md": "---\nname: ship\ndescription: Make a release\n---\n"})
        Project(user / "shop").bootstrap()
    return user.rename(user.with_name("template"))


@pytest.fixture
def world(template, tmp_path, monkeypatch):
    """The current folder is the clone, and no example can reach the network, a browser or the developer's files."""
    user = shutil.copytree(template, tmp_path / "user")
    write(user, {".gitconfig": f'[url "{(user / "flask").as_uri()}"]\ninsteadOf = {REMOTE}\n'})
    with socket.create_server(("127.0.0.1", 0)) as probe:
        free_port = probe.getsockname()[1]
    for name in [name for name in os.environ if name.startswith(("SEED_", "CLAUDE_", "CODEX_", "HERMES_"))]:
        monkeypatch.delenv(name)
    variables = {
        "HOME": user,
        "STILLROOM_HOME": user / "stillroom",
        "GIT_CONFIG_GLOBAL": user / ".gitconfig",
        "GIT_ALLOW_PROTOCOL": "file",
        "GITHUB_BASE_REF": "main",
        "SEED_ENDPOINT": f"http://127.0.0.1:{free_port}",
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setattr("webbrowser.open", lambda _: True)
    monkeypatch.chdir(user / "shop")
    for name in ("shop", "code/api", "code/web"):
        Fleet().add(str(user / name), None)
    return Project(user / "shop")
