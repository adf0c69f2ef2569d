"""One stage's messages, kept within the context budget. Every call stays paired with its result."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import msgspec

from stillroom.analysts.claude.budget import CONTEXT_TOKENS
from stillroom.analysts.claude.client import Block
from stillroom.analysts.claude.prompts import prompt
from stillroom.tools.tool import cut_to, short

TRIM_AT, SUMMARISE_AT, REWRITE_AT = 0.55, 0.82, 0.92
RECENT_ROUNDS = 2
_RESULT_CAPS = ((0.95, 400), (0.85, 800), (0.7, 1_500), (0.5, 3_000), (0.0, 6_000))
_TRIM_OVER, _TRIM_TO = 2_000, 500
_WORTH_TRIMMING = 12_000
"""Characters. An edit costs the cache of all that follows it, so small ones wait."""
_DIGEST_LINES = 60
_CACHED = {"cache_control": {"type": "ephemeral"}}


@dataclass
class Round:
    said: list[Block]
    answer: list[Block]


def text_block(text: str) -> Block:
    return {"type": "text", "text": text}


class Context:
    def __init__(self, system: str, tools: list[Block], opening: str, findings: Callable[[], str] = str) -> None:
        self._prefix = {"tools": tools, "system": [text_block(system) | _CACHED]}
        self._findings = findings
        self._opening, self._rounds = [text_block(opening)], list[Round]()
        self._digest: list[str] = []
        self._tokens_a_byte = 1 / 3

    def request(self) -> Block:
        """The API allows four cache marks: the system prompt, the opening, and the ends of the last two turns."""
        first, *later = self._opening
        messages: list[Block] = [{"role": "user", "content": [first | _CACHED, *later]}]
        for age, past in zip(range(len(self._rounds), 0, -1), self._rounds, strict=True):
            answer = [*past.answer[:-1], past.answer[-1] | _CACHED] if age <= RECENT_ROUNDS else past.answer
            messages += [{"role": "assistant", "content": past.said}, {"role": "user", "content": answer}]
        return self._prefix | {"messages": messages}

    def calibrate(self, input_tokens: int) -> None:
        """From what the API counted for the request as it stands."""
        self._tokens_a_byte = input_tokens / self._bytes() or self._tokens_a_byte

    @property
    def fullness(self) -> float:
        return self._bytes() * self._tokens_a_byte / CONTEXT_TOKENS

    @property
    def result_cap(self) -> int:
        fullness = self.fullness
        return next(cap for least, cap in _RESULT_CAPS if fullness >= least)

    def add_round(self, said: list[Block]) -> None:
        """It must be answered before the next request."""
        self._rounds.append(Round(said, []))

    def answer(self, block: Block) -> None:
        (self._rounds[-1].answer if self._rounds else self._opening).append(block)

    def compact(self) -> list[str]:
        """Takes the steps that are due, and names them."""
        steps = ((TRIM_AT, self._trim), (SUMMARISE_AT, self._summarise), (REWRITE_AT, self._rewrite))
        taken = [done for least, step in steps if self.fullness >= least and (done := step())]
        # The API refuses a thinking block once anything before it has changed.
        for past in self._rounds if taken else ():
            past.said = [block for block in past.said if "thinking" not in block["type"]]
        return taken

    def _trim(self) -> str:
        old = (block for past in self._rounds[:-RECENT_ROUNDS] for block in past.answer)
        long = [block for block in old if len(block.get("content", "")) > _TRIM_OVER]
        if sum(len(block["content"]) - _TRIM_TO for block in long) < _WORTH_TRIMMING:
            return ""
        for block in long:
            block["content"] = cut_to(block["content"], _TRIM_TO)
        return "trimmed old tool results"

    def _summarise(self) -> str:
        if len(self._rounds) <= RECENT_ROUNDS:
            return ""
        old, self._rounds = self._rounds[:-RECENT_ROUNDS], self._rounds[-RECENT_ROUNDS:]
        self._digest = [*self._digest, *(line for past in old for line in _digest(past))][-_DIGEST_LINES:]
        self._opening[1:] = [text_block(prompt("summarised", turns="\n".join(self._digest), found=self._findings()))]
        return "summarised old turns"

    def _rewrite(self) -> str:
        if not self._rounds:
            return ""
        orders = [block for block in self._rounds[-1].answer if block["type"] == "text"]
        self._opening[1:] = [text_block(prompt("rewritten", found=self._findings())), *orders]
        self._rounds, self._digest = [], []
        return "rewrote the context from the findings"

    def _bytes(self) -> int:
        return len(msgspec.json.encode([self._prefix, self._opening, self._rounds]))


def _digest(past: Round) -> Iterator[str]:
    results = {block.get("tool_use_id"): block.get("content", "") for block in past.answer}
    for block in past.said:
        if block["type"] == "text":
            yield f"- you: {short(' '.join(block['text'].split()))}"
        elif block["type"] == "tool_use":
            asked, answered = msgspec.json.encode(block["input"]).decode(), results[block["id"]].partition("\n")[0]
            yield f"- {block['name']} {asked[:120]} gave: {answered[:120]}"
