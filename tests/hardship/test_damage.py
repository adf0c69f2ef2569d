"""Damaged derived files, a full disk, a read-only home, and other processes at work."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from stillroom.knowledge.guarding import guard, present_sources
from stillroom.store import database
from stillroom.store.fact_cache import FactCache

READERS = (
    ("callers", "say"),
    ("show", "say"),
    ("sql", "from calls order by all"),
    ("guard",),
    ("recall", "handle the invoice", "--plane", "file", "-k", "1"),
    ("recipes", "list"),
)
STILLROOM = [sys.executable, "-m", "stillroom"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs resource limits and users")


def answers(repo, commands=READERS):
    return [(outcome.code, outcome.out) for outcome in (repo.cli(*words) for words in commands)]


def halved(data):
    return data[: len(data) // 2]


@pytest.mark.parametrize("files", ["snapshots/graph/*/*", "snapshots/matrix/*/*", "facts.sqlite", "trees/*/[gm]*"])
def test_each_reader_heals_what_is_truncated(app, files):
    expected = answers(app)
    for words, answer in zip(READERS, expected, strict=True):
        damaged = [path for path in app.project.workspace.folder.glob(files) if path.is_file()]
        assert damaged
        for path in damaged:
            path.write_bytes(halved(path.read_bytes()))
        assert answers(app, [words]) == [answer]
        app.project.scan(full=True)
        app.project.rebuild_matrix()


@pytest.mark.parametrize(("kind", "words"), [("graph", READERS[0]), ("matrix", READERS[4])])
def test_a_snapshot_that_a_power_cut_filled_with_zeros_costs_one_run(app, kind, words):
    expected = answers(app, [words])
    for path in app.project.workspace.snapshots.current(kind).path.glob("*.*"):
        path.write_bytes(bytes(path.stat().st_size))
    assert "was damaged, and will be rebuilt" in app.cli(*words).err
    assert answers(app, [words]) == expected


def test_the_guard_says_when_it_lost_the_mined_rules(app):
    (app.project.workspace.snapshots.current("knowledge").path / "recipes.json").write_bytes(b"")
    verdict = app.project.guard()
    assert verdict.failed
    assert any("mined rules are damaged" in note for note in verdict.notes)


def test_a_damaged_fact_cache_is_empty_and_rules_no_file_out(tmp_path):
    with closing(FactCache(tmp_path)) as cache:
        with cache.adding() as add:
            add([("one", b"summary", b"apple"), ("two", b"summary", b"pear")])
        assert [key in cache.keys_holding([b"pear"]) for key in ("one", "two")] == [False, True]
    (tmp_path / "facts.sqlite").write_bytes(halved((tmp_path / "facts.sqlite").read_bytes()))
    with closing(FactCache(tmp_path)) as cache:
        assert (cache.facts("two"), cache.summaries()) == (None, {})
        assert "two" in cache.keys_holding([b"pear"])


def in_a_child(repo, restriction, commands):
    """Each command's exit code, stdout and stderr, from one process that first restricts itself."""
    script = f"""
import contextlib, io, json, os, resource
from stillroom.cli.main import run
{restriction}
for words in {commands!r}:
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
        code = run(list(words))
    print(json.dumps([code, out.getvalue(), err.getvalue()]))
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=repo.root, capture_output=True, text=True, check=True)
    return [tuple(json.loads(line)) for line in done.stdout.splitlines()]


@posix
@pytest.mark.parametrize("room", [0, 1_000])
def test_on_a_full_disk_readers_go_on_and_a_writer_says_why_not(app, room):
    app.write({"app/stock.py": "print(1)\n"})
    limit = f"resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"
    commands = [("guard",), READERS[4], ("search", "warehouse"), ("scan",), ("note", "Lost")]
    checked, recalled, searched, scanned, noted = in_a_child(app, limit, commands)
    assert "warehouse" in searched[1]
    assert "app/stock.py:1" in checked[1]
    assert "app/invoice.py" in recalled[1]
    assert "check that its disk has room" in scanned[2]
    assert (scanned[0], noted[0], scanned[2].count("\n"), noted[2].count("\n")) == (1, 1, 1, 1)
    assert "app/stock.py" not in app.cli("callers", "say").out
    assert "warehouse" in app.cli("search", "warehouse").out


@posix
def test_a_read_only_home_still_answers(app, home):
    expected = answers(app)
    # Root ignores permissions only while it has CAP_DAC_OVERRIDE, which `capset` gives up.
    unprivileged = "import ctypes; ctypes.CDLL(None).capset((ctypes.c_uint * 2)(0x20080522, 0), (ctypes.c_uint * 6)())"
    subprocess.run(["chmod", "-R", "a-w", home], check=True)
    try:
        *read, written = in_a_child(app, unprivileged * (os.getuid() == 0), [*READERS, ("scan", "--full")])
    finally:
        subprocess.run(["chmod", "-R", "u+w", home], check=True)
    assert [outcome[:2] for outcome in read] == expected
    assert "its folder is writable" in written[2]


def test_the_guard_starts_again_when_a_file_changes_under_it(app):
    app.write({"app/stock.py": "x = 1\n", "app/new.py": "x = 2\n"})
    stale = present_sources(app.project.workspace)
    app.write({"app/stock.py": "print(1)\n"})
    (app.root / "app/new.py").unlink()
    assert [finding.file for finding in guard(stale, [], None, False, False).findings] == [
        "app/cart.py",
        "app/stock.py",
    ]


def test_opening_the_database_does_not_wait_for_a_writer(app, home, tmp_path, monkeypatch):
    monkeypatch.setattr(database, "BUSY_WAIT_SECONDS", 0)
    monkeypatch.setenv("STILLROOM_HOME", str(copy := shutil.copytree(home, tmp_path / "copy")))
    with closing(sqlite3.connect(copy / "stillroom.sqlite", isolation_level=None)) as writer:
        writer.execute("begin immediate")
        assert app.cli("repos", "list").code == 0


def test_a_worktree_of_a_moved_repository_is_told_how_to_find_it(app, tmp_path):
    app.git("worktree", "add", "-q", "../side")
    app.root = app.root.rename(tmp_path / "moved")
    assert "git worktree repair" in app.cli("scan", "../side").err
    app.git("worktree", "repair")
    app.root = tmp_path / "side"
    assert "warehouse" in app.cli("search", "warehouse").out


def test_two_bootstraps_a_hook_and_the_server_at_once(app):
    pipes = {"cwd": app.root, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    bootstraps = [subprocess.Popen([*STILLROOM, "bootstrap", "--full"], text=True, **pipes) for _ in range(2)]
    with subprocess.Popen([*STILLROOM, "mcp"], text=True, **pipes) as server:

        def ask(method, **params):
            print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=server.stdin)
            server.stdin.flush()
            return str(json.loads(server.stdout.readline())["result"])

        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "test", "version": "1"})
        print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=server.stdin)
        rounds = 0
        while not rounds or any(each.poll() is None for each in bootstraps):
            rounds += 1
            edit = {"session_id": str(rounds), "tool_name": "Edit", "tool_input": {"file_path": "app/cart.py"}}
            hook = subprocess.run(
                [*STILLROOM, "hook", "PostToolUse"], cwd=app.root, input=json.dumps(edit).encode(), capture_output=True
            )
            assert (b"no-print" in hook.stdout, hook.stderr) == (True, b"")
            callers = {"question": "callers", "symbol": "say"}
            assert "handle_stock" in ask("tools/call", name="graph", arguments=callers)
            assert "app/invoice.py" in ask("tools/call", name="recall", arguments={"task": "handle the invoice"})
    said = [each.communicate()[1] for each in bootstraps]
    assert any(each.returncode == 0 for each in bootstraps)
    assert all(each.returncode == 0 or "took over" in text for each, text in zip(bootstraps, said, strict=True))
    assert "warehouse" in app.cli("search", "warehouse").out
