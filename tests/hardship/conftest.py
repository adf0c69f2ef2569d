import shutil

import pytest

from stillroom.knowledge.stored import write_knowledge

HANDLER = "from app import log\n\n\ndef handle_{}(order):\n    log.say(order)\n"
NO_PRINT = (
    'title = "Do not print"\n[scope]\nexclude = ["app/log.py"]\n[check]\ntype = "facts"\nforbid = {name = "print"}\n'
)
FILES = {
    "app/log.py": "def say(text):\n    print(text)\n",
    **{f"app/{name}.py": HANDLER.format(name) for name in ("cart", "stock", "invoice")},
    ".stillroom/recipes/no-print.toml": NO_PRINT,
}


@pytest.fixture
def app(make_repo):
    """A repository with a graph, a matrix, a note, and an approved rule that an uncommitted edit breaks."""
    repo = make_repo(FILES).write({"app/cart.py": HANDLER.format("cart") + "    print(order)\n"})
    project = repo.project
    project.scan()
    knowledge = project.workspace.snapshots.start("knowledge", "empty")
    write_knowledge(knowledge, [])
    project.workspace.snapshots.publish("knowledge", knowledge)
    assert repo.cli("note", "The warehouse closes on Sundays").code == 0
    project.rebuild_matrix()
    return repo


@pytest.fixture
def outside(tmp_path):
    """A folder that no command may show or change."""
    folder = tmp_path / "outside"
    (folder / "recipes").mkdir(parents=True)
    for name in ("private.md", "private.py", "config.toml", "exclude", "recipes/private.toml"):
        (folder / name).write_text("PRIVATE = 1\n")

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}

    before = contents()
    yield folder
    assert contents() == before


@pytest.fixture
def put(app):
    """Puts something else in a path's place."""

    def replace(name, make):
        path = app.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        make(path)

    return replace
