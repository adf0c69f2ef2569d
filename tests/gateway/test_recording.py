"""The exchanges recorded from the original gateway, replayed in order against ours."""

import json
import re
import threading
from pathlib import Path

from stillroom.memory.extraction import extract_statements

RECORDING = json.loads((Path(__file__).with_name("data") / "exchanges.json").read_text(encoding="utf-8"))
TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z")
SENT_AT = {
    "We run the tests with pytest -q.": "2025-03-01T09:00:00.000Z",
    "Understood.": "2025-03-01T09:00:20.000Z",
    "Yesterday we moved the queue to Postgres.": "2025-03-01T09:01:00.000Z",
    "数据库连接池上限是二十。": "2025-03-03T10:00:00.000Z",
}
OUR_STATUS = {
    "add, timestamp with offset": 200,
    "atomic update, unknown id": 404,
    "offload ingest": 404,
    "offload compact": 404,
    "offload query-mmd": 404,
}
# The rest of what we do otherwise on purpose; each of these is marked `we_differ` in the recording.
OUR_DATA = {
    "search, window that excludes the hit": lambda data: data == {"messages": []},
    "atomic query after both updates": lambda data: (
        [(item["type"], item["content"]) for item in data["items"]]
        == [("episodic", "The queue lives in Postgres."), ("instruction", "We run the tests with pytest -q.")]
    ),
    "core read under another service id": lambda data: set(data.values()) == {None},
    "add, timestamp with offset": lambda data: data["total_count"] == 1,
    "delete by session": lambda data: data == {"deleted_count": 1},
}
MODEL_WRITTEN = {"scenario ls": "summary", "core read, generated": "content"}


def compare(recorded, ours, names, free, key=None):
    """Ours may add fields. Ids must stay consistent; times, scores and what a model wrote need only the same form."""
    if isinstance(recorded, dict):
        assert recorded.keys() <= ours.keys()
        for name, value in recorded.items():
            compare(value, ours[name], names, free, name)
        if "role" in recorded:
            assert ours["timestamp"] == SENT_AT[ours["content"]]
    elif isinstance(recorded, list):
        for one, other in zip(recorded, ours, strict=True):
            compare(one, other, names, free, key)
    elif key in ("id", "accepted_ids") or recorded == "conventions.md":
        assert names.setdefault(recorded, ours) == ours
    elif key in ("score", "background", free):
        assert type(ours) is type(recorded)
    elif isinstance(recorded, str):
        assert TIME.sub("T", ours) == TIME.sub("T", recorded)
    else:
        assert ours == recorded


def test_the_recording_replays(either_database, start):
    running, released = threading.Event(), threading.Event()

    def held_extractor(messages):
        running.set()
        released.wait(30)
        return extract_statements(messages)

    gateway = start(held_extractor, extraction={"enableDedup": False})
    before = {
        "status, L1 running": lambda: running.wait(30),
        "status, L2 waiting on its timer": lambda: (released.set(), gateway.settle()),
        "query, newest first": gateway.finish,
    }
    names = {}
    for exchange in RECORDING["exchanges"]:
        name, request, recorded = exchange["name"], exchange["request"], exchange["response"]
        before.get(name, lambda: None)()
        body = request.get("raw_body") or json.dumps(request.get("body"))
        for theirs, mine in names.items():
            body = body.replace(theirs, mine)
        headers = request.get("headers", RECORDING["default_headers"])
        response = gateway.http.request(request["method"], request["path"], content=body, headers=headers)
        ours = response.json()
        assert response.status_code == OUR_STATUS.get(name, recorded["status"]), name
        assert "we_differ" in exchange or name not in OUR_STATUS | OUR_DATA
        if name == "health":
            assert ours["status"] == "ok"
        elif response.status_code != 200:
            assert ours.keys() == {"code", "message", "request_id"} and ours["code"] == response.status_code
            if field := re.match(r"[a-z_.\d]+: ", recorded["body"].get("message", "")):
                assert field[0] in ours["message"]
        elif name in OUR_DATA:
            assert OUR_DATA[name](ours["data"]), name
        else:
            assert (ours["code"], ours["message"], "data" in ours) == (0, "ok", "data" in recorded["body"])
            compare(recorded["body"].get("data"), ours.get("data"), names, MODEL_WRITTEN.get(name, "none"))
    assert names["msg-ed0b5f05db24"] == names["msg-459e960457f4"]
