"""What a release stored opens, whole, in every later one. Each folder here is one release's data: never edit it."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/database.sql"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def orchard(request, make_repo, home):
    home.mkdir()
    with closing(sqlite3.connect(home / "stillroom.sqlite")) as database:
        database.executescript((request.param / "database.sql").read_text(encoding="utf-8"))
    repo = make_repo({"clock.py": "import time\n\ndef now():\n    return time.time()\n"}, "orchard")
    shutil.copytree(request.param / "agreed", repo.root / ".stillroom")
    return repo.commit()


def test_notes_messages_and_usage_are_there(orchard):
    project = orchard.project
    assert "The ladder is kept in the barn" in [hit.text for hit in project.search("ladder")]
    assert any("Fix the basket count" in hit.text for hit in project.search("basket count"))
    project.rebuild_matrix()
    assert [item.id for item in project.recall("prune the pear trees", planes=["skill"])] == ["pruning"]


def test_approved_recipes_still_bind_and_export(orchard):
    outcome = orchard.write({"picking.py": "import time\ntime.time()\n"}).cli("guard")
    assert outcome.code == 1
    assert "[one-clock]" in outcome.out
    assert orchard.cli("export").code == 0
    assert "clock.now()" in (orchard.root / "AGENTS.md").read_text(encoding="utf-8")
