"""Recall over one matrix."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from stillroom.errors import UsageError
from stillroom.memory.embeddings import Embedder
from stillroom.resonance.assembler import Assembler
from stillroom.resonance.matrix import Matrix
from stillroom.resonance.model import BUDGET, Item, Recalled, Settings
from stillroom.resonance.rows import Floats, best_first
from stillroom.resonance.signals import Reading, mix, read_task
from stillroom.store.usage import PLANES, UsageEvent


class Resonance:
    """Ranks items for a task. A `Project` holds one for its repository; `build` makes one from plain data."""

    def __init__(self, matrix: Matrix, embedder: Embedder | None = None) -> None:
        self.matrix = matrix
        self._embedder = embedder if embedder and embedder.name == matrix.registry.embedder else None
        self._weights = np.array(matrix.registry.weights[self._embedder.name if self._embedder else ""], np.float32)

    @classmethod
    def build(
        cls,
        items: Iterable[Mapping[str, Any] | Item],
        history: Iterable[Mapping[str, Any]] = (),
        *,
        settings: Settings | None = None,
        embeddings: str | None = None,
    ) -> Resonance:
        """From `{"id", "text"}` items and `{"at", "task", "used"}` history, in memory. `embeddings` names a model."""
        from stillroom.resonance.activity import event_table
        from stillroom.resonance.build import Builder, Catalogue, in_matrix_order
        from stillroom.resonance.plain import from_records

        listed, events = from_records(items, history)
        embedder = Embedder(embeddings) if embeddings else None
        builder = Builder(
            Catalogue(in_matrix_order(listed)),
            event_table(events),
            settings or Settings(),
            embeddings or "",
            embedder.embed if embedder else None,
        )
        return cls(builder.build(), embedder)

    def rank(self, task: str, k: int = 5, planes: Collection[str] = ()) -> list[str]:
        """The ids of the `k` likeliest items, however unlikely."""
        _check(k, planes)
        registry = self.matrix.registry
        if not registry.keys or not task.strip():
            return []
        _, scores = self._score(task)
        for plane, (start, end) in registry.planes.items() if planes else ():
            if plane not in planes:
                scores[start:end] = -np.inf
        best = best_first(scores, k)
        return [registry.keys[place].partition(":")[2] for place in best[scores[best] > -np.inf].tolist()]

    def recall(
        self,
        task: str,
        k: int | None = None,
        planes: Collection[str] = (),
        *,
        in_use: Collection[str] = (),
        budget: int | None = None,
        latest: Sequence[UsageEvent] = (),
    ) -> list[Recalled]:
        """The relevant items, a few of each plane or at most `k` in all, within `budget` tokens, each with its reason.

        `in_use` holds the keys of nodes that are already open; `latest` is usage that the matrix has not seen yet.
        """
        _check(1 if k is None else k, planes)
        if not self.matrix.registry.keys or not task.strip():
            return []
        opened = [self.matrix.places[key] for key in in_use if key in self.matrix.places]
        context = np.bincount(opened, minlength=len(self.matrix.dead)) / len(opened) if opened else None
        assembler = Assembler(self.matrix, task, *self._score(task, context), in_use)
        return assembler.assemble(dict.fromkeys(planes or PLANES), k, BUDGET if budget is None else budget, latest)

    def _score(self, task: str, context: Floats | None = None) -> tuple[Reading, Floats]:
        vector = self._embedder.embed([task])[0] if self._embedder else None
        reading = read_task(self.matrix, task, context, vector)
        if self.matrix.registry.settings.ranking == "walk":
            return reading, np.log(reading.seeds + reading.spread + 1e-12)
        return reading, mix(self._weights, reading.signals)


def _check(k: int, planes: Collection[str]) -> None:
    if k < 1:
        raise UsageError(f"k is {k}; ask for at least 1 result")
    for plane in planes:
        if plane not in PLANES:
            raise UsageError(f"there is no plane `{plane}`; choose from {', '.join(PLANES)}")
