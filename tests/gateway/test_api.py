import gzip
import json
import os
import sqlite3
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from stillroom.gateway.routes import ROUTES


def contents(data):
    return [message["content"] for message in data["messages"]]


def test_no_route_answers_without_the_key(gateway):
    for path in ROUTES:
        for authorization in ("Bearer", "Bearer example", "Basic example-key", "Bearer ключ".encode()):
            assert gateway.post(path.removeprefix("/v2/"), headers={"Authorization": authorization}).status_code == 401


def test_one_service_never_reaches_another(either_database, gateway):
    [message] = gateway.say("Never deploy the walrus on Friday.", service="shop")
    gateway.finish("shop")
    [item], [scene] = gateway("atomic/query", "shop")["items"], gateway("scenario/ls", "shop")["entries"]
    gateway.say("more about the walrus", service="shop", session="walrus-session")
    names = {"query": "walrus", "id": item["id"], "ids": [item["id"]], "path": scene["path"], "content": "x"}
    for other in ("Shop", "shop@main", "shop%", "sho_", "default", "商店", "shop' or '1'='1"):
        for path in sorted(ROUTES, key=lambda path: path.endswith("write")):
            for selector in ({"session_id": "s"}, {"message_ids": [message]}):
                assert "walrus" not in gateway.post(path.removeprefix("/v2/"), names | selector, other).text
    assert gateway("conversation/query", "shop")["total"] == 2
    assert gateway("atomic/query", "shop")["items"] == [item]
    assert "walrus" in gateway("scenario/read", "shop", path=scene["path"])["content"]
    assert "walrus" in gateway("core/read", "shop")["content"]


def test_a_worktree_key_reaches_its_repository(gateway, make_repo):
    repo = make_repo({"a.py": ""})
    key = repo.project.workspace.identity.key
    repo.git("worktree", "add", "-q", str(repo.root.parent / "side"))
    side = type(repo)(repo.root.parent / "side", repo.capture).project.workspace.identity.key
    gateway.say("hello", service=side)
    assert side != key
    assert gateway("conversation/query", key)["total"] == 1


def test_bodies_may_be_compressed_and_have_a_limit(gateway):
    def status(body, encoding="identity"):
        response = gateway.post("core/write", body, headers={"Content-Encoding": encoding})
        assert response.json()["code"] in (0, response.status_code)
        return response.status_code

    def body(size):
        return json.dumps({"content": "x" * (size - 15)}).encode()

    assert (
        status(body(1 << 20))
        == status(gzip.compress(body(99)), "gzip")
        == status(zlib.compress(body(99)), "deflate")
        == 200
    )
    assert status(body((1 << 20) + 1)) == status(body(8 << 20)) == status(gzip.compress(body(50 << 20)), "gzip") == 413
    assert status(b"not gzip", "gzip") == status(b"[" * 100_000) == status(b'{"content": "\\ud83d"}') == 400


def test_a_repeat_is_recognised_and_words_said_again_are_kept(either_database, gateway):
    def add(*messages, session="s"):
        return gateway("conversation/add", session_id=session, messages=list(messages))["accepted_ids"]

    timed = {"role": "user", "content": "yes", "timestamp": "2025-03-01T09:00:00Z"}
    twice = add(timed, timed)
    assert len(set(twice)) == 2
    assert add(timed, timed) == add(*[timed | {"timestamp": "2025-03-01T17:00:00+08:00"}] * 2) == twice
    assert add(timed, session="other")[0] not in twice
    assert add(timed | {"id": "a"}) == add(timed | {"id": "a", "content": "changed"})
    first = gateway.say("go on")
    assert gateway.say("go on") == first
    assert gateway.say("one", "two") == gateway.say("one", "two")
    again = gateway.say("go on")
    assert again != first
    assert gateway.say("go on") == again
    assert gateway("conversation/query", session_id="s")["total"] == 7


