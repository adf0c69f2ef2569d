import shutil

import pytest
import sqlalchemy as sa

from stillroom import Project, UsageError
from stillroom.store import database, tables


def key(path):
    return Project(path).workspace.identity.key


def test_an_id_survives_a_move_but_not_a_copy(make_repo, tmp_path):
    repo = make_repo({"a.py": ""}, "Orchard")
    assert key(repo.root) == "orchard"
    moved = repo.root.rename(tmp_path / "grove")
    assert key(moved) == "orchard"
    assert key(shutil.copytree(moved, tmp_path / "copy" / "orchard")) == "orchard-2"


def test_another_repository_at_a_known_path_gets_its_own_id(make_repo, tmp_path):
    place = make_repo({"a.py": ""}, "orchard").root
    assert key(place) == "orchard"
    aside = place.rename(tmp_path / "aside")
    make_repo({"b.py": ""}, "stranger").root.rename(place)
    assert key(place) == "orchard-2"
    assert key(aside) == "orchard"


def test_a_new_shallow_clone_and_a_broken_setting_keep_the_id(make_repo, tmp_path):
    source, place = make_repo({"a.py": ""}, "source"), tmp_path / "orchard"
    for number in range(2):
        source.write({"a.py": f"x = {number}\n"}).git("commit", "-am", "Change")
        shutil.rmtree(place, ignore_errors=True)
        source.git("clone", "--depth=1", source.root.as_uri(), str(place))
        assert key(place) == "orchard"
    settings = place / ".git" / "config"
    for text in ("[broken", settings.read_text()):
        settings.write_text(text)
        assert key(place) == "orchard"


def test_worktrees_share_the_id_and_have_their_own_graph(make_repo, tmp_path):
    repo = make_repo({"a.py": ""}, "orchard")
    main = repo.project
    repo.git("worktree", "add", str(tmp_path / "fix"))
    (tmp_path / "fix" / "b.py").write_text("x = 1\n")
    linked = Project(tmp_path / "fix")
    assert linked.workspace.identity.key == "orchard@fix"
    assert main.scan().files == 1
    report = linked.scan()
    assert (report.files, report.parsed) == (2, 1)
    assert main.scan().changed is False


def test_a_plain_folder_keeps_its_id_in_subfolders_and_after_git_init(make_repo):
    repo = make_repo({"lib/a.py": ""}, "orchard", git=False)
    repo.project.scan()
    assert key(repo.root / "lib") == "orchard"
    repo.git("init")
    assert key(repo.commit().root) == "orchard"


def test_a_project_in_an_ignored_folder_stands_alone(make_repo):
    repo = make_repo({".gitignore": "work/\n", "work/thing/a.py": ""})
    assert Project(repo.root / "work" / "thing").scan().files == 1


def test_a_database_from_a_newer_version_is_refused_and_left_untouched(home, tmp_path):
    opened = database.open_database(home)
    with opened.writing() as connection:
        connection.execute(sa.update(tables.format_version).values(version=database.FORMAT_VERSION + 1))
    opened.engine.dispose()
    copy = shutil.copytree(home, tmp_path / "newer")
    before = (copy / "stillroom.sqlite").read_bytes()
    with pytest.raises(UsageError, match="newer stillroom"):
        database.open_database(copy)
    assert (copy / "stillroom.sqlite").read_bytes() == before
