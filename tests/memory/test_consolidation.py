import sys
from pathlib import Path

import pytest

from stillroom.graph.scan import current_graph
from stillroom.memory import upkeep
from stillroom.memory.consolidation import Consolidator
from stillroom.memory.extraction import extract_statements
from stillroom.memory.memory_search import memories_for_prompt
from stillroom.memory.messages import Sent, accept_messages
from stillroom.memory.model import Candidate, Message
from stillroom.memory.records import active_memories, sources_of
from stillroom.memory.times import DAY, now
from stillroom.memory.upkeep import age_memories, consolidate_repository
from stillroom.store.database import open_database
from stillroom.store.usage import UsageEvent, node, record_usage


def take(database, text, source=None, origin="conversation", importance=5, type="fact", **details):
    with database.writing() as connection:
        candidate = Candidate(text, type, importance, source or text, **details)
        return Consolidator(connection, "shop", origin).take(candidate).action


def active(database):
    return {memory.text: memory for memory in active_memories(database, ["shop"])}


def test_the_five_actions(database):
    short, long = "The client retries failed requests.", "The client retries failed requests with backoff."
    assert take(database, short, "a") == "add"
    assert take(database, short, "a") == "skip"
    assert take(database, short, "b") == "update"
    assert (active(database)[short].importance, active(database)[short].use_count) == (6, 1)
    assert take(database, "The client retries failed payment requests.", "c", importance=8) == "merge"
    [merged] = active(database).values()
    with database.reading() as connection:
        assert (merged.importance, [each.source for each in sources_of(connection, merged)]) == (8, ["a", "b", "c"])
    assert take(database, "The client never retries failed payment requests.") == "replace"
    assert take(database, long, type="insight") == "add"
    assert list(active(database)) == ["The client never retries failed payment requests.", long]


def test_an_older_statement_that_arrives_late_overrules_nothing(database):
    take(database, "We no longer use Redis.", said_at=2000)
    assert take(database, "We use Redis.", said_at=1000) == "replace"
    assert list(active(database)) == ["We no longer use Redis."]


def test_a_finding_never_overrules_a_person(database):
    take(database, "Use Redis for sessions.", origin="person")
    assert take(database, "Never use Redis for sessions.", origin="bootstrap") == "add"


def test_a_finding_whose_counts_moved_takes_its_own_place(database):
    for count in (212, 213, 212):
        take(database, f"{count} sites call log.get()", "finding:log", "bootstrap")
        assert list(active(database)) == [f"{count} sites call log.get()"]


@pytest.mark.parametrize("split", ["tuning", "heldout"])
def test_precision_on_the_labelled_sets(split, home, monkeypatch):
    monkeypatch.setattr(sys, "path", [str(Path(__file__).parents[2] / "benchmarks"), *sys.path])
    from memory_labelled import judge_pairs, judge_statements, precision_and_recall

    pairs = list(judge_pairs(split, open_database(home)))
    for judged, positive in ((list(judge_statements(split)), "keep"), (pairs, "replace"), (pairs, "same")):
        precision, recall = precision_and_recall(judged, positive)
        assert precision >= 0.9
        assert recall >= 0.7


def test_only_speech_is_extracted_and_word_for_word():
    text = "```\nNever run make.\n```\n> Always quote me.\n- Never edit `a.b()` by hand. Hi!\nAlways use [secret]."
    [found] = extract_statements([Message("m", "user", text, 7)])
    assert (found.text, found.source.partition("#")[0], found.said_at) == ("Never edit `a.b()` by hand.", "m", 7)


@pytest.mark.parametrize("wrap", ["\n", "\r\n", "\n  "])
def test_a_wrapped_rule_is_kept_whole(wrap):
    rules = [
        f"Never call the payment provider directly from a request handler{wrap}unless the call is idempotent",
        "Always sign commits",
        "never use tabs",
    ]
    found = extract_statements([Message("m", "user", "- " + "\n".join(rules), 7)])
    assert [each.text for each in found] == rules


def test_a_bootstrap_and_its_conversations_share_one_consolidation(either_database, make_repo, monkeypatch):
    code = "def round_total(x):\n    return x\n\ndef total(): ...\n"
    workspace = make_repo({"billing/totals.py": code, "app.py": ""}, "shop").project.workspace
    database = open_database(workspace.home)
    current_graph(workspace)
    with database.writing() as connection:
        accept_messages(connection, "shop", "s", [Sent("user", "Never edit totals.py by hand.")])
    findings = [
        Candidate("Each total goes through round_total.", "fact", 6, "f1"),
        Candidate("A weak finding, not kept.", "fact", 3, "f2"),
        Candidate("Too short", "fact", 9, "f3"),
        Candidate("The least of the findings.", "insight", 4, "f4"),
    ]
    monkeypatch.setattr(upkeep, "BOOTSTRAP_CAP", 1)
    first, second = (consolidate_repository(workspace, findings) for _ in range(2))
    assert (first.actions["add"], first.active, second.actions["skip"], second.version) == (3, 2, 2, first.version)
    finding, order = active(database).values()
    assert (finding.files, order.files, order.entities) == (["billing/totals.py"], ["billing/totals.py"], [])
    assert len(finding.entities) == 1
    assert finding.entities[0].endswith("round_total")


def test_ageing(database, home):
    for text, details in {
        "faint alpha": {"importance": 2},
        "plain beta": {},
        "weighty gamma": {"importance": 7},
        "brief delta": {"importance": 9, "ttl_days": 10},
        "written epsilon": {"importance": 1, "origin": "person"},
        "used zeta": {},
    }.items():
        take(database, text, **details)
    with database.writing() as connection:
        used = UsageEvent((now() + 20 * DAY) / 1000, (node("memory", active(database)["used zeta"].id),))
        record_usage(connection, "shop", [used])
    assert [age_memories(home, now() + days * DAY) for days in (9, 31, 31, 91)] == [
        upkeep.Aged(*counts) for counts in ((0, 0), (1, 1), (0, 0), (0, 2))
    ]
    assert {text: each.use_count for text, each in active(database).items()} == {
        "weighty gamma": 0,
        "written epsilon": 0,
        "used zeta": 1,
    }
    assert take(database, "plain beta", "said again") == "update"
    assert "plain beta" in active(database)


def test_a_bootstrap_ages_memories_without_the_schedule(database, make_repo):
    take(database, "brief delta", ttl_days=0)
    assert upkeep.consolidate_repository(make_repo({"a.py": ""}, "shop").project.workspace).active == 0


def test_a_prompt_weighs_relevance_and_importance(database):
    for text, importance in {
        "The cache is cold at start.": 4,
        "Prices are in cents.": 10,
        "Logs go to stdout.": 5,
    }.items():
        take(database, text, importance=importance)
    chosen = memories_for_prompt(database, ["shop"], "warm the cache at start", 2)
    assert [memory.importance for memory in chosen] == [4, 10]
