import json
import threading
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial

import httpx2
import msgspec
import pytest
import uvicorn

from stillroom.gateway.app import create_app
from stillroom.gateway.server import listen
from stillroom.memory.pipeline import Pipeline
from stillroom.memory.tuning import Tuning

KEY = "example-key"


@dataclass
class Gateway:
    address: str
    http: httpx2.Client
    key: str = KEY

    def post(self, route, body=None, service="default", headers=None):
        sent = {"Authorization": f"Bearer {self.key}", "x-tdai-service-id": service.encode()} | (headers or {})
        content = body if isinstance(body, bytes) else json.dumps(body or {})
        return self.http.post(f"/v2/{route}", content=content, headers=sent)

    def __call__(self, route, service="default", **body):
        response = self.post(route, body, service)
        assert response.status_code == 200, response.text
        return response.json().get("data")

    def say(self, *texts, session="s", service="default"):
        messages = [{"role": "user", "content": text} for text in texts]
        return self("conversation/add", service, session_id=session, messages=messages)["accepted_ids"]

    def until(self, condition):
        for _ in range(3000):
            if condition():
                return
            time.sleep(0.01)
        pytest.fail("the gateway never got there")

    def settle(self, service="default"):
        self.until(lambda: all(layer["idle"] for layer in self("pipeline/status", service).values()))
        return self("pipeline/status", service)

    def finish(self, service="default"):
        self("pipeline/flush", service)
        return self.settle(service)

    def facts(self, service="default"):
        return [item["content"] for item in self("atomic/query", service, limit=100)["items"]][::-1]


@contextmanager
def serving(app):
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        try:
            with httpx2.Client(base_url=address, trust_env=False, timeout=60) as http:
                http.get("/health")
                yield Gateway(address, http)
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def serve():
    """Serves any ASGI application on loopback until the test ends."""
    with ExitStack() as stack:
        yield lambda app: stack.enter_context(serving(app))


@pytest.fixture
def start(home, serve):
    def start(extractor=None, embedder=None, **tuning):
        pipeline = partial(Pipeline, extractor=extractor)
        return serve(create_app(home, KEY, msgspec.convert(tuning, Tuning), embedder, pipeline))

    return start


@pytest.fixture
def gateway(start):
    return start()