def test_times_are_utc_and_ties_go_by_arrival(either_database, gateway):
    stamps = ["1970-01-01T00:00:00", "1970-01-01T08:00:00+08:00", "1969-12-31t23:59:59.9994z", "0001-01-01"]
    sent = [{"role": "user", "content": str(at), "timestamp": stamp} for at, stamp in enumerate(stamps)]
    gateway("conversation/add", session_id="s", messages=sent)
    assert [(each["content"], each["timestamp"]) for each in gateway("conversation/query")["messages"]] == [
        ("1", "1970-01-01T00:00:00.000Z"),
        ("0", "1970-01-01T00:00:00.000Z"),
        ("2", "1969-12-31T23:59:59.999Z"),
        ("3", "0001-01-01T00:00:00.000Z"),
    ]


def test_messages_are_kept_as_sent_and_masked_before_extraction(either_database, start):
    seen = []
    gateway = start(lambda messages: seen.extend(messages) or [])
    text = "nul \0 and \ufdd00, with DB_PASSWORD=swordfish \r\n😀 "
    gateway.say(text, session="a\0b")
    gateway.settle()
    assert contents(gateway("conversation/query", session_id="a\0b")) == [text]
    assert [message.text for message in seen] == [text.replace("swordfish", "[secret]")]


def test_search_filters_before_it_cuts(either_database, gateway):
    for batch in range(6):
        gateway.say(*(f"walrus walrus {batch} {number}" for number in range(100)))
    wanted = "one walrus among a great many other words that dilute it"
    gateway(
        "conversation/add", session_id="old", messages=[{"role": "user", "content": wanted, "timestamp": "2020-01-01"}]
    )
    assert contents(gateway("conversation/search", query="walrus", session_id="old")) == [wanted]
    assert contents(gateway("conversation/search", query="walrus", time_end="2020-01-01T00:00:00Z")) == [wanted]
    scores = [hit["score"] for hit in gateway("conversation/search", query="walrus 3", limit=100)["messages"]]
    assert len(scores) == 100
    assert scores == sorted(scores, reverse=True)
    gateway("conversation/delete", session_id="s")
    assert contents(gateway("conversation/search", query="walrus")) == [wanted]


def test_with_capture_off_nothing_is_added(start):
    body = {"session_id": "s", "messages": [{"role": "user", "content": "x"}]}
    assert start(capture={"enabled": False}).post("conversation/add", body).status_code == 503


def test_an_unusable_store_is_503_without_details(gateway, home):
    with closing(sqlite3.connect(home / "stillroom.sqlite")) as connection:
        connection.execute("drop table profiles")
    response = gateway.post("core/read")
    assert response.status_code == 503
    assert "sqlite" not in response.text


def test_the_page_names_every_route_and_loads_nothing(gateway):
    page = gateway.http.get("/docs").text
    assert all(path in page for path in ROUTES)
    assert "://" not in page


def test_schemathesis_finds_no_server_error(either_database, gateway, tmp_path):
    pytest.importorskip("schemathesis")
    examples = os.environ.get("SCHEMATHESIS_EXAMPLES", "5")
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [sys.executable, "-c", "from schemathesis.cli import schemathesis; schemathesis()", "run"]
    command += [f"{gateway.address}/openapi.json", "--checks", checks, "--seed", "1", "--max-examples", examples]
    command += ["--phases", os.environ.get("SCHEMATHESIS_PHASES", "fuzzing")]
    command += ["-H", f"Authorization: Bearer {gateway.key}", "-H", "x-tdai-service-id: fuzz"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    print(done.stdout)
    assert done.returncode == 0
    assert gateway("core/read", "fuzz")["content"] is not None


def test_many_clients_at_once_each_find_what_they_just_added(either_database, gateway):
    def add_and_find(number):
        gateway.say(f"walrus{number}", session=str(number))
        return contents(gateway("conversation/search", query=str(number)))

    with ThreadPoolExecutor(40) as pool:
        assert list(pool.map(add_and_find, range(80))) == [[f"walrus{number}"] for number in range(80)]


def test_a_deleted_memory_leaves_recall(gateway, make_repo):
    project = make_repo({"a.py": ""}, "shop").project
    noted = project.note("The walrus port is 81.").memory.id
    assert [each.id for each in project.recall("walrus port")] == [noted]
    gateway("atomic/delete", "shop", ids=[noted])
    assert project.recall("walrus port") == []
