import pytest

from stillroom.errors import UsageError
from stillroom.memory.embeddings import Embedder


@pytest.fixture(scope="session")
def embedder():
    try:
        return Embedder()
    except UsageError as error:
        pytest.skip(str(error))
