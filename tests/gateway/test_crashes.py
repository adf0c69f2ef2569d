"""The gateway is killed at random moments while four clients seed it."""

import json
import os
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx2

from stillroom.gateway.fixture import Fixture, load_fixture
from stillroom.gateway.seeding import CallFailed, Client, Pacing, Seeding
from stillroom.gateway.server import KEY_VARIABLE, started

KILLS = int(os.environ.get("GATEWAY_KILLS", "3"))
CLIENTS, ROUNDS = 4, 8 * KILLS


@contextmanager
def gateway_process(tmp_path):
    with started(tmp_path / "log", os.environ | {KEY_VARIABLE: "k"}, ["--port", "0"]) as (address, process):
        clients = [Client(httpx2.URL(address), "shop") for _ in range(CLIENTS)]
        for client in clients:
            client.preflight(["k"])
        yield clients, process
        for client in clients:
            client.close()


def test_nothing_acknowledged_is_lost_and_nothing_is_stored_twice(either_database, tmp_path):
    def exchange(client, number):
        return [
            {"role": "user", "content": f"Never open port {client}{number:04}."},
            {"role": "assistant", "content": "OK"},
        ]

    given = [{"sessionKey": f"s{c}", "conversations": [exchange(c, n) for n in range(ROUNDS)]} for c in range(CLIENTS)]
    (tmp_path / "fixture").write_text(json.dumps(given))
    sessions, chance, accepted = load_fixture(tmp_path / "fixture").sessions, random.Random(6), {}

    def seeding(client):
        return Seeding(client, Pacing(ROUNDS, 5, 1, 60_000, 60_000, False), lambda *_: None, print, accepted=accepted)

    def send(client, session):
        with suppress(CallFailed):
            seeding(client).send(Fixture([session], "", []))

    def acknowledged():
        return sum(map(len, list(accepted.values())))

    total = 2 * CLIENTS * ROUNDS
    for moment in sorted(chance.sample(range(1, total - 40), KILLS)):
        with gateway_process(tmp_path) as (clients, process), ThreadPoolExecutor(CLIENTS) as pool:
            seeding(clients[0]).check_stored()  # Raises if any acknowledged message is missing.
            sending = list(map(pool.submit, [send] * CLIENTS, clients, sessions))
            while acknowledged() < moment and not all(each.done() for each in sending):
                time.sleep(0.001)
            time.sleep(chance.random() / 200)
            process.kill()
    with gateway_process(tmp_path) as (clients, _):
        last = seeding(clients[0])
        last.check_stored()
        last.send(Fixture(sessions, "", []))
        stored = last.check_stored()
    assert (acknowledged(), stored["messages"], stored["memories"], stored["profiles"]) == (total, total, total // 2, 1)
