"""The one way to the Messages API: streamed, within a time limit and a token account, and tried again as it says."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import anthropic
import anyio
import httpx2
import msgspec
from anyio.from_thread import start_blocking_portal

from stillroom.analysts.claude.budget import Account
from stillroom.analysts.claude.ledger import Ledger
from stillroom.analysts.claude.report import Usage
from stillroom.analysts.claude.settings import Settings, api_key
from stillroom.errors import StillroomError
from stillroom.source.secrets import MASK, mask

Block = dict[str, Any]

MAX_OUTPUT_TOKENS = 16_000
"""Thinking counts too."""
SILENCE_SECONDS = 120
"""The API sends pings while a model thinks, so a stream that is silent for this long is dead."""
ATTEMPTS = 6
FIRST_WAIT_SECONDS = 1.0
MOST_FAILURES_IN_A_ROW = 6
_ADDED_TOKENS = 2_000
"""For the API's own preamble. The rest of a request cannot have more tokens than bytes."""
_POLL_SECONDS = 0.1
_PASSING = ("overloaded_error", "api_error", "rate_limit_error", "timeout_error")
_LASTING = {
    401: "the API refused the key; check ANTHROPIC_API_KEY",
    402: "the API reports a billing problem; check the account",
    403: "the key may not do this; check its workspace and --model",
    404: "the API has no such model or address; check --model and ANTHROPIC_BASE_URL",
}


class ModelError(StillroomError):
    """It ends one piece of work, and the others go on."""


class TimedOutError(ModelError):
    pass


class RefusedError(ModelError):
    pass


class HaltedError(StillroomError):
    """The client sends nothing more."""


@dataclass(frozen=True)
class Reply:
    blocks: list[Block]
    stop: str
    input_tokens: int = 0

    @property
    def text(self) -> str:
        return "\n".join(block["text"] for block in self.blocks if block["type"] == "text").strip()

    @property
    def calls(self) -> list[Block]:
        return [block for block in self.blocks if block["type"] == "tool_use"]


@dataclass(frozen=True)
class _Setback:
    why: str
    wait: float | None = None


