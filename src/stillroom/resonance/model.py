"""The values that recall speaks in."""

from typing import Annotated, Literal

import msgspec

from stillroom.store.usage import Plane, node

BUDGET = 600
"""Tokens, for all the results of one recall."""
PER_PLANE = {"file": 6, "skill": 5, "memory": 3, "soul": 3}

_Share = Annotated[float, msgspec.Meta(gt=0, lt=1)]
_Factor = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Item(msgspec.Struct, frozen=True, gc=False):
    """Something that a task may need."""

    id: str
    text: str = ""
    """Its name and description. Without one, its id."""
    plane: Plane = "skill"
    tags: tuple[str, ...] = ()
    related: tuple[str, ...] = ()
    """Ids of other items in its plane."""

    @property
    def key(self) -> str:
        return node(self.plane, self.id)


class Recalled(msgspec.Struct, frozen=True, gc=False):
    id: str
    plane: str
    score: float
    """From 0 to 1; it orders the results of one plane."""
    summary: str
    """What a skill, memory or rule says; empty where the id says it all."""
    why: str


class Cluster(msgspec.Struct, frozen=True):
    name: str
    members: list[str]
    """Node keys, the most used first."""


class Rebuilt(msgspec.Struct, frozen=True):
    snapshot: str
    """A fingerprint of all that went into the matrix."""
    changed: bool
    nodes: dict[str, int]
    edges: int
    events: int
    new_events: int
    """The commits and recorded events that this rebuild had to read."""
    row_sum_error: float
    clusters: list[Cluster]
    map_markdown: str
    skipped: dict[str, str]


class Imported(msgspec.Struct, frozen=True):
    items: int
    events: int
    new_events: int
    unknown_keys: dict[str, str]
    """Those that were passed over, each with the nearest known one."""


class Query(msgspec.Struct, frozen=True):
    id: str | int
    task: str


class Ranking(msgspec.Struct, frozen=True):
    id: str | int
    ranked: list[str]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The engine's constants. `docs/recall.md` explains each."""

    alpha: _Share = 0.3
    beta: _Share = 0.999
    gamma: _Share = 0.999999
    drift_threshold: Annotated[float, msgspec.Meta(gt=0)] = 1.0
    drifting_beta: _Share = 0.99
    window_seconds: Annotated[float, msgspec.Meta(ge=0, le=86_400)] = 60.0
    related_weight: _Factor = 1.0
    tag_weight: _Factor = 0.2
    isolated_weight: _Factor = 0.1
    graph_weight: _Factor = 0.5
    hub_penalty: bool = False
    cross_plane: _Factor = 0.5
    vote_share: _Factor = 0.3
    tolerance: Annotated[float, msgspec.Meta(ge=1e-12, lt=1)] = 0.03
    max_steps: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 100
    ranking: Literal["fitted", "mix", "walk"] = "fitted"
    threshold: _Factor = 0.68


ORIGINAL = Settings(
    alpha=0.85,
    beta=0.9,
    gamma=0.99,
    drifting_beta=0.5,
    hub_penalty=True,
    vote_share=0.0,
    tolerance=1e-6,
    ranking="walk",
)
"""Personalised PageRank from text match alone, with a memory of about a week."""
