"""The tuning keys, and layers L1 to L3 as a client sees them."""

import os

import pytest

from stillroom.errors import UsageError
from stillroom.gateway.settings import key_path, own_key, read_tuning
from stillroom.memory.extraction import extract_statements
from stillroom.memory.tuning import Tuning
from stillroom.store.database import open_database
from stillroom.store.tables.memory import sessions

AT_ONCE = {"everyNConversations": 1, "l2DelayAfterL1Seconds": 0, "l2MinIntervalSeconds": 0}
RULES = ["Never skip the tests.", "Always squash commits.", "Never deploy on Friday.", "Always log exceptions."]


def scene_text(gateway):
    return "".join(gateway("scenario/read", path=each["path"])["content"] for each in gateway("scenario/ls")["entries"])


@pytest.mark.parametrize(("warmup", "expected"), [(True, [1, 3, 7, 12, 17]), (False, [5, 10, 15])])
def test_extraction_runs_at_the_thresholds(start, warmup, expected):
    runs = []
    gateway = start(lambda messages: runs.append(int(messages[-1].text)) or [], pipeline={"enableWarmup": warmup})
    for number in range(1, 19):
        gateway.say(str(number))
        gateway.say(str(number))  # A repeat counts no round.
        status = gateway.settle()
    assert (runs, status["l1"]["pending"]) == (expected, 1)
    assert gateway.finish()["l1"]["pending"] == 0
    assert runs == [*expected, 18]


def test_silence_and_timers_carry_leftovers_to_l3(either_database, start):
    gateway = start(pipeline={"enableWarmup": False, "l1IdleTimeoutSeconds": 0.05, "l2DelayAfterL1Seconds": 0.05})
    gateway.say(RULES[0])
    gateway.until(lambda: gateway("core/read")["content"])
    assert RULES[0] in gateway("core/read")["content"]


def test_l2_rests_between_runs(start):
    gateway = start(pipeline=AT_ONCE | {"l2MinIntervalSeconds": 900})
    for rule in RULES[:2]:
        gateway.say(rule)
        status = gateway.settle()
    assert status["l2"]["pending"] == 1
    assert (RULES[0] in scene_text(gateway), RULES[1] in scene_text(gateway)) == (True, False)


def test_l2_rechecks_after_a_productive_run(start, home):
    gateway = start(pipeline=AT_ONCE | {"l2MinIntervalSeconds": 900, "l2MaxIntervalSeconds": 600})
    gateway.say(RULES[0])
    gateway.settle()
    gateway.say(RULES[1])
    gateway.settle()
    assert RULES[1] not in scene_text(gateway)
    with open_database(home).writing() as connection:  # Ten minutes pass.
        connection.execute(sessions.update().values(l2_recheck=sessions.c.l2_recheck - 600_000))
    gateway.until(lambda: RULES[1] in scene_text(gateway))


def test_the_profile_is_rebuilt_every_n_facts(start):
    gateway, counts = start(pipeline=AT_ONCE, persona={"triggerEveryN": 3}), []
    for rule in RULES:
        gateway.say(rule)
        gateway.settle()
        counts.append(sum(rule in gateway("core/read")["content"] for rule in RULES))
    assert counts == [1, 1, 1, 4]


def test_caps_on_facts_and_scenes(either_database, start):
    gateway = start(extraction={"maxMemoriesPerSession": 4}, persona={"maxScenes": 2})
    gateway.say("The admin port is 9443.", *RULES)
    gateway.finish()
    assert gateway.facts() == RULES
    assert gateway("scenario/ls")["total"] == 2
    assert all(rule in scene_text(gateway) for rule in RULES)


@pytest.mark.parametrize(("dedup", "count"), [(True, 1), (False, 2)])
def test_dedup(start, dedup, count):
    gateway = start(extraction={"enableDedup": dedup})
    gateway.say(RULES[0], RULES[0])
    gateway.finish()
    assert len(gateway.facts()) == count


def test_with_extraction_off_there_is_only_l0(start):
    gateway = start(extraction={"enabled": False})
    gateway.say(RULES[0])
    assert all(layer["idle"] and not layer["pending"] for layer in gateway("pipeline/flush").values())
    assert (gateway("conversation/query")["total"], gateway.facts()) == (1, [])


def test_a_failed_run_skips_nothing_and_a_backlog_drains(either_database, start):
    failures = [RuntimeError("the model is down")]

    def flaky(messages):
        if failures:
            raise failures.pop()
        return extract_statements(messages)

    gateway, rules = start(flaky), [f"Never open port {number}." for number in range(70)]
    gateway.say(*rules)
    assert (gateway.settle()["l1"]["pending"], gateway.facts()) == (1, [])
    assert not any(layer["pending"] for layer in gateway.finish().values())
    assert gateway.facts() == rules


def test_facts_without_a_known_topic_cluster_by_a_shared_word(gateway):
    gateway.say("Never round invoices.", "Invoices are stored as PDF.", "Always number invoices.", "I like jazz music.")
    gateway.finish()
    assert [each["path"] for each in gateway("scenario/ls")["entries"]] == ["general.md", "invoices.md"]
    assert [item.get("background") for item in gateway("atomic/query")["items"]] == [None, *["Invoices"] * 3]


def test_what_a_client_wrote_survives_later_runs(either_database, gateway):
    gateway.say("Never skip the tests.")
    gateway.finish()
    read = gateway("scenario/read", path="testing.md")["content"]
    gateway("scenario/write", path="testing.md", content=f"{read}\nMy own words.")
    gateway("core/write", content="My own profile.")
    gateway.say("Always run pytest quietly.")
    gateway.finish()
    assert scene_text(gateway).count("META-START") == scene_text(gateway).count("Never skip") == 1
    assert scene_text(gateway).endswith("My own words.\n\n- Always run pytest quietly.")
    assert (
        gateway("core/read")["content"] == "My own profile.\n\n## Standing instructions\n\n- Always run pytest quietly."
    )
    gateway("atomic/delete", ids=[item["id"] for item in gateway("atomic/query")["items"]])
    assert scene_text(gateway).endswith("# Testing\n\nMy own words.")
    assert gateway("core/read")["content"] == "My own profile."


def test_the_original_yaml_is_read(tmp_path, monkeypatch):
    monkeypatch.setenv("ROUNDS", "7")
    text = (
        "llm:\n  apiKey: ${KEY}\nmemory:\n  capture:\n  pipeline:\n    everyNConversations: ${ROUNDS}\n    l2Dealy: 1\n"
    )
    path, warnings = tmp_path / "gateway.yaml", []
    path.write_bytes(("\ufeff" + text).replace("\n", "\r\n").encode())
    tuning = read_tuning(path, warnings.append)
    assert (tuning.pipeline.every_n_conversations, tuning.persona) == (7, Tuning().persona)
    assert "pipeline.l2Dealy" in warnings[0]
    path.write_text("memory: {persona: {maxScenes: 0}}")
    with pytest.raises(UsageError, match=r"memory\.persona\.maxScenes"):
        read_tuning(path, warnings.append)


def test_the_key_is_made_once_for_its_owner(home):
    assert own_key(home) == own_key(home)
    assert os.name == "nt" or key_path(home).stat().st_mode & 0o777 == 0o600
