"""An inverted index kept in the database itself.

So it is the same on SQLite and Postgres, commits with what it indexes, holds no statistic that crosses a namespace,
and a deletion takes the words out at once.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from struct import Struct
from typing import Any, Literal, TypeVar

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from stillroom.store.tables.memory import postings, vectors

T = TypeVar("T")
Positions = NDArray[np.int64]
Scores = NDArray[np.floating[Any]]

_BLOCK = 1 << 15
_ENTRY = np.dtype([("offset", "<u2"), ("count", "u1"), ("length", "<u2")])
_pack = Struct("<HBH").pack
_VALUES_IN_A_STATEMENT = 5000
_SATURATION = 1.2
_LENGTH_EFFECT = 0.5

_CHOSEN = sa.and_(
    postings.c.namespace == sa.bindparam("namespace"),
    postings.c.shelf == sa.bindparam("shelf"),
    postings.c.block.in_(sa.bindparam("blocks", expanding=True)),
    postings.c.term.in_(sa.bindparam("terms", expanding=True)),
)
_READ = sa.select(postings.c.term, postings.c.block, postings.c.entries).where(_CHOSEN)
_DELETE = postings.delete().where(_CHOSEN)


def batches(values: Sequence[T], size: int = _VALUES_IN_A_STATEMENT) -> Iterator[Sequence[T]]:
    return (values[start : start + size] for start in range(0, len(values), size))


@dataclass(frozen=True)
class Posting:
    """The texts that hold one term, in order of position."""

    positions: Positions
    counts: NDArray[np.uint8]
    lengths: NDArray[np.uint16]

    def counts_at(self, positions: Positions) -> Scores:
        found = np.minimum(np.searchsorted(self.positions, positions), len(self.positions) - 1)
        return np.where(self.positions[found] == positions, self.counts[found], 0).astype(np.float32)


@dataclass(frozen=True)
class Shelf:
    """One namespace's messages or memories. Texts are added in order of position."""

    namespace: str
    name: Literal["messages", "memories"]

    def add(self, connection: sa.Connection, texts: Mapping[int, Sequence[str]]) -> None:
        added: dict[int, dict[str, bytearray]] = defaultdict(lambda: defaultdict(bytearray))
        for position, terms in texts.items():
            entries, offset, length = added[position // _BLOCK], position % _BLOCK, min(len(terms), 0xFFFF)
            for term, count in Counter(terms).items():
                entries[term] += _pack(offset, min(count, 0xFF), length)
        for block, entries in added.items():
            known = self._take(connection, block, list(entries))
            self._put(connection, block, {term: known.get(term, b"") + new for term, new in entries.items()})

    def remove(self, connection: sa.Connection, texts: Mapping[int, Sequence[str]]) -> None:
        for block, group in groupby(sorted(texts), lambda position: position // _BLOCK):
            positions, kept = list(group), {}
            gone = np.zeros(_BLOCK, bool)
            gone[np.array(positions) % _BLOCK] = True
            terms = list({term for position in positions for term in texts[position]})
            for term, data in self._take(connection, block, terms).items():
                entries = np.frombuffer(data, _ENTRY)
                kept[term] = entries[~gone[entries["offset"]]].tobytes()
            self._put(connection, block, kept)
        here = (vectors.c.namespace == self.namespace, vectors.c.shelf == self.name)
        for batch in batches(list(texts)):
            connection.execute(vectors.delete().where(*here, vectors.c.position.in_(batch)))

    def read(self, connection: sa.Connection, terms: Sequence[str], size: int) -> dict[str, Posting]:
        """The postings of those terms that occur below position `size`."""
        found = {}
        chosen = self._choose(range(size // _BLOCK + 1), terms)
        for term, group in groupby(sorted(map(tuple, connection.execute(_READ, chosen).all())), lambda row: row[0]):
            _, blocks, data = zip(*group, strict=True)
            entries = np.frombuffer(b"".join(data), _ENTRY)
            starts = np.repeat(np.array(blocks) * _BLOCK, [len(part) // _ENTRY.itemsize for part in data])
            positions = starts + entries["offset"]
            if end := positions.searchsorted(size):
                found[term] = Posting(positions[:end], entries["count"][:end], entries["length"][:end])
        return found

    def _choose(self, blocks: Sequence[int], terms: Sequence[str]) -> dict[str, object]:
        return {"namespace": self.namespace, "shelf": self.name, "blocks": list(blocks), "terms": list(terms)}

    def _take(self, connection: sa.Connection, block: int, terms: list[str]) -> dict[str, bytes]:
        taken: dict[str, bytes] = {}
        for batch in batches(terms):
            chosen = self._choose([block], batch)
            taken.update((term, entries) for term, _, entries in connection.execute(_READ, chosen).all())
            connection.execute(_DELETE, chosen)
        return taken

    def _put(self, connection: sa.Connection, block: int, entries: Mapping[str, bytes]) -> None:
        place = {"namespace": self.namespace, "shelf": self.name, "block": block}
        if rows := [{**place, "term": term, "entries": data} for term, data in sorted(entries.items()) if data]:
            connection.execute(postings.insert(), rows)


def rarity(holders: Any, total: int) -> Any:
    """BM25's weight for a term that `holders` of `total` texts hold."""
    return np.log1p((total - holders + 0.5) / (holders + 0.5))


def saturated(counts: Any, relative_lengths: Any = 1.0) -> Any:
    """BM25's credit for a term's count in a text: 1 for once in a text of the usual length."""
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * relative_lengths)
    return counts / (counts + damping) * (_SATURATION + 1)


def bm25(found: Sequence[Posting], size: int, usual_length: float) -> tuple[Positions, Scores]:
    """Each position that holds any of the terms, and its score."""
    if not found:
        return np.empty(0, np.int64), np.empty(0)
    positions = np.concatenate([posting.positions for posting in found])
    scores = np.concatenate(
        [rarity(len(each.positions), size) * saturated(each.counts, each.lengths / usual_length) for each in found]
    )
    # A stable sort merges the sorted runs, and costs nothing for positions that hold no term.
    order = np.argsort(positions, kind="stable")
    positions = positions[order]
    firsts = np.flatnonzero(np.diff(positions, prepend=-1))
    return positions[firsts], np.add.reduceat(scores[order], firsts)


def best(positions: Positions, scores: Scores, limit: int) -> Positions:
    """The positions of the highest scores, best first, and the latest first among equals."""
    if len(scores) > limit:
        near = scores >= np.partition(scores, -limit)[-limit]
        positions, scores = positions[near], scores[near]
    return positions[np.lexsort((-positions, -scores))[:limit]]
