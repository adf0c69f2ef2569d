import pytest

from stillroom import Project


@pytest.fixture
def backed_up(make_repo, tmp_path):
    make_repo({"a.py": ""}, "first/orchard").project.note("The ladder is kept in the barn")
    repo = make_repo({"a.py": ""}, "second/orchard")
    repo.project.note("Pears are picked in September")
    assert repo.cli("backup", str(tmp_path / "saved")).code == 0
    return repo, str(tmp_path / "saved")


@pytest.mark.parametrize("target", ["sqlite", "postgres"])
def test_a_restored_home_has_each_repositorys_memories_and_takes_more(
    backed_up, tmp_path, monkeypatch, request, target
):
    repo, file = backed_up
    monkeypatch.setenv("STILLROOM_HOME", str(tmp_path / "new"))
    if target == "postgres":
        monkeypatch.setenv("STILLROOM_DATABASE_URL", request.getfixturevalue("postgres_url"))
    assert repo.cli("backup", "--restore", file).code == 0
    Project(repo.root).note("Pears keep until March")
    found = {hit.text for hit in repo.project.search("pears ladder")}
    assert found == {"Pears are picked in September", "Pears keep until March"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["{}"], "exists already"),
        (["--restore", "{}"], "in use already"),
        (["--restore", "a.py"], "not a stillroom backup"),
    ],
)
def test_nothing_is_replaced(backed_up, words, message):
    repo, file = backed_up
    outcome = repo.cli("backup", *(word.format(file) for word in words))
    assert outcome.code == 2
    assert message in outcome.err
    assert len(repo.project.search("pears")) == 1