class Client:
    """Threads share one. `check` is called while a request runs, and cancels it by raising."""

    def __init__(
        self,
        settings: Settings,
        check: Callable[[], object] = tuple,
        outlasts_outages: bool = False,
        ledger: Ledger | None = None,
    ) -> None:
        self._outlasts_outages = outlasts_outages
        self.settings, self.account = settings, Account(settings.token_cap, ledger=ledger)
        self._key, self._outside_check = api_key(), check
        self._certificates = httpx2.create_ssl_context()
        self._halted, self._resume_at, self._failures = "", 0.0, 0

    def halt(self, why: str) -> None:
        self._halted = self._halted or why

    def check(self) -> None:
        self._outside_check()
        if self._halted:
            raise HaltedError(self._halted)

    def ask(self, request: Block, account: Account, seconds: float, note: Callable[[str], object]) -> Reply:
        deadline, why = time.monotonic() + seconds, ""
        most = len(msgspec.json.encode(request)) + _ADDED_TOKENS + MAX_OUTPUT_TOKENS
        for attempt in range(ATTEMPTS):
            if self._resume_at > deadline:
                raise ModelError("the API asks for a longer wait than the time limit allows; run again later")
            self._wait_until(self._resume_at)
            if time.monotonic() >= deadline:
                break
            # An event loop can cancel a request at any moment, which a blocking read cannot. It has its own thread.
            with account.holding(most) as used, start_blocking_portal() as portal:
                outcome = portal.call(self._watched, request, used, deadline)
            self.check()
            if isinstance(outcome, Reply):
                self._failures = 0
                return outcome
            if isinstance(outcome, ModelError):
                raise outcome
            if outcome is None:
                break
            why, wait = outcome.why, outcome.wait or FIRST_WAIT_SECONDS * 2**attempt * random.uniform(0.75, 1)
            note(f"waited and tried again, since {why}")
            if outcome.wait:  # A rate limit is the account's, so every thread waits.
                self._resume_at = max(self._resume_at, time.monotonic() + wait)
            elif attempt + 1 < ATTEMPTS:
                self._wait_until(min(time.monotonic() + wait, deadline))
        else:
            raise self._counted(ModelError(f"after {ATTEMPTS} tries, {why}; run again later"))
        raise self._counted(TimedOutError("the model did not answer within the time limit; run again to go on"))

    def _counted(self, failure: ModelError) -> ModelError:
        self._failures += 1
        if self._failures >= MOST_FAILURES_IN_A_ROW and not self._outlasts_outages:
            self.halt(f"stopped, since {self._failures} requests in a row failed: {failure}")
        return failure

    def _wait_until(self, moment: float) -> None:
        self.check()
        while time.monotonic() < moment:
            time.sleep(_POLL_SECONDS)
            self.check()

    async def _watched(self, request: Block, used: Usage, deadline: float) -> Reply | _Setback | ModelError | None:
        """None if it was cancelled."""

        async def watch() -> None:
            try:
                while time.monotonic() < deadline:
                    self.check()
                    await anyio.sleep(_POLL_SECONDS)
            except StillroomError:
                pass  # `ask` checks again, and raises it in the caller's thread.
            tasks.cancel_scope.cancel()

        outcome: Reply | _Setback | ModelError | None = None
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(watch)
            try:
                outcome = await self._streamed(request, used)
            except anthropic.APIStatusError as error:
                outcome = self._judged(error, used)
            except (anthropic.APIError, httpx2.HTTPError) as error:
                if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
                    used.unconfirmed_tokens = 0
                outcome = _Setback(f"the connection to the API failed ({type(error.__cause__ or error).__name__})")
            tasks.cancel_scope.cancel()
        return outcome

    async def _streamed(self, request: Block, used: Usage) -> Reply | _Setback:
        http = anthropic.DefaultAsyncHttpxClient(verify=self._certificates)
        async with (
            anthropic.AsyncAnthropic(
                api_key=self._key, max_retries=0, timeout=SILENCE_SECONDS, http_client=http
            ) as api,
            api.messages.stream(model=self.settings.model, max_tokens=MAX_OUTPUT_TOKENS, **request) as stream,
        ):
            try:
                kinds = {event.type async for event in stream}
            except ValueError:  # How the SDK says that a tool's input is no JSON.
                return Reply([], "malformed")
            if "message_stop" not in kinds:
                return _Setback("the answer broke off, or was no stream of the Messages API")
            message = await stream.get_final_message()
        counted = message.usage
        used.cache_read_tokens = counted.cache_read_input_tokens or 0
        used.cache_write_tokens = counted.cache_creation_input_tokens or 0
        used.input_tokens = counted.input_tokens + used.cache_read_tokens + used.cache_write_tokens
        used.output_tokens, used.unconfirmed_tokens = counted.output_tokens, 0
        blocks = [block.model_dump(exclude_none=True, exclude={"parsed_output"}) for block in message.content]
        spoken = [block for block in blocks if block["type"] != "text" or block["text"].strip()]
        return Reply(spoken, message.stop_reason or "", used.input_tokens)

    def _judged(self, error: anthropic.APIStatusError, used: Usage) -> _Setback | ModelError:
        """The SDK's own error is never passed on, since a proxy may quote the key in it."""
        status = error.status_code
        if status != httpx2.codes.OK:  # Otherwise it came in mid-stream.
            used.unconfirmed_tokens = 0
        if status in (408, 409, 429) or status >= 500 or error.type in _PASSING:
            told = error.response.headers.get("retry-after", "")
            kind = error.type if error.type in _PASSING else status
            return _Setback(f"the API answered {kind}", float(told) if told.replace(".", "", 1).isdecimal() else None)
        said = mask(" ".join(str(error.api_message or "").replace(self._key, MASK).split()))[:300]
        why = f"{_LASTING.get(status, 'the API rejected the request')} ({status}{': ' * bool(said)}{said})"
        if status in _LASTING:
            self.halt(why)
        return ModelError(why)
