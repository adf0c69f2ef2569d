import os

import pytest

from stillroom.guard.scope import Scope
from stillroom.knowledge.recipe import Example, Recipe
from stillroom.knowledge.stored import write_knowledge

FILES = {
    "shop/__init__.py": "",
    "shop/core/__init__.py": "",
    "shop/core/log.py": 'def get(name):\n    """Finds a logger. It is cached."""\n    return name\n',
    "shop/web/__init__.py": "",
    "shop/web/views.py": "from shop.core import log\n\n\ndef index():\n    return log.get('x')\n",
    "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\nscripts = { shop = "shop.web.views:index" }\n',
}


def mined(name, title, rank=0.8, **fields):
    return Recipe(**{"id": name, "title": title, "rank": rank, "state": "staging", "author": "miner"} | fields)


RECIPES = (
    mined("test", "Run the tests with `make test`", 0.1, family="command", dimension="testing-quality"),
    mined(
        "log",
        "Call `log.get()`, not `logging.getLogger()`",
        when="Writing production code in Python.",
        do="Call `log.get()`.",
        dont="Use `logging.getLogger()`.",
        why="212 of the 215 files do.",
        family="wrapper",
        dimension="observability-logging",
        conforming=212,
        exceptions=3,
        scope=Scope(("python",), ("source",)),
        example=Example("shop/web/views.py", 5, "log.get('x')"),
    ),
    mined("views", "Name views after their page", 0.3, dimension="coding-standards", scope=Scope(paths=("shop/web",))),
)


@pytest.fixture
def shop(make_repo):
    """A repository whose last bootstrap found whatever `learn` is given."""
    repo = make_repo(FILES, "shop")

    def learn(*recipes):
        snapshots = repo.project.workspace.snapshots
        snapshot = snapshots.start("knowledge", os.urandom(4).hex())
        write_knowledge(snapshot, recipes)
        snapshots.publish("knowledge", snapshot)

    def tree():
        paths = (path for path in repo.root.rglob("*") if path.is_file() and ".git" not in path.parts)
        return {path.relative_to(repo.root).as_posix(): path.read_bytes() for path in paths}

    repo.learn, repo.tree, repo.mined, repo.recipes = learn, tree, mined, RECIPES
    repo.read = lambda name: (repo.root / name).read_bytes().decode()
    learn(*RECIPES)
    return repo
