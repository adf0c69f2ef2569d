"""Compressed sparse rows on bare numpy: a query reads a few of them, and importing scipy would double its start."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]

TINY = 1e-30
"""Added to a divisor that may be zero."""


class Rows(NamedTuple):
    starts: Indices
    columns: Indices
    values: Floats

    @classmethod
    def of(cls, matrix: csr_array) -> Rows:
        return cls(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data.astype(np.float32))

    def to_scipy(self, width: int) -> csr_array:
        from scipy.sparse import csr_array

        return csr_array((self.values, self.columns, self.starts), shape=(len(self.starts) - 1, width), copy=True)

    def row(self, row: int) -> tuple[Indices, Floats]:
        span = slice(self.starts[row], self.starts[row + 1])
        return self.columns[span], self.values[span]

    def select(self, rows: Indices, width: int) -> Selection:
        ends = self.starts[1:].take(rows)
        lengths = ends - self.starts.take(rows)
        places = (ends - lengths.cumsum()).repeat(lengths)
        places += np.arange(len(places))
        return Selection(lengths, self.columns.take(places), self.values.take(places), width)


class Selection(NamedTuple):
    """Some rows, end to end."""

    lengths: Indices
    columns: Indices
    values: Floats
    width: int

    def unweighted(self) -> Selection:
        return self._replace(values=np.sign(self.values))

    def combine(self, weights: Floats) -> Floats:
        """Their weighted sum, as a dense vector."""
        total = np.bincount(self.columns, weights.repeat(self.lengths) * self.values, self.width)
        return total.astype(np.float64, copy=False)


def largest(values: Floats, count: int) -> Indices:
    """The places of the largest values, in no order."""
    return values.argpartition(-count)[-count:] if len(values) > count else np.arange(len(values))


def best_first(values: Floats, count: int) -> Indices:
    places = largest(values, count)
    places.sort()
    return places[(-values[places]).argsort(kind="stable")]
