import pytest

from stillroom.errors import UsageError
from stillroom.memory.embeddings import Embedder
from stillroom.store.database import open_database


@pytest.fixture(scope="session")
def embedder():
    try:
        return Embedder()
    except UsageError as error:
        pytest.skip(str(error))


@pytest.fixture
def database(either_database, home):
    return open_database(home)
