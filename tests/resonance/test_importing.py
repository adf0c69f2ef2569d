import json
import sys

import pytest

from stillroom.resonance.rebuild import has_new_usage

ITEMS = '{"id": "forecast", "text": "Weather forecast"}\n{"id": "locate", "text": "Position"}\n{"id": "mail"}\n'
GOOD = '{"at": "2025-01-01T09:00:00Z", "task": "Need an umbrella?", "used": ["forecast", "locate"]}\n'
PDF = """---
name: pdf
description: Extract tables from PDF reports
metadata:
  own:
    related_skills: [charts]
---
"""


@pytest.fixture
def folder(make_repo):
    return make_repo({"items": ITEMS, "history": GOOD}, git=False)


def recalled(repo, task):
    return [item.id for item in repo.project.recall(task, planes=["skill"])]


def test_a_plain_folder_needs_no_bootstrap(folder):
    assert folder.cli("import", "usage", "history", "--items", "items").out == "Imported items: 3; events: 1 (1 new).\n"
    assert json.loads(folder.cli("import", "usage", "history", "--json").out)["new_events"] == 0
    folder.write({"queries": '{"id": "q", "task": "weather", "expected": []}\n{"id": 2, "task": ""}\n'})
    lines = map(json.loads, folder.cli("recall", "--batch", "queries", "-k", "9").out.splitlines())
    assert list(lines) == [{"id": "q", "ranked": ["forecast", "locate", "mail"]}, {"id": 2, "ranked": []}]


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("history", "{oops"),
        ("history", '{"task": "no time", "used": ["a"]}'),
        ("history", '{"at": "01/02/2025", "used": ["a"]}'),
        ("history", '{"at": 1735722000000, "used": ["a"]}'),
        ("history", '{"at": "2999-01-01", "used": ["a"]}'),
        ("history", '{"at": 1, "used": "a"}'),
        ("history", '{"at": 1, "used": [""]}'),
        ("items", '{"id": "a", "plane": "other"}'),
    ],
)
def test_a_malformed_line_is_named_and_nothing_is_kept(folder, name, line):
    text = (folder.root / name).read_text() + line
    done = folder.write({name: text}).cli("import", "usage", "history", "--items", "items")
    assert done.code == 2
    assert f"{name}, line {len(text.splitlines())}:" in done.err
    assert not has_new_usage(folder.project.workspace)
    assert not any(folder.project.rebuild_matrix().nodes.values())


@pytest.mark.parametrize("at", ['"2025-01-01 10:00:00+01:00"', '"2025-01-01t09:00:00z"', "1735722000", '"1735722000"'])
def test_a_time_spelled_another_way_is_the_same_event(folder, at):
    folder.write({"history": GOOD + GOOD.replace('"2025-01-01T09:00:00Z"', at)})
    assert folder.project.import_usage(folder.root / "history").new_events == 1


def test_imported_paths_are_the_repositorys_own_files(make_repo, tmp_path):
    repo = make_repo({"src/app.py": "", "Makefile": ""})
    (tmp_path / "log").write_text('{"at": 1, "task": "ship it", "used": ["src/app.py", "Makefile", "gone.py", "lint"]}')
    repo.project.import_usage(tmp_path / "log")
    found = {(item.plane, item.id) for item in repo.project.recall("ship")}
    assert found == {("file", "src/app.py"), ("file", "Makefile"), ("skill", "lint")}


def test_secrets_in_a_log_never_reach_the_home(folder, home):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    folder.write({"history": GOOD.replace("umbrella", token), "items": ITEMS.replace("Position", token)})
    assert folder.cli("import", "usage", "history", "--items", "items").code == 0
    assert not [path for path in home.rglob("*") if path.is_file() and token.encode() in path.read_bytes()]


def test_skills_in_the_repository_are_found_though_git_ignores_them(make_repo):
    charts = "\ufeff---\r\nname: charts\r\ndescription: Use when: plotting\r\n---\r\n"
    repo = make_repo({".gitignore": ".claude\n", ".claude/skills/one/SKILL.md": PDF, "tools/a/b/SKILL.md": charts})
    assert recalled(repo, "pull the tables out of this report") == ["pdf", "charts"]
    assert recalled(repo, "plot it")[0] == "charts"


def test_a_named_skill_folder_is_read_at_each_rebuild_until_it_is_removed(make_repo):
    repo, skills = make_repo({"a.py": ""}), make_repo({"office/pdf/SKILL.md": PDF}, "skills", git=False)
    assert repo.cli("import", "skills", str(skills.root)).out == "Imported 1 skill.\n"
    skills.write({"deploy/SKILL.md": "# Roll out a release\n"})
    repo.project.rebuild_matrix()
    assert (recalled(repo, "PDF"), recalled(repo, "release")) == (["pdf"], ["deploy"])
    assert repo.cli("import", "skills", str(skills.root), "--remove").code == 0
    assert recalled(repo, "PDF") == []
    assert repo.cli("import", "skills", "missing").code == 2


@pytest.mark.skipif(sys.platform != "linux", reason="needs a name that is not UTF-8")
def test_a_skill_whose_folder_is_named_in_another_encoding_is_read(make_repo):
    repo, skills = make_repo({"a.py": ""}), make_repo({"caf\udce9/SKILL.md": "Brew coffee"}, "skills", git=False)
    repo.project.import_skills(skills.root)
    assert recalled(repo, "brew coffee") == ["caf?"]
