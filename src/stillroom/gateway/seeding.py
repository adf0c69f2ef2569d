"""The bulk client. It speaks only HTTP, so it feeds any v2 gateway."""

import ipaddress
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import httpx2
import msgspec

from stillroom.errors import StillroomError, UsageError
from stillroom.gateway.contract import MAX_BATCH, SERVICE_HEADER
from stillroom.gateway.fixture import Fixture

PUBLIC_KEY = "standalone-e2e"
"""What v2 importers send when they are given no key."""
_TIMEOUT_SECONDS = 120


class CallFailed(StillroomError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class LayerState(msgspec.Struct):
    idle: bool
    queued: int = 0
    running: int = 0
    pending: int = 0


class _Status(msgspec.Struct):
    l1: LayerState
    l2: LayerState
    l3: LayerState


class _Accepted(msgspec.Struct):
    accepted_ids: list[str]


class _Envelope(msgspec.Struct):
    code: int
    message: str = ""
    data: Any = None


def parse_endpoint(endpoint: str) -> httpx2.URL:
    try:
        url = httpx2.URL(endpoint.strip().rstrip("/"))
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 1 << 16:
            return url
    except httpx2.InvalidURL:
        pass
    raise UsageError(f"{endpoint!r} is not an endpoint; write it as http://host:port")


def is_loopback(url: httpx2.URL) -> bool:
    try:
        return ipaddress.ip_address(url.host).is_loopback
    except ValueError:
        return url.host == "localhost"


class Client:
    def __init__(self, url: httpx2.URL, service_id: str) -> None:
        if not service_id.strip() or not service_id.isprintable():
            raise UsageError("the service id is blank or holds a control character; name a namespace")
        self.url = url
        # A proxy from the environment must not see a local gateway's key or traffic.
        self._http = httpx2.Client(base_url=url, timeout=_TIMEOUT_SECONDS, trust_env=not is_loopback(url))
        self._headers = {SERVICE_HEADER.encode(): service_id.strip().encode()}

    def close(self) -> None:
        self._http.close()

    def preflight(self, keys: Sequence[str]) -> None:
        """Ask for the status, and keep the first key that is accepted."""
        for key in keys:
            self._headers[b"authorization"] = f"Bearer {key}".encode()
            try:
                self.status()
                return
            except CallFailed as error:
                if error.status != 401 or key == keys[-1]:
                    mend = (
                        "pass its key with --api-key"
                        if error.status == 401
                        else "start `stillroom gateway`, or pass --start"
                    )
                    raise UsageError(f"preflight failed: {error}; {mend}") from error

    def call(self, route: str, body: dict[str, Any] | None = None, shape: Any = Any) -> Any:
        try:
            response = self._http.post(f"/v2/{route}", json=body or {}, headers=self._headers)
        except httpx2.HTTPError as error:
            raise CallFailed(f"no answer from {self.url} to {route} ({error})") from error
        try:
            envelope = msgspec.json.decode(response.content, type=_Envelope)
            if response.is_success and not envelope.code:
                return msgspec.convert(envelope.data, shape)
            reason = envelope.message
        except msgspec.DecodeError:
            reason = "it is not an answer of the v2 API"
        raise CallFailed(f"{route} got HTTP {response.status_code} ({reason})", response.status_code)

    def status(self) -> dict[str, LayerState]:
        return msgspec.structs.asdict(self.call("pipeline/status", shape=_Status))


@dataclass(frozen=True)
class Pacing:
    every_n: int
    poll_ms: int
    stable_rounds: int
    max_wait_ms: int
    final_max_wait_ms: int
    no_final_wait: bool


@dataclass
class Seeding:
    client: Client
    pacing: Pacing
    progress: Callable[[int, str], object]
    """Is told how many more rounds have been sent, and what is going on."""
    warn: Callable[[str], object]
    timed_out: int = 0
    accepted: dict[str, set[str]] = field(default_factory=dict)

    def send(self, fixture: Fixture) -> None:
        for session in fixture.sessions:
            for number, messages in enumerate(session.rounds, 1):
                try:
                    answer = self.client.call(
                        "conversation/add", {"session_id": session.id, "messages": messages}, _Accepted
                    )
                except CallFailed as error:
                    where = f"round {number - 1} of session {session.id!r}"
                    raise CallFailed(f"{where} failed: {error}; seeding again stores nothing twice") from error
                self.accepted.setdefault(session.id, set()).update(answer.accepted_ids)
                self.progress(1, session.id)
                if number % self.pacing.every_n == 0 or number == len(session.rounds):
                    self._wait(
                        f"L1 after round {number - 1} of session {session.id!r}", self.pacing.max_wait_ms, self._l1_idle
                    )
        if not self.pacing.no_final_wait:
            self.progress(0, "finishing L1 to L3")
            self._flush()
            self._wait("L1 to L3", self.pacing.final_max_wait_ms, self._finished)

    def _l1_idle(self) -> bool:
        return self.client.status()["l1"].idle

    def _finished(self) -> bool:
        layers = self.client.status().values()
        idle, pending = all(layer.idle for layer in layers), any(layer.pending for layer in layers)
        if idle and pending:
            self._flush()  # Another client has added more, or a run has failed.
        return idle and not pending

    def _flush(self) -> None:
        try:
            self.client.call("pipeline/flush")
        except CallFailed as error:
            if error.status != 404:
                raise

    def _wait(self, subject: str, limit_ms: int, done: Callable[[], bool]) -> None:
        deadline, streak = time.monotonic() + limit_ms / 1000, 0
        while (streak := streak + 1 if done() else 0) < self.pacing.stable_rounds:
            time.sleep(self.pacing.poll_ms / 1000)
            if time.monotonic() > deadline:
                self.timed_out += 1
                self.warn(f"gave up waiting for {subject} after {limit_ms} ms")
                return

    def check_stored(self) -> dict[str, int]:
        """Read back every message that was accepted, and count what each layer holds."""
        for session, accepted in self.accepted.items():
            missing, offset = set(accepted), 0
            while missing:
                page = self.client.call(
                    "conversation/query", {"session_id": session, "limit": MAX_BATCH, "offset": offset}
                )
                if not page["messages"]:
                    raise StillroomError(
                        f"{len(missing)} accepted messages of session {session!r} are not stored; seed again"
                    )
                missing -= {message["id"] for message in page["messages"]}
                offset += MAX_BATCH
        return {
            "messages": self.client.call("conversation/query", {"limit": 1})["total"],
            "memories": self.client.call("atomic/query", {"limit": 1})["total"],
            "scenes": self.client.call("scenario/ls")["total"],
            "profiles": int(self.client.call("core/read")["content"] is not None),
        }
