"""Embeddings of a shelf's texts: made once, kept in the database, and scanned in memory."""

import threading
from functools import lru_cache

import numpy as np
import sqlalchemy as sa

from stillroom.memory.embeddings import Embedder
from stillroom.memory.postings import Scores, Shelf, batches
from stillroom.source.secrets import mask
from stillroom.store.database import Database
from stillroom.store.tables.memory import memories, messages, vectors

RELATED = 0.3
"""The cosine below which a text that shares no word with the query is no match."""
_BATCH = 256
_SCANNED_AT_ONCE = 8192


class Vectors:
    def __init__(self, database: Database, shelf: Shelf, embedder: Embedder) -> None:
        self._database, self._embedder = database, embedder
        self._texts = messages if shelf.name == "messages" else memories
        self._place = {"namespace": shelf.namespace, "shelf": shelf.name, "model": embedder.name}
        self._here = [vectors.c[name] == value for name, value in self._place.items()]
        self._lock = threading.Lock()
        self._positions = np.empty(0, np.int64)
        self._matrix = embedder.embed([]).astype(np.int8)
        self._norms = np.empty(0, np.float32)

    def embed_some(self) -> bool:
        """Embed the next texts that have no vector; false when there were none."""
        texts = self._texts
        done = sa.select(sa.func.coalesce(sa.func.max(vectors.c.position), -1)).where(*self._here).scalar_subquery()
        waiting = sa.select(texts.c.position, texts.c.text).order_by(texts.c.position).limit(_BATCH)
        waiting = waiting.where(texts.c.namespace == self._place["namespace"], texts.c.position > done)
        with self._database.reading() as connection:
            rows = connection.execute(waiting).all()
        if not rows:
            return False
        embedded = self._embedder.embed([mask(row.text) for row in rows])
        small = np.round(embedded * (127 / np.abs(embedded).max(axis=1, keepdims=True))).astype(np.int8)
        made = {row.position: vector.tobytes() for row, vector in zip(rows, small, strict=True)}
        with self._database.writing() as connection:
            # Meanwhile a text may have been deleted, or embedded by someone else.
            if still := [position for position in connection.scalars(waiting) if position in made]:
                new = [{**self._place, "position": position, "vector": made[position]} for position in still]
                connection.execute(vectors.insert(), new)
        return True

    def cosines(self, query: str, size: int) -> Scores:
        """The query's cosine with the text at each position below `size`."""
        with self._lock:
            while self.embed_some():
                pass
            self._load()
            positions, matrix, norms = self._positions, self._matrix, self._norms
        asked, cosines = self._embedder.embed([query])[0], np.zeros(size, np.float32)
        for rows in batches(range(positions.searchsorted(size)), _SCANNED_AT_ONCE):
            part = slice(rows[0], rows[-1] + 1)
            cosines[positions[part]] = matrix[part].astype(np.float32) @ asked / norms[part]
        return cosines

    def _load(self) -> None:
        newer = vectors.c.position > int(self._positions.max(initial=-1))
        wanted = sa.select(vectors.c.position, vectors.c.vector).where(*self._here, newer).order_by(vectors.c.position)
        with self._database.reading() as connection:
            rows = connection.execute(wanted).all()
        if rows:
            new = np.frombuffer(b"".join(row.vector for row in rows), np.int8).reshape(len(rows), -1)
            self._positions = np.append(self._positions, [row.position for row in rows])
            self._matrix = np.concatenate([self._matrix, new])
            self._norms = np.append(self._norms, np.sqrt(np.einsum("ij,ij->i", new, new, dtype=np.float32)))


open_vectors = lru_cache(maxsize=32)(Vectors)
