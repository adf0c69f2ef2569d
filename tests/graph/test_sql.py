import json

import pytest

from stillroom.knowledge.stored import write_knowledge

FILES = {
    "shop/db.py": "class Base:\n    def save(self): ...\nclass Row(Base):\n    def save(self): ...\ndef load(): ...\n",
    "app/main.py": "from shop.db import Row, load\ndef keep(row: Row): ...\ndef run():\n    keep(load())\n",
}


def test_edges_of_every_kind(make_repo):
    edges = set(make_repo(FILES).project.sql("select source, kind, target from edges").rows)
    assert edges >= {
        ("shop/db.py::Row", "contains", "shop/db.py::Row.save"),
        ("shop/db.py::Row", "inherits", "shop/db.py::Base"),
        ("shop/db.py::Row.save", "overrides", "shop/db.py::Base.save"),
        ("app/main.py::keep", "references", "shop/db.py::Row"),
        ("app/main.py::run", "calls", "shop/db.py::load"),
        ("shop/db.py::load", "data_flow", "app/main.py::keep"),
        ("app", "depends_on", "shop"),
    }


def test_formats(make_repo):
    repo = make_repo(FILES)
    query = "select path, null as path, 'a' || chr(9) || chr(27) as text from files where module = 'app'; -- one"
    assert repo.cli("sql", query, "--format", "tsv").out == "path\tpath_\ttext\napp/main.py\t\ta\\t\\x1b\n"
    assert json.loads(repo.cli("sql", query, "--json").out) == [
        {"path": "app/main.py", "path_": None, "text": "a\t\x1b"}
    ]
    assert repo.cli("sql", "select count(*) n from files").out.split() == ["n", "2"]
    capped = repo.project.sql("from range(5)", limit=2)
    assert (capped.rows, capped.cut) == ([(0,), (1,)], True)


def test_knowledge_views_have_their_columns_before_a_bootstrap(make_repo):
    project = make_repo(FILES).project
    before = [project.sql(f"describe {view}").rows for view in ("recipes", "findings")]
    snapshot = project.workspace.snapshots.start("knowledge", "one")
    write_knowledge(snapshot, [])
    project.workspace.snapshots.publish("knowledge", snapshot)
    assert [project.sql(f"describe {view}").rows for view in ("recipes", "findings")] == before


def test_all_spans_repositories_in_a_home_with_an_awkward_name(make_repo, tmp_path, monkeypatch):
    monkeypatch.setenv("STILLROOM_HOME", str(tmp_path / "it's [a] path=home"))
    nowhere = make_repo({}, "nowhere", git=False)
    assert "no repository has been scanned" in nowhere.cli("sql", "--all", "from files").err
    for name, files in (("one", FILES), ("two", {"a.py": ""})):
        make_repo(files, name).project.scan()
    found = nowhere.cli("sql", "--all", "--json", "select repository, count(*) n from files group by 1 order by 1")
    assert json.loads(found.out) == [{"repository": "one", "n": 2}, {"repository": "two", "n": 1}]


@pytest.mark.parametrize(
    "query",
    [
        *("", "selec 1", "select nothing from files", "from missing", "select 1; select 2", "drop view files"),
        *("copy files to '{out}'", "explain analyze copy files to '{table}'", "attach '{out}'", "install spatial"),
        *(
            "set enable_external_access = true",
            "from read_text('{private}')",
            "from '{private}'",
            "from glob('{here}/*')",
        ),
    ],
)
def test_anything_but_reading_the_views_is_refused_in_one_line(make_repo, tmp_path, query):
    repo = make_repo(FILES)
    repo.project.scan()
    table = repo.project.workspace.snapshots.current("graph").table_path("calls")
    before, private = table.read_bytes(), tmp_path / "private.csv"
    private.write_text("a\nhunter2\n")
    result = repo.cli("sql", query.format(out=tmp_path / "out", private=private, table=table, here=tmp_path))
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert table.read_bytes() == before and not (tmp_path / "out").exists()
