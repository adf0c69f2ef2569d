"""A loopback server that speaks the Messages protocol, refuses what the API refuses, and counts tokens as it would."""

import hashlib
import json
import re
import select
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "loopback-key-0123456789"
BYTES_A_TOKEN = 3
MAX_BYTES, WINDOW_TOKENS = 32_000_000, 200_000
MAX_MARKS, LOOKBACK_BLOCKS, LEAST_CACHED_TOKENS = 4, 20, 1_024


@dataclass
class Say:
    """An answer. `calls` are pairs of a tool's name and its input; an input that is a string is sent as it is."""

    text: str = ""
    calls: list = field(default_factory=list)
    stop: str = ""
    then: str = ""
    """In place of the stream's end: `stall`, `close`, or an error's type."""


@dataclass
class Refuse(Exception):
    status: int
    type: str = "invalid_request_error"
    message: str = "refused"
    headers: dict = field(default_factory=dict)


NEVER = "no answer at all"


def tokens(value):
    return len(json.dumps(value, ensure_ascii=False).encode()) // BYTES_A_TOKEN


class Request:
    def __init__(self, raw):
        self.raw, self.body, self.at = raw.decode(), json.loads(raw), time.monotonic()
        self.messages = self.body["messages"]
        self.tools = [tool["name"] for tool in self.body.get("tools", [])]
        self.usage, self.was_cancelled = Counter(), False

    @property
    def opening(self):
        return self.messages[0]["content"][0]["text"]

    @property
    def results(self):
        return [block for block in self.messages[-1]["content"] if block["type"] == "tool_result"]

    @property
    def told(self):
        return "\n".join(block["text"] for block in self.messages[-1]["content"] if block["type"] == "text")

    def prefixes(self):
        """For each block: itself, the digest of the prompt up to it, and that prompt's tokens."""
        blocks = [("", block) for block in (*self.body.get("tools", []), *self.body.get("system", []))]
        blocks += [(message["role"], block) for message in self.messages for block in message["content"]]
        digest, count = hashlib.sha256(), 0
        for role, block in blocks:
            yield block, digest.hexdigest(), count, role
            bare = {key: value for key, value in block.items() if key != "cache_control"}
            digest.update(json.dumps([role, bare], sort_keys=True).encode())
            count += tokens(bare)
        yield {}, digest.hexdigest(), count, "end"


def fault_in(request):
    body, messages = request.body, request.messages
    if not {"model", "max_tokens"} <= body.keys() or "temperature" in body:
        return "model and max_tokens are required, and temperature is not supported"
    if body.get("tool_choice", {}).get("type") in ("any", "tool"):
        return "forced tool use is not supported"
    if len(set(request.tools)) < len(request.tools) or not all(re.fullmatch(r"[\w-]{1,64}", n) for n in request.tools):
        return "tool names must be unique and plain"
    if any(tool["input_schema"].get("type") != "object" for tool in body.get("tools", [])):
        return "input_schema must be an object"
    if messages[0]["role"] != "user" or messages[-1]["role"] != "user":
        return "the conversation must start and end with a user message"
    waiting = []
    for message in messages:
        blocks = message["content"]
        if not blocks or any(block["type"] == "text" and not block["text"].strip() for block in blocks):
            return "content must not be empty"
        answered = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        if sorted(answered) != sorted(waiting) or any(b["type"] != "tool_result" for b in blocks[: len(answered)]):
            return "each tool_use needs its tool_result at the start of the next message"
        waiting = [block["id"] for block in blocks if block["type"] == "tool_use"]
    prefixes = list(request.prefixes())
    if sum("cache_control" in block for block, *_ in prefixes) > MAX_MARKS:
        return f"a maximum of {MAX_MARKS} blocks with cache_control may be provided"
    if any(block.get("type") == "thinking" and block["signature"] != before for block, before, *_ in prefixes):
        return "a thinking block is bound to a different conversation"
    return "prompt is too long" if prefixes[-1][2] > WINDOW_TOKENS else ""


