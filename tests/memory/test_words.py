import numpy as np
import pytest

from stillroom.errors import UsageError
from stillroom.memory.embeddings import Embedder, configured_embedder
from stillroom.memory.words import words


@pytest.mark.parametrize(
    "spellings",
    [
        ("parseURL", "parse_url", "ParseUrl", "PARSE_URL"),
        ("cache", "caches", "cached", "caching", "the cache"),
        ("query", "queries", "queried"),
        ("run", "running", "ran", "runs"),
        ("migrate", "migration", "migrations"),
        ("café", "cafe\u0301", "ｃａｆｅ"),
        ("class", "classes"),
    ],
)
def test_spellings_of_one_word_agree(spellings):
    assert len({tuple(words(text)) for text in spellings}) == 1
    assert words(spellings[0])


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("连接池", "数据库连接池上限是二十。"),
        ("猫", "我的猫很可爱"),
        ("データベース", "データベースの接続を閉じる"),
        ("redis", "队列从Redis迁走"),
        ("github", "on GitHub"),
        ("http server", "HTTPServer"),
    ],
)
def test_a_query_is_found_in_its_text(query, text):
    assert set() < set(words(query)) <= set(words(text, characters=True))


def test_embeddings_are_off_unless_asked_for():
    assert configured_embedder() is None


def test_like_meanings_are_near(embedder):
    car, other, automobile = embedder.embed(["my car broke down on the way", "bread", "the automobile failed"])
    assert car @ automobile > car @ other + 0.2
    assert np.isclose(car @ car, 1)


def test_a_folder_without_a_model_is_refused(tmp_path):
    pytest.importorskip("onnxruntime")
    with pytest.raises(UsageError, match=r"tokenizer\.json"):
        Embedder(str(tmp_path))
