import json
import os
import subprocess
import sys

import pytest

from stillroom.syntax import parsing, pool

PROGRAM = {"shed.py": "def rake():\n    pass\n", "yard.py": "from shed import rake\nrake()\n"}
EDGE = [("yard.py", 2, "rake", "shed.py", 1)]


def edges(repo):
    calls = repo.project.workspace.snapshots.current("graph").table("calls").drop_nulls("target")
    return calls.select("file", "line", "name", "target_file", "target_line").rows()


def scanned(repo, *flags):
    outcome = repo.cli("scan", "--json", *flags)
    assert outcome.code == 0, outcome.err
    return json.loads(outcome.out)


def test_a_scan_leaves_the_checkout_untouched_and_a_second_finds_no_change(make_repo):
    repo = make_repo(PROGRAM)
    assert scanned(repo)["parsed"] == 2
    assert scanned(repo)["changed"] is False
    assert scanned(repo, "--full")["parsed"] == 2
    assert edges(repo) == EDGE
    assert repo.git("status", "--porcelain", "--ignored") == ""


@pytest.mark.parametrize(
    ("files", "path", "message"),
    [({}, "absent", "does not exist"), ({}, ".", "is empty"), ({"notes.txt": "x"}, ".", "no source files")],
)
def test_bad_input_gets_one_line(make_repo, files, path, message):
    outcome = make_repo(files, git=False).cli("scan", path)
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert message in outcome.err


