"""What a run used, and what one would use."""

from collections.abc import Iterator
from typing import ClassVar, Literal

import msgspec

Outcome = Literal["passed", "degraded", "kept", "failed"]


class Usage(msgspec.Struct):
    requests: int = 0
    input_tokens: int = 0
    """All of them, those read from the cache and written to it included."""
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    unconfirmed_tokens: int = 0
    """The most that requests which broke off can have used. It counts against the cap."""

    @property
    def total(self) -> int:
        return self.input_tokens + self.output_tokens + self.unconfirmed_tokens

    def add(self, other: "Usage") -> None:
        for name, count in msgspec.structs.asdict(other).items():
            setattr(self, name, getattr(self, name) + count)


class Effort(msgspec.Struct):
    """One dimension's part in a run."""

    outcome: Outcome = "kept"
    usage: Usage = msgspec.field(default_factory=Usage)
    tool_calls: int = 0
    phases: dict[str, int] = {}
    """The turns spent in each."""
    gate_scores: list[int] = []
    accepted: int = 0
    rejected: int = 0
    seconds: float = 0.0
    notes: list[str] = []
    """What went otherwise than planned."""

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def measures(self) -> dict[str, object]:
        fields = msgspec.structs.asdict(self)
        return msgspec.structs.asdict(fields.pop("usage")) | fields


class Report(msgspec.Struct):
    COLUMNS: ClassVar = ("dimension", "outcome", "gate", "recipes", "tokens", "cached", "requests", "calls", "seconds")

    model: str
    token_cap: int
    usage: Usage
    dimensions: dict[str, Effort]
    writing: dict[str, Effort]
    """The wiki's prose and the conversations' layers."""

    def rows(self) -> Iterator[tuple[object, ...]]:
        for name, its in (self.dimensions | self.writing).items():
            if its.outcome != "kept":
                scores, tokens = ", ".join(map(str, its.gate_scores)), its.usage
                counts = (its.accepted, tokens.total, tokens.cache_read_tokens, tokens.requests, its.tool_calls)
                yield name, its.outcome, scores, *(f"{count:,}" for count in counts), f"{its.seconds:.0f}"

    def lines(self) -> Iterator[str]:
        efforts, noted = self.dimensions | self.writing, dict[str, list[str]]()
        for name, effort in efforts.items():
            for note in effort.notes:
                noted.setdefault(note, []).append(name)
        yield from (f"{', '.join(names)}: {note}" for note, names in noted.items())
        if kept := sum(effort.outcome == "kept" for effort in self.dimensions.values()):
            yield f"dimensions kept from earlier runs, at no cost: {kept}"
        yield f"{self.model}: {self.usage.total:,} of {self.token_cap:,} tokens, in {self.usage.requests:,} requests"
        if accepted := sum(effort.accepted for effort in efforts.values()):
            yield f"up for review: {accepted}; see `stillroom recipes list --state pending`"


class Estimate(msgspec.Struct):
    model: str
    token_cap: int
    due: dict[str, str]
    """Each dimension that would be paid for, with the reason."""
    kept: list[str]
    turns: int
    likely_tokens: int
    most_tokens: int
    """A run is stopped before it could pass this."""

    def lines(self) -> Iterator[str]:
        yield f"{self.model}: {len(self.due)} dimensions due, at up to {self.turns} turns each; {len(self.kept)} kept"
        yield from (f"  {name}: {ascii(why)[1:-1]}" for name, why in self.due.items())
        yield f"tokens: about {self.likely_tokens:,}, and at most {self.most_tokens:,} (the cap is {self.token_cap:,})"
        yield "Nothing was sent."
