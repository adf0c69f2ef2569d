import os

import pytest
from msgspec.structs import replace

from stillroom.guard.facts.check import FactCheck
from stillroom.guard.scope import Scope
from stillroom.knowledge.consolidation import consolidate
from stillroom.knowledge.guarding import present_sources
from stillroom.knowledge.recipe import Evidence, Recipe
from stillroom.knowledge.stored import write_knowledge
from stillroom.knowledge.verification import verify


class Shop:
    """A repository whose modules get their logger from a wrapper, all but one."""

    WRAPPED = "from shop import log\n\nlogger = log.get(__name__)\n"
    RAW = "import logging\n\nlogger = logging.getLogger(__name__)\n"
    RECIPE = Recipe(
        id="wrapper-log-1a2b3c",
        title="Call `log.get()`, not `logging.getLogger()`",
        do="Get a logger with `log.get(__name__)`.",
        dimension="observability-logging",
        author="miner",
        conforming=5,
        exceptions=1,
        scope=Scope(("python",), exclude=("shop/log.py",)),
        check=FactCheck(forbid={"name": "logging.getLogger"}, expect={"name": "shop/log.py::get"}),
        evidence=(Evidence("shop/m0.py", 3), Evidence("shop/m1.py", 3)),
    )

    def __init__(self, make_repo):
        wrapper = "import logging\n\ndef get(name):\n    return logging.getLogger(name)\n"
        files = {"shop/__init__.py": "", "shop/log.py": wrapper, "shop/old.py": self.RAW}
        self.repo = make_repo(files | {f"shop/m{n}.py": self.WRAPPED for n in range(5)})
        self.workspace = self.repo.project.workspace

    def verify(self, **changes):
        """A model's candidate."""
        return verify(
            present_sources(self.workspace), [replace(self.RECIPE, **{"author": "claude", "id": ""} | changes)]
        )

    def learn(self, mined=(RECIPE,), written=()):
        """What a bootstrap does with its analysts' recipes."""
        sources, snapshots = present_sources(self.workspace), self.workspace.snapshots
        consolidated = consolidate(sources, [*verify(sources, mined, counted=True).accepted, *written])
        snapshot = snapshots.start("knowledge", os.urandom(4).hex())
        write_knowledge(snapshot, consolidated.recipes)
        snapshots.publish("knowledge", snapshot)
        return consolidated


@pytest.fixture
def shop(make_repo):
    return Shop(make_repo)
