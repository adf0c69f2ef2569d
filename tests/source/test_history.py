import sys

import pytest

from stillroom import Project
from stillroom.source.history import read_history

BODY = "".join(f"line {number}\n" for number in range(30))


def changes(repo, **options):
    history = read_history(repo.project.workspace, **options)
    return [(commit.message, [(change.status, change.path) for change in commit.changes]) for commit in history]


def test_commits_come_newest_first_with_their_changes(make_repo):
    repo = make_repo({"a.py": "a", "名 字.py": "b"})
    repo.commit(message="Nothing\n\nA body.")
    (repo.root / "a.py").unlink()
    repo.commit({"名 字.py": "c"}, "Both")
    assert changes(repo) == [
        ("Both", [("D", "a.py"), ("M", "名 字.py")]),
        ("Nothing\n\nA body.", []),
        ("Start repo", [("A", "a.py"), ("A", "名 字.py")]),
    ]
    assert len(changes(repo, limit=2)) == 2


def test_renames_are_followed_and_a_reused_name_is_another_file(make_repo):
    repo = make_repo({"old.py": BODY})
    repo.git("mv", "old.py", "middle.py")
    repo.commit({"middle.py": BODY + "more\n"}, "Move")
    earlier = read_history(repo.project.workspace)
    repo.git("mv", "middle.py", "new.py")
    repo.commit(message="Move again").commit({"old.py": "other"}, "Reuse")
    assert [paths for _, paths in changes(repo)] == [
        [("A", "old.py")],
        [("R", "new.py")],
        [("R", "new.py")],
        [("A", "new.py")],
    ]
    assert read_history(repo.project.workspace, known=earlier) == read_history(repo.project.workspace)


def test_an_edit_on_a_branch_that_missed_the_rename_follows_it(make_repo):
    repo = make_repo({"old.py": BODY})
    repo.git("branch", "side")
    repo.git("mv", "old.py", "new.py")
    repo.commit(message="Move")
    repo.git("checkout", "-q", "side")
    repo.commit({"old.py": BODY + "more\n"}, "Edit")
    repo.git("merge", "-q", "--no-edit", "main")
    assert dict(changes(repo))["Edit"] == [("M", "new.py")]


def test_no_history_outside_git_or_before_the_first_commit(make_repo):
    repo = make_repo({"a.py": ""}, git=False)
    assert changes(repo) == []
    repo.git("init", "-q")
    assert changes(repo) == []


def test_a_partial_clone_is_read_without_its_old_contents(make_repo, tmp_path):
    repo = make_repo({"old.py": BODY})
    repo.git("mv", "old.py", "new.py")
    repo.commit({"new.py": BODY + "more\n"}, "Move").git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--filter=blob:none", repo.root.as_uri(), str(tmp_path / "partial"))
    assert [commit.message for commit in read_history(Project(tmp_path / "partial").workspace)] == [
        "Move",
        "Start repo",
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_the_repositorys_diff_programs_are_not_run(make_repo, tmp_path):
    repo = make_repo({".gitattributes": "* diff=own\n", "a.py": BODY})
    repo.git("mv", "a.py", "b.py")
    repo.commit({"b.py": BODY + "more\n"})
    for setting in ("diff.own.textconv", "diff.own.command", "diff.external"):
        repo.git("config", setting, f"touch {tmp_path / 'ran'}; cat")
    assert changes(repo)[0][1] == [("R", "b.py")]
    assert not (tmp_path / "ran").exists()
