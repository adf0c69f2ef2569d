import json
import os
import signal
import socket
from pathlib import Path

import httpx2
import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from stillroom.gateway.fixture import InvalidFixture, load_fixture
from stillroom.gateway.settings import own_key
from stillroom.memory.times import parse_time

DATA = Path(__file__).with_name("data")
FORMAT_A, UNTIMED = DATA / "fixtures" / "format-a.json", DATA / "fixtures" / "format-b-no-timestamps.json"


@pytest.fixture
def seed(make_repo, monkeypatch):
    for name in [name for name in os.environ if name.startswith("SEED_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("SEED_POLL_MS", "1")
    folder = make_repo({}, git=False)
    return lambda path, *words: folder.cli("seed", "-i", str(path), *words)


@pytest.fixture
def original(serve):
    """A server that answers as the original does: it has no flush and no `pending`."""
    calls, state = [], {"idle": True, "add": 200}

    async def answer(request):
        route = request.path_params["route"]
        calls.append((route.partition("/")[2], request.headers, await request.json()))
        if route == "pipeline/flush":
            return JSONResponse({"error": "Not found"}, 404)
        if route == "pipeline/status":
            return JSONResponse({"code": 0, "data": {layer: {"idle": state["idle"]} for layer in ("l1", "l2", "l3")}})
        return JSONResponse({"code": state["add"] % 200, "message": "no", "data": {"accepted_ids": []}}, state["add"])

    return serve(Starlette(routes=[Route("/v2/{route:path}", answer, methods=["POST"])])).address, calls, state


@pytest.mark.parametrize("path", sorted((DATA / "invalid").iterdir()), ids=lambda path: path.stem)
def test_each_layer_refuses_its_file_before_any_request(seed, original, path):
    address, calls, _ = original
    outcome = seed(path, "-e", address, *["--strict-round-role"] * ("strict" in path.name))
    assert (outcome.code, calls) == (2, [])
    assert outcome.err.startswith(f"[{path.name.partition('.')[0]}]")


def test_layers_three_to_five_report_together(tmp_path):
    message = {"role": "user", "content": "hi"}
    rounds = [
        [],
        [message] * 101,
        [message | {"timestamp": None}, message | {"content": "x" * 8193}, message | {"timestamp": True}],
    ]
    (tmp_path / "f").write_text(json.dumps([{"sessionKey": " ", "conversations": rounds}, 3]))
    with pytest.raises(InvalidFixture) as raised:
        load_fixture(tmp_path / "f")
    assert [problem.partition(":")[0] for problem in raised.value.problems] == [
        "[session] session 0",
        "[round] session 0, round 0",
        "[round] session 0, round 1",
        *(f"[message] session 0, round 2, message {place}" for place in range(3)),
        "[session] session 1",
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_fixture_saved_on_windows_loads_like_a_clean_one(tmp_path, encoding):
    clean = DATA / "fixtures" / "format-a-chinese.json"
    (tmp_path / "f").write_text(clean.read_text(encoding="utf-8"), encoding=encoding, newline="\r\n")
    assert load_fixture(tmp_path / "f") == load_fixture(clean)


def test_timestamps_are_filled_in_or_left_to_the_server():
    def stamps(**options):
        return [
            message.get("timestamp")
            for messages in load_fixture(UNTIMED, **options).sessions[0].rounds
            for message in messages
        ]

    filled = list(map(parse_time, stamps()))
    assert [at - filled[0] for at in filled] == [0, 100, 200, 300]
    assert stamps(auto_fill=False) == [None] * 4


def test_the_pacing_and_its_variables(seed, original, monkeypatch):
    address, calls, _ = original
    for name, value in {"ENDPOINT": address, "SERVICE_ID": "shop", "EVERY_N": "1", "VERBOSE": "0"}.items():
        monkeypatch.setenv(f"SEED_{name}", value)
    outcome = seed(FORMAT_A, "-n", "4")
    assert (outcome.code, outcome.out, outcome.err) == (0, "", "")
    assert "".join(route[0] for route, _, _ in calls) == "s" "aaaass" "aass" "ass" "fss" "s"  # fmt: skip
    assert (calls[0][1]["authorization"], calls[0][1]["x-tdai-service-id"]) == ("Bearer standalone-e2e", "shop")
    calls.clear()
    seed(UNTIMED, "--no-final-wait", "--stable-rounds", "1")
    assert "".join(route[0] for route, _, _ in calls) == "sasass"
    assert calls[1][2]["session_id"] == "docs"


def test_a_wait_that_times_out_keeps_importing_and_exits_1(seed, original):
    address, calls, state = original
    state["idle"] = False
    outcome = seed(FORMAT_A, "-e", address, "--max-wait-ms", "5", "--final-max-wait-ms", "5")
    assert (outcome.code, sum(route == "add" for route, _, _ in calls)) == (1, 7)
    state["add"] = 503
    assert seed(FORMAT_A, "-e", address).code == 1


@pytest.mark.parametrize(
    "words", [["--every-n", "0"], ["--poll-ms", "soon"], ["--what"], ["-e", "nowhere"], ["--keep"]]
)
def test_bad_arguments_exit_2(seed, original, words):
    assert seed(FORMAT_A, "-e", original[0], *words).code == 2
    assert not original[1]


def test_a_failed_preflight_exits_2(seed, gateway):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert seed(FORMAT_A, "-e", f"http://127.0.0.1:{closed.getsockname()[1]}").code == 2
    refused = seed(FORMAT_A, "-e", gateway.address, "--api-key", "wrong")
    assert refused.code == 2
    assert "--api-key" in refused.err


def test_a_dry_run_sends_nothing_and_takes_a_fallback_key(seed, original):
    outcome = seed(DATA / "invalid" / "session.json", "-e", original[0], "--dry-run", "--session-key", "k", "--json")
    assert json.loads(outcome.out)["plan"] == [{"key": "k", "id": "k", "rounds": 1}]
    assert not original[1]


def test_seeding_twice_stores_once(seed, gateway):
    for path in (FORMAT_A, UNTIMED) * 2:
        assert seed(path, "-e", gateway.address, "--api-key", gateway.key).code == 0
    assert gateway("conversation/query")["total"] == 18
    assert "Never edit a migration once it is merged." in gateway("core/read")["content"]


def test_start_checks_and_stops_unless_kept(seed, home):
    outcome = seed(FORMAT_A, "--start", "-e", "http://127.0.0.1:0", "--json")
    stored = json.loads(outcome.out)["stored"]
    assert (stored["messages"], stored["memories"], stored["profiles"]) == (14, 6, 1)
    with pytest.raises(httpx2.ConnectError):
        httpx2.get((home / "gateway-0.log").read_text().split()[0], trust_env=False)
    kept = seed(UNTIMED, "--start", "--keep", "-q", "-e", "http://127.0.0.1:0")
    address, process = (home / "gateway-0.log").read_text().split()[0], int(kept.err.split("process ")[1].split(";")[0])
    try:
        assert seed(UNTIMED, "-e", address).code == 0  # It finds the gateway's own key.
        assert own_key(home) not in kept.err + kept.out
    finally:
        os.kill(process, signal.SIGTERM)


def test_times_in_seconds_are_pointed_out(tmp_path):
    for timestamp, warnings in ((1_740_819_620, 1), (1_740_819_620_000, 0), (0, 0)):
        rounds = [[{"role": "user", "content": "Hello.", "timestamp": timestamp}]]
        (tmp_path / "f.json").write_text(json.dumps([{"sessionKey": "a", "conversations": rounds}]))
        assert len(load_fixture(tmp_path / "f.json").warnings) == warnings


def test_an_unknown_key_is_named_with_the_nearest(tmp_path):
    path, message = tmp_path / "fixture.json", {"role": "user", "content": "Hello", "timestmap": 1}
    path.write_text(json.dumps([{"sessionKey": "a", "sessionID": "b", "conversations": [[message]]}]))
    assert load_fixture(path).warnings == [
        "[session] 'sessionID' is unknown, and is ignored; did you mean sessionId?",
        "[message] 'timestmap' is unknown, and is ignored; did you mean timestamp?",
    ]
