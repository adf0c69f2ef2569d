import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from stillroom import Project
from stillroom.cli.main import run


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has a home of its own, and none of the developer's settings."""
    for name in list(os.environ):
        if name.startswith(("STILLROOM_", "ANTHROPIC_", "DAGSTER_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("STILLROOM_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    return tmp_path / "home"


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@dataclass
class Repo:
    """A real folder, usually a git repository, driven as a user would."""

    root: Path
    capture: pytest.CaptureFixture

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def git(self, *words):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        done = subprocess.run(["git", *identity, *words], cwd=self.root, check=True, capture_output=True, text=True)
        return done.stdout.strip()

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self

    def cli(self, *words):
        self.capture.readouterr()
        code = run(["-C", str(self.root), *words])
        return Outcome(code, *self.capture.readouterr())

    @property
    def project(self):
        return Project(self.root)


@pytest.fixture
def make_repo(tmp_path, capsys):
    def make(files, name="repo", git=True):
        repo = Repo(tmp_path / name, capsys)
        repo.root.mkdir(parents=True)
        repo.write(files)
        if git:
            repo.git("init", "-q", "-b", "main")
            repo.commit(message=f"Start {name}")
        return repo

    return make
