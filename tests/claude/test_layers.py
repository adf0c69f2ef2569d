"""A model writes the conversation layers."""

import json

import pytest

from claude.messages_api import Refuse, Say
from stillroom.analysts.claude.layers import ModelPipeline
from stillroom.errors import StillroomError
from stillroom.memory.forgetting import forget
from stillroom.memory.messages import store_messages
from stillroom.memory.model import AGENTS_NOTE, Message
from stillroom.memory.profile import read_profile
from stillroom.memory.records import active_memories
from stillroom.memory.scenes import list_scenes
from stillroom.memory.tuning import DEFAULT_TUNING
from stillroom.store.database import open_database

SECRET = "ghp_" + "a1B2c3" * 6
ORDER = "From now on, always run the linter before you commit."


def memory(text, kind, message, quote):
    return {"text": text, "kind": kind, "importance": 8, "scene": "Releases", "message": message, "quote": quote}


def model(request):
    (tool,) = request.tools
    if tool == "submit_summaries":
        return Say(calls=[(tool, {"summaries": dict.fromkeys(json.loads(request.opening), "Linting and shipping")})])
    memories = [
        memory("Lint before each commit.", "instruction", 1, "run the linter"),
        memory("Deployments go out on Fridays.", "episodic", 2, "on Fridays"),
        memory("The user loves Perl.", "persona", 1, "I love Perl"),
    ]
    return Say(calls=[(tool, {"memories": memories} if tool == "submit_memories" else {"text": "A careful linter."})])


@pytest.fixture
def database(home):
    opened = open_database(home)
    said = [Message("a", "user", f"{ORDER} Use {SECRET}.", 1), Message("b", "assistant", "We deploy on Fridays.", 2)]
    with opened.writing() as connection:
        store_messages(connection, "talk", "session", said, DEFAULT_TUNING)
    return opened


def remembered(database):
    return {each.text: each.id for each in active_memories(database, ["talk"])}


def pages(database):
    with database.reading() as connection:
        return [scene.summary for scene in list_scenes(connection, "talk")], read_profile(connection, "talk").content


def test_the_model_writes_three_layers_from_what_it_can_quote(serve, database, home):
    api = serve(model)
    for _ in range(2):
        ModelPipeline(database).drain("talk")
    assert set(remembered(database)) == {"Lint before each commit.", f"{AGENTS_NOTE} Deployments go out on Fridays."}
    summaries, profile = pages(database)
    assert summaries == ["Linting and shipping"] and profile.startswith("# Profile\n\nA careful linter.")
    assert len(api.requests) == 3 and SECRET not in api.requests[0].raw

    forget(home, ["talk"], [remembered(database)["Lint before each commit."]], False)
    assert "lint" not in str(pages(database)).lower()


@pytest.mark.parametrize("failing", ["submit_memories", "submit_summaries", "submit_portrait"])
def test_an_outage_loses_no_batch(serve, database, failing):
    def overloaded(request):
        if failing in request.tools:
            raise Refuse(529, "overloaded_error")
        return model(request)

    serve(overloaded)
    with pytest.raises(StillroomError, match="overloaded"):
        ModelPipeline(database).drain("talk")
    serve(model)
    ModelPipeline(database).drain("talk")
    summaries, profile = pages(database)
    assert "Lint before each commit." in remembered(database)
    assert summaries == ["Linting and shipping"] and "A careful linter." in profile


@pytest.mark.parametrize(("answer", "cap"), [(Say(stop="refusal"), ""), (Say("No."), ""), (None, "100")])
def test_the_keyless_rules_take_a_batch_that_the_model_never_will(serve, database, monkeypatch, answer, cap):
    serve(lambda _: answer)
    monkeypatch.setenv("STILLROOM_TOKEN_CAP", cap)
    ModelPipeline(database).drain("talk")
    assert ORDER in remembered(database) and ORDER in pages(database)[1]