def test_an_unwritable_home_gets_one_line(make_repo, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("STILLROOM_HOME", str(tmp_path / "file" / "home"))
    outcome = make_repo(PROGRAM).cli("scan")
    assert (outcome.code, outcome.err.count("\n")) == (2, 1)
    assert "set STILLROOM_HOME" in outcome.err


def test_awkward_files_are_skipped_with_reasons_and_cost_only_themselves(make_repo):
    awkward = {
        "huge.py": "x = 1\n" * 400_000,
        "bundle.js": "var a=1;" * 2_000,
        "video.ts": b"\x47\x00\x00\x10" * 100,
        "deep.py": "x = " + "[f(" * 5_000 + ")]" * 5_000 + "\n",
    }
    repo = make_repo(PROGRAM | awkward | {"broken.py": "from shed import rake\ndef (:\n\ndef fine():\n    rake()\n"})
    assert scanned(repo)["skipped"] == {
        "huge.py": "larger than 2,000,000 bytes",
        "bundle.js": "minified",
        "video.ts": "binary",
        "deep.py": "nested too deeply",
    }
    assert edges(repo) == [("broken.py", 5, "rake", "shed.py", 1), *EDGE]


def test_max_files_says_what_it_cut(make_repo):
    assert scanned(make_repo(PROGRAM), "--max-files", "1")["skipped"] == {"yard.py": "cut by --max-files"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_marks_and_line_ends_change_nothing(make_repo, encoding):
    plain = make_repo(PROGRAM, "plain")
    saved = make_repo({name: text.replace("\n", "\r\n").encode(encoding) for name, text in PROGRAM.items()}, "saved")
    assert scanned(saved)["snapshot"] == scanned(plain)["snapshot"]
    assert edges(saved) == EDGE


def test_an_edit_that_keeps_size_and_time_is_noticed(make_repo):
    repo = make_repo(PROGRAM)
    os.utime(repo.root / "shed.py", (1, 1))
    scanned(repo)
    repo.write({"shed.py": PROGRAM["shed.py"].replace("rake", "fork")})
    os.utime(repo.root / "shed.py", (1, 1))
    assert scanned(repo)["changed"]
    assert edges(repo) == []


@pytest.mark.parametrize("damaged", ["calls.parquet", "survey.json", "facts.sqlite", "graph.stamps", "graph.pointer"])
def test_the_next_scan_heals_a_truncated_file(make_repo, home, damaged):
    repo = make_repo(PROGRAM)
    os.utime(repo.root / "yard.py", (1, 1))
    scanned(repo)
    repo.write({"shed.py": "\n" + PROGRAM["shed.py"]})
    (path,) = home.rglob(damaged)
    path.write_bytes(path.read_bytes()[:20])
    scanned(repo)
    scanned(repo.write(PROGRAM))
    assert edges(repo) == EDGE


def test_five_snapshots_are_kept(make_repo):
    repo = make_repo(PROGRAM)
    for number in range(8):
        scanned(repo.write({"count.py": f"n = {number}\n"}))
    assert len(repo.project.workspace.snapshots.kept("graph")) == 5


def test_writers_take_turns(make_repo):
    repo = make_repo(PROGRAM)
    scans = [subprocess.Popen([sys.executable, "-m", "stillroom", "scan", "--full"], cwd=repo.root) for _ in range(3)]
    assert [scan.wait() for scan in scans] == [0, 0, 0]
    assert edges(repo) == EDGE


def test_a_file_that_changes_in_mid_scan_is_read_again(make_repo, monkeypatch):
    repo, parse_text = make_repo(PROGRAM), parsing.parse_text

    def edit_then_parse(path, text):
        repo.write({"yard.py": "\n" + PROGRAM["yard.py"]})
        return parse_text(path, text)

    monkeypatch.setattr(parsing, "parse_text", edit_then_parse)
    scanned(repo)
    assert edges(repo) == [("yard.py", 3, "rake", "shed.py", 1)]


@pytest.fixture
def pooled(monkeypatch):
    for module in ("stillroom.syntax.parsing", "stillroom.graph.sources"):
        monkeypatch.setattr(f"{module}.POOL_FROM_BYTES", 0)
        monkeypatch.setattr(f"{module}.worker_count", lambda: 2)


def test_pools_work_under_spawn(make_repo, monkeypatch, pooled):
    monkeypatch.setattr(pool, "START_METHOD", "spawn")
    repo = make_repo(PROGRAM)
    scanned(repo)
    assert edges(repo) == EDGE


@pytest.mark.skipif(pool.START_METHOD != "fork", reason="the fault is planted by forking")
def test_a_file_that_crashes_its_worker_costs_only_itself(make_repo, monkeypatch, pooled):
    parse_text = parsing.parse_text
    monkeypatch.setattr(
        parsing, "parse_text", lambda path, text: os._exit(1) if "fatal" in path else parse_text(path, text)
    )
    repo = make_repo(PROGRAM | {"fatal.py": "x = 'the longest file, which is parsed first'\n"})
    assert scanned(repo)["skipped"] == {"fatal.py": "it crashed the parser"}
    assert edges(repo) == EDGE


def test_secrets_never_reach_the_index(make_repo, home):
    secret = "tr0ub4dor-and-3"
    files = {
        "keys.py": 'PASSWORD = "SECRET"\n# password: SECRET\n@login("SECRET")\ndef connect(password="SECRET"):\n'
        '    """token = SECRET"""\n    raise Refused(dial("me", "SECRET"))\n',
        "keys.ts": "export const key = `SECRET`\nexport class A { key = 'SECRET'; f = (k = 'SECRET') => 1 }\n",
        "keys.go": 'package keys\n// see https://me:SECRET@example.com\nconst Key, Other = "SECRET", `SECRET`\n',
        "Keys.java": 'enum Keys { ONE("SECRET"); static String KEY = "SECRET"; }\n',
    }
    repo = make_repo({name: text.replace("SECRET", secret) for name, text in files.items()})
    scanned(repo)
    snapshot = repo.project.workspace.snapshots.current("graph")
    stored = [path.read_bytes() for path in home.rglob("*") if path.is_file()]
    stored += [snapshot.table(path.stem).write_csv().encode() for path in snapshot.path.glob("*.parquet")]
    assert "connect" in snapshot.table("entities")["name"]
    assert not [data for data in stored if secret.encode() in data]


def test_a_package_that_the_manifest_maps_to_another_folder(make_repo):
    manifest = '[tool.setuptools.package-dir]\n"farm.tools" = "shed"\n'
    files = {"shed/hand.py": "def rake(): ...\n", "farm/yard.py": "from farm.tools.hand import rake\nrake()\n"}
    repo = make_repo(files | {"pyproject.toml": manifest})
    scanned(repo)
    assert edges(repo) == [("farm/yard.py", 2, "rake", "shed/hand.py", 1)]
