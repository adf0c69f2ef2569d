import json
import random

import pytest

from stillroom.knowledge.agreed import write_agreed
from stillroom.knowledge.recipe import Recipe
from stillroom.memory import postings
from stillroom.memory.dates import named_period
from stillroom.memory.memory_search import search_memories
from stillroom.memory.message_search import search_messages
from stillroom.memory.messages import Sent, accept_messages, delete_messages
from stillroom.memory.notes import take_note
from stillroom.memory.pipeline import Pipeline
from stillroom.memory.times import DAY, format_time, parse_time
from stillroom.store.database import open_database


def say(database, *texts, session="s", at=0, namespace="shop"):
    with database.writing() as connection:
        return accept_messages(connection, namespace, session, [Sent("user", text, at) for text in texts])


def found(database, query, limit=10, **options):
    return [message.text for message, _ in search_messages(database, "shop", query, limit, **options)]


def test_the_index_agrees_with_a_plain_scan_through_adds_and_deletes(database, monkeypatch):
    monkeypatch.setattr(postings, "_BLOCK", 16)
    chance, vocabulary, kept = random.Random(1), ["walrus", "otter", "heron", "lynx", "bison", "猫"], {}
    for step in range(25):
        texts = [" ".join([*chance.sample(vocabulary, 2), str(100 * step + n)]) for n in range(chance.randint(1, 7))]
        kept |= zip(say(database, *texts, session=chance.choice("ab")), texts, strict=True)
        with database.writing() as connection:
            delete_messages(connection, "shop", [gone := chance.choice(list(kept))])
        del kept[gone]
        if chance.random() < 0.6:
            word = chance.choice(vocabulary)
            assert sorted(found(database, word, 200)) == sorted(text for text in kept.values() if word in text)


def test_the_talk_around_a_message_counts(database):
    say(database, "Ada: Which database did you pick for the ledger?", "Bo: CockroachDB.", "Ada: Nice.")
    assert found(database, "ledger database") == [
        "Ada: Which database did you pick for the ledger?",
        "Bo: CockroachDB.",
    ]
    say(database, "Bo: Ada, we went hiking.", session="b", at=parse_time("2023-05-08"))
    say(database, "Ada: Bo, we went hiking.", session="c", at=parse_time("2023-09-08"))
    assert found(database, "Where did Bo go hiking?")[0].startswith("Bo")
    assert found(database, "hiking in May 2023")[0].startswith("Bo")
    assert found(database, "2023年9月 hiking")[0].startswith("Ada")


def test_a_message_with_every_word_beats_chatter_with_one(database):
    for number in range(30):
        say(
            database,
            *(f"Last week I think my pool {each} was really quite a long story to tell" for each in "abcde"),
            session=str(number),
        )
    say(database, "ok", "fine", "connection pool limit", "ok then", session="x")
    assert found(database, "connection pool limit")[0] == "connection pool limit"


@pytest.mark.parametrize(
    ("query", "start", "days"),
    [
        ("on 8 May, 2023", "2023-05-08", 1),
        ("on May 8th 2023", "2023-05-08", 1),
        ("since 2023-05-08", "2023-05-08", 1),
        ("in December", "2023-12-01", 31),
        ("during 2022", "2022-01-01", 365),
        ("3月2日", "2024-03-02", 1),
    ],
)
def test_dates_in_a_query(query, start, days):
    period = named_period(query, parse_time("2024-06-01"))
    assert (format_time(period.start)[:10], period.end - period.start) == (start, days * DAY)


def test_embeddings_find_meaning_without_shared_words(database, embedder):
    say(database, "My car broke down.", "The soup needs salt.")
    with database.writing() as connection:
        take_note(connection, "shop", "The car is in the garage.")
    assert found(database, "automobile trouble") == found(database, "kubernetes", embedder=embedder) == []
    assert found(database, "automobile trouble", embedder=embedder) == ["My car broke down."]
    assert len(search_memories(database, "shop", "automobile", 5, embedder=embedder)) == 1


def hits(repo, *words):
    return json.loads(repo.cli("search", *words, "--json").out)


def test_note_and_search(either_database, make_repo):
    shop, other = make_repo({"a.py": ""}, "shop"), make_repo({"a.py": ""}, "other")
    for words in (
        ["Call loadUser first."],
        ["数据库连接池上限是二十"],
        ["--user", "I prefer short answers."],
        ["We use Redis."],
    ):
        assert shop.cli("note", *words).code == 0
    assert "supersedes" in shop.cli("note", "We no longer use Redis.").out
    assert [hit["text"] for hit in hits(shop, "load_user") + hits(shop, "连接池")] == [
        "Call loadUser first.",
        "数据库连接池上限是二十",
    ]
    assert (len(hits(shop, "redis")), len(hits(shop, "redis", "--all"))) == (1, 2)
    assert [hit["memory"]["type"] for hit in hits(other, "short answers about redis")] == ["preference"]
    assert [shop.cli(*words).code for words in (["note", " "], ["search", " "], ["forget", "m_none"])] == [2, 2, 2]


def test_recipes_are_searched_too(make_repo):

    repo = make_repo({"a.py": ""})
    for name, state in (("kept", "active"), ("refused", "rejected")):
        words = {
            "title": "Get loggers from log.get",
            "when": "logging",
            "do": "Call log.get()",
            "dont": "Skip it",
            "why": "Context",
        }
        write_agreed(
            repo.project.workspace, Recipe(id=name, **words, dimension="architecture", author="person", state=state)
        )
    assert [(hit["kind"], hit["id"]) for hit in hits(repo, "loggers")] == [("recipe", "kept")]
    assert hits(repo, "walrus") == []


def test_a_memory_shows_its_source_and_forgetting_leaves_no_trace(make_repo, home):
    repo, database = make_repo({"a.py": ""}, "shop"), open_database(home)
    [message] = say(
        database, "Hello. Never feed the zygomorph after dark. It has DB_PASSWORD=swordfish", session="chat-1"
    )
    Pipeline(database).drain("shop")
    repo.cli("note", "Something else stays.")
    memory, raw = hits(repo, "zygomorph")
    assert raw["text"].endswith("DB_PASSWORD=[secret]")
    assert f"from {message}#1 in session chat-1, 1970-01-01" in repo.cli("search", memory["id"]).out
    assert repo.cli("forget", memory["id"], "--with-messages").code == 0
    assert hits(repo, "zygomorph", "--all") == []
    assert [path for path in home.rglob("*") if path.is_file() and b"zygomorph" in path.read_bytes()] == []
    say(database, "Hello. Never feed the zygomorph after dark. It has DB_PASSWORD=swordfish", session="chat-1")
    assert Pipeline(database).drain("shop") == {"skip": 1}


def test_recall_has_a_note_at_once_and_loses_it_when_forgotten(make_repo, home):
    repo = make_repo({"a.py": ""})
    for text, user in (("The zygomorph port is 81.", False), ("I prefer a quiet zygomorph.", True)):
        noted = repo.project.note(text, user=user).memory.id
        assert noted in [each.id for each in repo.project.recall(text)]
        repo.project.forget(noted)
        assert repo.project.recall(text) == []
    assert [path for path in home.rglob("*") if path.is_file() and b"zygomorph" in path.read_bytes()] == []
