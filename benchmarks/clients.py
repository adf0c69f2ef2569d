"""Bare clients for the MCP server and the gateway, so that no client library's time is counted."""

import http.client
import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

from stillroom.gateway.server import KEY_VARIABLE, started

KEY = "benchmark"
_IDLE_SECONDS = 2
"""The gateway closes a connection that is idle for much longer."""


class McpServer:
    def __init__(self, command: list[str], folder: Path, env: dict[str, str]) -> None:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process, self._numbers = subprocess.Popen(command, cwd=folder, env=env, **pipes), count(1)
        client = {"name": "benchmark", "version": "1"}
        self._ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self._send({"method": "notifications/initialized"})
        self._ask("tools/list", {})

    def __call__(self, tool: str, arguments: dict) -> str:
        result = self._ask("tools/call", {"name": tool, "arguments": arguments})
        if result.get("isError"):
            raise RuntimeError(f"{tool} {arguments} answered {result}")
        return result["content"][0]["text"]

    def close(self) -> None:
        self.process.stdin.close()
        self.process.wait(60)

    def _send(self, message: dict) -> None:
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def _ask(self, method: str, parameters: dict) -> dict:
        self._send({"id": (number := next(self._numbers)), "method": method, "params": parameters})
        while (reply := json.loads(self.process.stdout.readline())).get("id") != number:
            pass
        return reply["result"]


class Gateway:
    def __init__(self, address: str, process: subprocess.Popen) -> None:
        self.address, self.process = address, process
        self._connection, self._used_at = http.client.HTTPConnection(address.removeprefix("http://")), 0.0

    @classmethod
    @contextmanager
    def started(cls, env: dict[str, str]) -> Iterator["Gateway"]:
        log = Path(env["STILLROOM_HOME"], "gateway.log")
        with started(log, env | {KEY_VARIABLE: KEY}, ["--port", "0"]) as running, closing(cls(*running)) as gateway:
            yield gateway

    def __call__(self, route: str, body: dict, service: str = "default") -> dict:
        if time.monotonic() - self._used_at > _IDLE_SECONDS:
            self.close()
        headers = {"Authorization": f"Bearer {KEY}", "x-tdai-service-id": service}
        self._connection.request("POST", f"/v2/{route}", json.dumps(body).encode(), headers)
        data, self._used_at = json.load(self._connection.getresponse())["data"], time.monotonic()
        return data

    def close(self) -> None:
        self._connection.close()
