import base64
import os
import random
import threading
from xml.etree import ElementTree

import numpy as np
import pytest

from stillroom import Project, UsageError
from stillroom.memory.model import Candidate
from stillroom.memory.upkeep import consolidate_repository
from stillroom.resonance.published import Published
from stillroom.resonance.rebuild import has_new_usage
from stillroom.store.database import open_database
from stillroom.store.tables.usage import usage_events
from stillroom.store.usage import UsageEvent, record_usage

BODY = "".join(f"line {number}\n" for number in range(30))


def record(project, events):
    with open_database(project.workspace.home).writing() as connection:
        record_usage(connection, project.workspace.identity.repository, events)


def matrix_of(project):
    return Published(project.workspace).engine().matrix


@pytest.mark.parametrize("seed", range(3))
def test_one_rebuild_equals_many_small_ones(make_repo, seed):
    chance = random.Random(seed)
    events = [
        UsageEvent(
            chance.randrange(5) * 86_400 + chance.randrange(300),
            tuple(f"skill:tool{number}" for number in chance.sample(range(15), chance.randint(1, 3))),
            f"task {chance.randrange(9)}",
            chance.choice(["", "one", "two"]),
        )
        for _ in range(120)
    ]
    at_once, in_steps = (make_repo({}, name, git=False).project for name in ("once", "steps"))
    record(at_once, events)
    at_once.rebuild_matrix()
    chance.shuffle(events)
    for start in range(0, len(events), 30):
        record(in_steps, events[max(0, start - 5) : start + 30])
        in_steps.rebuild_matrix()
    one, other = matrix_of(at_once), matrix_of(in_steps)
    assert one.registry == other.registry
    for name in ("transitions", "postings", "task_nodes", "priors"):
        np.testing.assert_equal(getattr(one, name), getattr(other, name))


def test_only_new_events_and_commits_are_read(make_repo):
    repo = make_repo({"a.py": BODY})
    project = repo.project
    record(project, [UsageEvent(1e9 + at, ("file:a.py", "skill:lint"), "tidy imports") for at in range(3)])
    assert has_new_usage(project.workspace)
    first = project.rebuild_matrix()
    assert (first.events, first.new_events, first.nodes["skill"]) == (4, 4, 1)
    assert not has_new_usage(project.workspace)
    again = project.rebuild_matrix()
    assert (again.changed, again.new_events, again.snapshot) == (False, 0, first.snapshot)

    repo.git("mv", "a.py", "b.py")
    repo.commit({"c.py": "penguin"})
    record(project, [UsageEvent(1e9, ("skill:test",))])
    later = project.rebuild_matrix()
    assert (later.events, later.new_events) == (6, 2)
    assert project.recall("tidy imports", planes=["file"])[0].id == "b.py"
    incremental = matrix_of(project)
    assert project.rebuild_matrix(full=True).snapshot == later.snapshot
    np.testing.assert_equal(incremental.postings, matrix_of(project).postings)


def test_events_that_left_the_database_leave_the_matrix(make_repo):
    project = make_repo({"a.py": ""}).project
    record(project, [UsageEvent(1e9, ("skill:old",)), UsageEvent(1e9, ("skill:kept",))])
    project.rebuild_matrix()
    with open_database(project.workspace.home).writing() as connection:
        connection.execute(usage_events.delete().where(usage_events.c.used.contains("old")))
    project.rebuild_matrix()
    assert matrix_of(project).registry.keys == ["skill:kept", "file:a.py"]


def test_a_reader_during_rebuilds_sees_one_matrix_or_the_next(make_repo):
    repo = make_repo({}, git=False)
    writer, published = repo.project, Published(repo.project.workspace)

    def publish(generation):
        record(writer, [UsageEvent(generation, (f"skill:a{generation}", f"skill:b{generation}"), f"task {generation}")])
        writer.rebuild_matrix(purge=True)

    publish(1)
    thread = threading.Thread(target=lambda: [publish(generation) for generation in range(2, 7)])
    thread.start()
    seen = []
    while thread.is_alive() or seen[-1] < 6:
        matrix = published.engine().matrix
        generation = len(matrix.registry.tasks)
        assert {len(matrix.registry.keys), len(matrix.dead), len(matrix.transitions.values)} == {2 * generation}
        seen.append(generation)
        thread.join(0.001)
        assert thread.is_alive() or len(published.engine().matrix.registry.tasks) == 6
    assert seen == sorted(seen)