class Api(ThreadingHTTPServer):
    """`model` is given each valid request, and returns a `Say` or `NEVER`, or raises `Refuse`."""

    def __init__(self, model):
        super().__init__(("127.0.0.1", 0), Handler)
        self.model, self.requests, self.faults = model, [], []
        self.cache, self.lock, self.closing = set(), threading.Lock(), threading.Event()
        self.environment = {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{self.server_port}"}

    def totals(self):
        return sum((request.usage for request in self.requests), Counter())

    def count(self, request):
        """A mark stores the prompt up to it, and finds what earlier marks stored within twenty blocks."""
        prefixes, choice = list(request.prefixes()), str(request.body.get("tool_choice"))
        ends = [
            (digest + (choice if role else ""), count)
            for (*_, role), (_, digest, count, _) in zip(prefixes, prefixes[1:], strict=False)  # noqa: RUF007
        ]
        marks = [n for n, (block, *_) in enumerate(prefixes) if "cache_control" in block]
        reached = (ends[n] for mark in marks for n in range(max(0, mark - LOOKBACK_BLOCKS + 1), mark + 1))
        read = max((count for digest, count in reached if digest in self.cache), default=0)
        stored = [ends[mark] for mark in marks if ends[mark][1] >= LEAST_CACHED_TOKENS]
        self.cache.update(digest for digest, _ in stored)
        written = max([read, *(count for _, count in stored)]) - read
        request.usage.update(
            cache_read_input_tokens=read, cache_creation_input_tokens=written, input_tokens=ends[-1][1] - read - written
        )
        return prefixes[-1][1]


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        api, raw = self.server, self.rfile.read(int(self.headers["content-length"]))
        with suppress(ConnectionError):
            try:
                if len(raw) > MAX_BYTES:
                    raise Refuse(413, "request_too_large")
                api.requests.append(request := Request(raw))
                if (key := self.headers.get("authorization", "").removeprefix("Bearer ")) != KEY:
                    raise Refuse(401, "authentication_error", f"invalid key {key}")
                if fault := fault_in(request):
                    api.faults.append(fault)
                    raise Refuse(400, message=fault)
                answer = api.model(request)
            except Refuse as refusal:
                self.begin(refusal.status, "application/json", refusal.headers)
                error = {"type": refusal.type, "message": refusal.message}
                self.wfile.write(json.dumps({"type": "error", "error": error}).encode())
            else:
                self.stall(request) if answer == NEVER else self.stream(request, answer)

    def begin(self, status, kind, headers):
        self.send_response(status)
        for name, value in {"content-type": kind, **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def send(self, kind, **data):
        self.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n".encode())

    def stall(self, request, pings=False):
        """Until the client hangs up."""
        while not self.server.closing.is_set() and not select.select([self.connection], [], [], 0.1)[0]:
            with suppress(ConnectionError):
                pings and self.send("ping")
        request.was_cancelled = not self.server.closing.is_set()

    def stream(self, request, say):
        with self.server.lock:
            signature = self.server.count(request)
        self.begin(200, "text/event-stream", {})
        message = {"id": "msg_1", "type": "message", "role": "assistant", "model": request.body["model"], "content": []}
        self.send("message_start", message=message | {"usage": {**request.usage, "output_tokens": 1}})
        thinking = {"type": "thinking", "thinking": "", "signature": ""}
        blocks = [(thinking, [{"type": "signature_delta", "signature": signature}])]
        if say.text:
            blocks.append(({"type": "text", "text": ""}, [{"type": "text_delta", "text": say.text}]))
        for number, (name, given) in enumerate(say.calls):
            text = given if isinstance(given, str) else json.dumps(given)
            call = {"type": "tool_use", "id": f"toolu_{signature[:12]}{number}", "name": name, "input": {}}
            blocks.append((call, [{"type": "input_json_delta", "partial_json": part} for part in (text[:9], text[9:])]))
        for index, (block, deltas) in enumerate(blocks):
            self.send("content_block_start", index=index, content_block=block)
            for delta in deltas:
                self.send("content_block_delta", index=index, delta=delta)
            self.send("content_block_stop", index=index)
        request.usage["output_tokens"] = tokens([say.text, say.calls])
        if say.then == "stall":
            self.stall(request, pings=True)
        elif say.then.endswith("_error"):
            self.send("error", error={"type": say.then, "message": "in mid-stream"})
        elif say.then != "close":
            stop = {"stop_reason": say.stop or ("tool_use" if say.calls else "end_turn"), "stop_sequence": None}
            self.send("message_delta", delta=stop, usage={"output_tokens": request.usage["output_tokens"]})
            self.send("message_stop")


@contextmanager
def serving(model):
    with Api(model) as api:
        threading.Thread(target=api.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield api
        finally:
            api.closing.set()
            api.shutdown()
