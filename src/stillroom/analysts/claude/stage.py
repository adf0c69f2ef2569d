"""One stage: a clean context, some tools, and limits on turns and time. What each turn is for is the caller's."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import msgspec

from stillroom.analysts.claude.budget import Account, Limits
from stillroom.analysts.claude.client import Block, Client, RefusedError, Reply, TimedOutError
from stillroom.analysts.claude.context import Context, text_block
from stillroom.analysts.claude.prompts import prompt
from stillroom.analysts.claude.report import Effort
from stillroom.errors import StillroomError, UsageError
from stillroom.tools import Tool

T = TypeVar("T")
Bound = tuple[Tool[Any, Any], object]
"""A tool, and what it works on."""

CALLS_A_TURN = 8
_CUT_SHORT = {
    "max_tokens": "a reply ran into the output limit",
    "model_context_window_exceeded": "a reply ran into the output limit",
    "malformed": "a tool's input was no JSON",
    "schema_enforcement_failed": "a tool's input was no JSON",
}


@dataclass(frozen=True)
class Job:
    """One dimension's, or one writing task's, share of a run."""

    client: Client
    account: Account
    effort: Effort
    lock: threading.Lock = field(default_factory=threading.Lock)
    """Held while the repository is read, which threads cannot do at once."""
    wind_up_at: float = float("inf")
    """The tokens after which it should bring its exploring to an end, so that the other dimensions get theirs."""

    def limits(self, turns: int) -> Limits:
        return Limits.of(turns, self.client.settings.stage_seconds)


class Stage:
    def __init__(
        self,
        job: Job,
        limits: Limits,
        system: str,
        opening: str,
        tools: Iterable[Bound],
        findings: Callable[[], str] = str,
    ) -> None:
        self.job, self.limits = job, limits
        self._tools = {tool.name: (tool, subject) for tool, subject in tools}
        described = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.schema}
            for tool, _ in self._tools.values()
        ]
        self._context = Context(system, described, opening, findings)
        self._seconds_left, self._asked = limits.seconds, set[bytes]()
        self.turns, self.calls = 0, 0
        self.answers: list[tuple[str, str]] = []
        """Of each call that worked, the tool's name and what it gave."""

    def tell(self, text: str) -> None:
        self._context.answer(text_block(text))

    def turn(self, phase: str, allowed: Iterable[str] | None = None, no_tools: bool = False) -> Reply:
        """One request, with its calls answered. After a reply that has none, `tell` something before the next."""
        context, effort = self._context, self.job.effort
        for step in context.compact():
            effort.note(f"{step}, to stay within the context budget")
            self._asked.clear()
        request = context.request() | ({"tool_choice": {"type": "none"}} if no_tools else {})
        started = time.monotonic()
        reply = self.job.client.ask(request, self.job.account, self._seconds_left, effort.note)
        self._seconds_left -= time.monotonic() - started
        self.turns += 1
        effort.phases[phase] = effort.phases.get(phase, 0) + 1
        context.calibrate(reply.input_tokens)
        if reply.stop == "refusal":
            raise RefusedError("the model declined to answer; try another --model")
        if (fault := _CUT_SHORT.get(reply.stop)) and (reply.calls or not reply.text):
            # The SDK completes a cut input to valid JSON, which must not be taken for what was meant.
            effort.note(f"{fault}, and was asked for again")
            self.tell(prompt("cut_short", fault=fault))
            return Reply([], "cut")
        if reply.calls or reply.text:
            context.add_round(reply.blocks)
        permitted = self._tools.keys() if allowed is None else set(allowed)
        for number, call in enumerate(reply.calls):
            context.answer({"type": "tool_result", "tool_use_id": call["id"], **self._result(call, number, permitted)})
        return reply

    def _result(self, call: Block, number: int, permitted: Iterable[str]) -> Block:
        self.calls += 1
        self.job.effort.tool_calls += 1
        name, asked = call["name"], msgspec.json.encode([call["name"], call["input"]], order="sorted")
        try:
            if name not in permitted:
                raise UsageError(f"{name[:80]} is not on offer now; you may call {', '.join(sorted(permitted))}")
            if number >= CALLS_A_TURN:
                raise UsageError(f"only {CALLS_A_TURN} calls are run in a turn; send this one again")
            if asked in self._asked:
                self.job.effort.note("the model repeated a call")
                raise UsageError("you have made this very call already, and its answer is above")
            if name == "search_code" and Counter(used for used, _ in self.answers)[name] >= self.limits.searches:
                raise UsageError("the searches are used up; work from what you have found")
            self._asked.add(asked)
            tool, subject = self._tools[name]
            with self.job.lock:
                self.job.client.check()
                # A verdict is never cut, or the model would not learn what to mend.
                answer = tool.call(subject, call["input"], None if is_own(tool) else self._context.result_cap)
        except StillroomError as error:
            self.job.client.check()
            return {"content": str(error), "is_error": True}
        self.answers.append((name, answer))
        return {"content": answer or "Nothing."}


def is_own(tool: Tool[Any, Any]) -> bool:
    """One through which the model hands in its work, as against one that reads."""
    return tool.name.startswith(("note_", "submit_"))


def with_fast_retry(job: Job, limits: Limits, work: Callable[[Limits], T]) -> T:
    """A stage that timed out before any tool call has lost nothing, so it gets one more go on a smaller budget."""
    calls = job.effort.tool_calls
    try:
        return work(limits)
    except TimedOutError:
        if job.effort.tool_calls > calls:
            raise
    job.effort.note("a stage timed out before any tool call, and was tried again on a smaller budget")
    return work(limits.smaller())
