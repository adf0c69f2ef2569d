"""With the real model."""

import json
from pathlib import Path

import pytest

from stillroom.memory.embeddings import DEFAULT_MODEL
from stillroom.resonance.engine import Resonance

pytest.importorskip("onnxruntime")
hub = pytest.importorskip("huggingface_hub")

TOOLS = [
    {"id": "a", "text": "Get the weather forecast"},
    {"id": "b", "text": "Send an email"},
    {"id": "c", "text": "Play a song"},
]
TASK = "will it rain tomorrow"


def test_embeddings_find_what_shares_no_word():
    assert Resonance.build(TOOLS).recall(TASK) == []
    engine = Resonance.build(TOOLS, embeddings=DEFAULT_MODEL)
    assert [(item.id, item.why) for item in engine.recall(TASK)] == [("a", "close in meaning")]
    assert engine.recall("prove Fermat's last theorem") == []


def test_a_model_in_a_folder_serves_a_project_that_also_works_without_it(make_repo, monkeypatch):
    hub.hf_hub_download(DEFAULT_MODEL, "onnx/model.onnx")
    monkeypatch.setenv("STILLROOM_EMBEDDINGS", str(Path(hub.hf_hub_download(DEFAULT_MODEL, "tokenizer.json")).parent))
    repo = make_repo({"history": ""}, git=False)
    for tools in (TOOLS[1:], TOOLS):
        repo.write({"items": "\n".join(map(json.dumps, tools))}).cli("import", "usage", "history", "--items", "items")
    assert [[item.id for item in repo.project.recall(task)] for task in (TASK, "listen to music")] == [["a"], ["c"]]
    monkeypatch.delenv("STILLROOM_EMBEDDINGS")
    assert [[item.id for item in repo.project.recall(task)] for task in (TASK, "weather")] == [[], ["a"]]
