"""Everything that a query reads, and its form in a snapshot."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import msgspec
import numpy as np

from stillroom.resonance.model import Settings
from stillroom.resonance.rows import Floats, Indices, Rows
from stillroom.store.home import replacing
from stillroom.store.snapshots import Snapshot

FORMAT = 1
NODE_FIELDS = ("name", "symbols", "content", "name_cover")
TASK_FIELDS = ("wording_and_names", "wording")


class Registry(msgspec.Struct):
    keys: list[str]
    """`plane:id` of each node, in the order of the matrix: plane by plane."""
    summaries: dict[int, str]
    planes: dict[str, tuple[int, int]]
    """Where each plane starts and ends."""
    tasks: list[str]
    """The first line of each past task."""
    groups: int
    settings: Settings
    embedder: str = ""
    weights: dict[str, list[float]] = {}
    """The mix of signals, under the embedder's name and under the empty name for none."""


@dataclass(frozen=True)
class Matrix:
    registry: Registry
    transitions: Rows
    """Row-stochastic, but for the rows without edges."""
    dead: Floats
    """1 for a row without edges, which stands for an even spread."""
    company: Floats
    """How many other nodes a use of each node brings along."""
    terms: Indices
    """The sorted ids of all terms."""
    rarity: Floats
    familiarity: Floats
    postings: Rows
    """A row a term: the nodes under each of `NODE_FIELDS`, the past tasks under each of `TASK_FIELDS`, the groups."""
    task_nodes: Rows
    task_weights: Floats
    groups: Indices
    """Each node's kind, and each node's folder."""
    priors: Floats
    """The signals that do not depend on the task, a row each."""
    vectors: Floats
    """Embeddings of the nodes and then of the past tasks; empty without an embedder."""

    @cached_property
    def places(self) -> dict[str, int]:
        return {key: place for place, key in enumerate(self.registry.keys)}

    def row_sum_error(self) -> float:
        sums = self.transitions.to_scipy(len(self.dead)) @ np.ones(len(self.dead))
        return float(np.abs(sums + self.dead - 1).max(initial=0))

    def save(self, snapshot: Snapshot) -> None:
        for field in fields(self)[1:]:
            value = getattr(self, field.name)
            for part, array in value._asdict().items() if field.type is Rows else [("all", value)]:
                with replacing(snapshot.path / f"{field.name}.{part}.npy") as path, path.open("wb") as file:
                    np.save(file, array, allow_pickle=False)
        snapshot.write_record("registry", self.registry)

    @classmethod
    def load(cls, snapshot: Snapshot) -> "Matrix":
        """The arrays are mapped, so a query pays only for the rows that it reads."""

        def array(name: str, part: str = "all") -> Any:
            with snapshot.decoding(path := snapshot.path / f"{name}.{part}.npy", ValueError):
                return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))

        arrays: dict[str, Any] = {
            field.name: Rows(*(array(field.name, part) for part in Rows._fields))
            if field.type is Rows
            else array(field.name)
            for field in fields(cls)[1:]
        }
        return cls(snapshot.record("registry", Registry), **arrays)