def test_the_check_for_a_new_matrix_is_one_stat(make_repo, monkeypatch):
    project = make_repo({"a.py": ""}).project
    project.rebuild_matrix()
    published, calls, stat = Published(project.workspace), [], os.stat
    engine = published.engine()
    with monkeypatch.context() as patch:
        patch.setattr(os, "stat", lambda path: calls.append(path) or stat(path))
        assert published.engine() is engine
    assert len(calls) == 1


def test_a_worktree_borrows_the_matrix_until_it_has_its_own(make_repo, tmp_path):
    repo = make_repo({"walrus.py": ""})
    repo.project.rebuild_matrix()
    repo.git("worktree", "add", "-q", str(tmp_path / "side"))
    (tmp_path / "side" / "narwhal.py").touch()
    side = Project(tmp_path / "side")
    assert (len(side.recall("walrus", build=False)), side.recall("narwhal")) == (1, [])
    side.rebuild_matrix(purge=True)
    assert (len(side.recall("narwhal")), len(repo.project.recall("walrus", build=False))) == (1, 1)


def test_a_damaged_matrix_is_built_again(make_repo):
    repo = make_repo({"walrus.py": ""})
    repo.project.rebuild_matrix()
    (repo.project.workspace.snapshots.current("matrix").path / "postings.values.npy").write_bytes(b"")
    assert repo.project.recall("walrus", build=False) == []
    assert [item.id for item in repo.project.recall("walrus")] == ["walrus.py"]


def test_clusters_are_named_and_drawn(make_repo):
    project = make_repo({}, git=False).project
    pairs = [("skill:pdf_split", "skill:pdf_merge"), ("skill:<&>", "skill:<&>\x01")]
    record(project, [UsageEvent(at, pairs[at % 2]) for at in range(5)])
    rebuilt = project.rebuild_matrix()
    assert rebuilt.clusters[0].name == "pdf, merge, split"
    picture = ElementTree.fromstring(base64.b64decode(rebuilt.map_markdown.partition("base64,")[2][:-1]))
    assert "1  pdf, merge, split (2)" in picture.itertext()
    assert len({(dot.get("cx"), dot.get("cy")) for dot in picture.findall("{*}circle")}) == 4 + 2


def test_secrets_and_links_are_not_recalled(make_repo, tmp_path):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    (tmp_path / "outside.txt").write_text("walrus")
    repo = make_repo({".env": "walrus", "server.key": "walrus"})
    (repo.root / "link.txt").symlink_to(tmp_path / "outside.txt")
    repo.commit({"a.py": ""}, f"Rotate {token}")
    assert repo.project.recall("walrus") == []
    assert repo.project.recall("rotate")[0].why == 'used for "Rotate [secret]"'


def test_settings_come_from_the_repository(make_repo):
    repo = make_repo({".stillroom/recall.toml": "alpha = 0.85\n", "a.py": ""})
    repo.project.rebuild_matrix()
    assert matrix_of(repo.project).registry.settings.alpha == 0.85
    repo.write({".stillroom/recall.toml": "\nalpha = 1.0\n"})
    with pytest.raises(UsageError, match=r"recall\.toml:2"):
        repo.project.rebuild_matrix()


def test_a_memory_that_came_with_no_usage_makes_a_rebuild_due(make_repo):
    project = make_repo({"a.py": "x = 1\n"}).project
    project.rebuild_matrix()
    consolidate_repository(project.workspace, [Candidate("Pears are picked in September", "fact", 6, "finding:pears")])
    assert has_new_usage(project.workspace)
    project.rebuild_matrix()
    assert not has_new_usage(project.workspace)
