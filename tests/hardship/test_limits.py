"""Past each limit, and at each mistake in a file that people write, comes one clear line."""

import codecs
import os
import subprocess
import sys

import pytest

from stillroom.gateway.settings import read_tuning
from stillroom.graph import sql

CONFIG, RECIPE = ".stillroom/config.toml", ".stillroom/recipes/one.toml"
REFUSED = {
    "over 1,000,000 bytes": (CONFIG, "#" * 1_000_001),
    "over 50 parts": (CONFIG, "a." * 200_000 + "a = 1"),
    "nested too deeply": (CONFIG, "a = " + "[" * 100_000),
    "not valid TOML": (CONFIG, "a = " + "1" * 9_000),
    "`array` of length <= 1000": (CONFIG, "[scan]\nexclude = [" + "'*a*'," * 1_001 + "]"),
    "`str` of length <= 1000": (CONFIG, "[scan]\nexclude = ['" + "*a" * 300_000 + "']"),
    "cannot use the patterns": (CONFIG, "[scan]\nexclude = ['[z-a]']"),
    "over 1,000 characters": (RECIPE, "title = 'a'\n[scope]\npaths = ['" + "*a" * 300_000 + "']"),
    "from 0 to 1": (RECIPE, "title = 'a'\nrank = nan"),
    "a count of places": (RECIPE, "title = 'a'\nconforming = 99999999999999999999"),
    "over 2,000 characters": (
        RECIPE,
        f"title = 'a'\nscope.languages = ['go']\n[check]\ntype = 'pattern'\nforbid = '{'f(' * 40_000}{')' * 40_000}'",
    ),
}


@pytest.mark.parametrize("reason", REFUSED)
def test_settings_past_a_limit(make_repo, reason):
    name, text = REFUSED[reason]
    outcome = make_repo({"a.py": "", name: text}).cli("guard")
    assert (outcome.code, outcome.err.count("\n")) == (2, 1)
    assert name in outcome.err
    assert reason in outcome.err


def test_a_manifest_past_a_limit_costs_only_itself(make_repo):
    report = make_repo({"a.py": "", "Cargo.toml": '"\\"".' * 200_000 + "a = 1"}).project.scan()
    assert (report.files, report.skipped) == (1, {"Cargo.toml": "not a valid manifest: a key has over 50 parts"})


@pytest.mark.parametrize("head", ["def main():", "if True:"])
def test_a_variable_that_is_assigned_very_often_has_its_latest_value(make_repo, head):
    classes = "".join(f"class {name}:\n    def run(self): ...\n" for name in "AB")
    uses = "".join(f"    x = {name}()\n    x.run()\n" for name in "AB" * 150)
    rows = make_repo({"a.py": f"{classes}{head}\n{uses}"}).project.sql("from calls where name = 'run' order by line")
    assert [row["target"] for row in rows.records()] == ["a.py::A.run", "a.py::B.run"] * 150


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("select count(*) from range(100_000_000_000_000)", "took over 1 s"),
        ("from range(100_000_000_000_000)", "the result is over 1 MB"),
        ("select list(range) from range(1_000_000_000)", "of memory"),
    ],
)
def test_a_query_past_a_limit(make_repo, monkeypatch, query, reason):
    monkeypatch.setattr(sql, "MAX_SECONDS", 1 if "took" in reason else 60)
    monkeypatch.setattr(sql, "MAX_RESULT_BYTES", 1_000_000)
    monkeypatch.setitem(sql._SETTINGS, "memory_limit", "50MB")
    outcome = make_repo({"a.py": ""}).cli("sql", query)
    assert (outcome.code, reason in outcome.err) == (2, True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(make_repo, encoding):
    files = {
        CONFIG: '[scan]\nexclude = ["données/"]\n',
        "package.json": '{"name": "café",\n"dependencies": {"react": "18"}}\n',
        "history": '{"at": 1700000000, "task": "brew coffee", "used": ["café"]}\n',
        "queries": '{"id": "é", "task": "brew coffee"}\n',
    }
    saved = {name: codecs.encode(f"\n{text}".replace("\n", "\r\n\r\n"), encoding) for name, text in files.items()}
    repo = make_repo(saved | {"a.js": "", "données/b.js": ""})
    assert repo.project.sql("select path, package from files").rows == [("a.js", "café")]
    assert repo.project.import_usage(repo.root / "history").events == 1
    assert [(found.id, found.ranked) for found in repo.project.recall_batch(repo.root / "queries", 1, ["skill"])] == [
        ("é", ["café"])
    ]


def test_unknown_keys_are_named_with_the_nearest(make_repo):
    files = {
        "history": '{"at": 1700000000, "tsak": "a", "used": ["b"]}',
        "queries": '{"id": 1, "Task": "a"}',
        "tuning": "memory:\n  capture:\n    enabeld: false\n",
    }
    repo, warnings = make_repo(files), []
    imported = repo.cli("import", "usage", "history")
    assert (imported.code, "`tsak`; the nearest known one is `task`" in imported.err) == (0, True)
    assert "is `Task` meant to be `task`?" in repo.cli("recall", "--batch", "queries").err
    read_tuning(repo.root / "tuning", warnings.append)
    assert "capture.enabeld (nearest: capture.enabled)" in warnings[0]


def test_output_is_utf8_whatever_the_code_page(make_repo):
    repo = make_repo({"a.py": "def 日本(): ...\n"})
    command = [sys.executable, "-m", "stillroom", "show", "a.py"]
    shown = subprocess.run(command, cwd=repo.root, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert "日本" in shown.stdout.decode()


def test_a_malformed_database_url_keeps_its_password(make_repo, monkeypatch):
    monkeypatch.setenv("STILLROOM_DATABASE_URL", "postgresql://me:hunter2")
    outcome = make_repo({"a.py": ""}).cli("search", "anything")
    assert (outcome.code, "hunter2" in outcome.err) == (2, False)
