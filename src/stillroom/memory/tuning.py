"""The settings of the conversation pipeline, under the names of the v2 gateway's `memory:` section."""

from typing import Annotated

import msgspec

_Count = Annotated[int, msgspec.Meta(ge=1, le=1_000_000)]
_Seconds = Annotated[float, msgspec.Meta(ge=0, le=1e9)]


class Capture(msgspec.Struct, frozen=True):
    enabled: bool = True


class Extraction(msgspec.Struct, frozen=True, rename="camel"):
    enabled: bool = True
    enable_dedup: bool = True
    max_memories_per_session: _Count = 20


class Pipeline(msgspec.Struct, frozen=True, rename="camel"):
    every_n_conversations: _Count = 5
    enable_warmup: bool = True
    l1_idle_timeout_seconds: _Seconds = 600
    l2_delay_after_l1_seconds: _Seconds = 90
    l2_min_interval_seconds: _Seconds = 900
    l2_max_interval_seconds: _Seconds = 3600

    def threshold(self, runs: int) -> int:
        """The rounds that a session needs for its next extraction."""
        return min(1 << min(runs, 20), self.every_n_conversations) if self.enable_warmup else self.every_n_conversations


class Persona(msgspec.Struct, frozen=True, rename="camel"):
    trigger_every_n: _Count = 50
    max_scenes: _Count = 15


class Tuning(msgspec.Struct, frozen=True):
    capture: Capture = Capture()
    extraction: Extraction = Extraction()
    pipeline: Pipeline = Pipeline()
    persona: Persona = Persona()


DEFAULT_TUNING = Tuning()
