import re
from pathlib import Path

import pytest

from stillroom.graph.scan import current_graph
from stillroom.source.workspace import Workspace


@pytest.fixture
def fixture_files():
    """A fixture is a small repository in one file, each part headed `==> path`."""

    def read(language):
        text = (Path(__file__).parent / "fixtures" / f"{language}.txt").read_text("utf-8")
        _, *parts = re.split(r"(?m)^==> (.+)\n", text)
        return dict(zip(parts[::2], parts[1::2], strict=True))

    return read


@pytest.fixture
def graph_of():
    return lambda repo: current_graph(Workspace.open(repo.root))
