"""Finds and ranks memories."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import sqlalchemy as sa

from stillroom.memory.embeddings import Embedder
from stillroom.memory.model import MAX_IMPORTANCE, Memory
from stillroom.memory.namespaces import read_counters
from stillroom.memory.postings import Positions, Scores, Shelf, batches, best, bm25, rarity, saturated
from stillroom.memory.records import ACTIVE, SELECT_MEMORIES, mark_used, read_memories
from stillroom.memory.times import DAY, now
from stillroom.memory.vectors import RELATED, open_vectors
from stillroom.memory.words import words
from stillroom.store.database import Database
from stillroom.store.tables.memory import memories

COSINE_SHARE = 0.6
RECENCY_HALF_LIFE = 7 * DAY
_USUAL_LENGTH = 10
_MOST_TERMS = 200
_FIRST_FETCH = 16
_PROMPT_CANDIDATES = 200


def nearest_memories(connection: sa.Connection, namespace: str, text: str, limit: int) -> list[Memory]:
    """The memories with the most like words. An archived one is among them, since a repeat brings it back."""
    positions, scores, _ = _lexical(connection, namespace, text)
    hits = _fetch(connection, namespace, positions, scores, limit, [memories.c.state != "superseded"])
    return [memory for memory, _ in hits]


def search_memories(
    database: Database,
    namespace: str,
    query: str,
    limit: int,
    conditions: Sequence[sa.ColumnElement[bool]] = (ACTIVE,),
    embedder: Embedder | None = None,
) -> list[tuple[Memory, float]]:
    """The most relevant of the memories that meet the conditions, each with a score from 0 to 1."""
    with database.reading() as connection:
        positions, scores, size = _lexical(connection, namespace, query)
    if embedder and size:
        lexical = np.zeros(size)
        lexical[positions] = scores
        cosines = open_vectors(database, Shelf(namespace, "memories"), embedder).cosines(query, size)
        positions = np.flatnonzero((lexical > 0) | (cosines >= RELATED))
        scores = _blend(lexical, cosines)[positions]
    with database.reading() as connection:
        return _fetch(connection, namespace, positions, scores, limit, conditions)


def _lexical(connection: sa.Connection, namespace: str, query: str) -> tuple[Positions, Scores, int]:
    state, terms = read_counters(connection, namespace), list(dict.fromkeys(words(query)))[:_MOST_TERMS]
    size = state.next_memory if state else 0
    found = Shelf(namespace, "memories").read(connection, terms, size)
    positions, scores = bm25(list(found.values()), size, _USUAL_LENGTH)
    holders = [len(found[term].positions) if term in found else 0 for term in terms]
    return positions, _as_share(scores, holders, size), size


def _as_share(scores: Scores, holders: Sequence[int], size: int) -> Scores:
    """BM25 on a scale of 0 to 1, on which holding each of the query's terms once comes near the top."""
    ideal = sum(rarity(max(1, count), max(1, size)) for count in holders)
    return np.tanh(1.5 * scores / (ideal or 1))


def _blend(lexical: Scores, cosines: Scores) -> Scores:
    return COSINE_SHARE * np.maximum(cosines, 0) + (1 - COSINE_SHARE) * lexical


def _fetch(
    connection: sa.Connection,
    namespace: str,
    positions: Positions,
    scores: Scores,
    limit: int,
    conditions: Sequence[sa.ColumnElement[bool]],
) -> list[tuple[Memory, float]]:
    """Walk down the ranking until enough memories meet the conditions."""
    hits: list[tuple[Memory, float]] = []
    seen, reach = 0, max(limit, _FIRST_FETCH)
    while len(hits) < limit and seen < len(positions):
        for batch in batches(best(positions, scores, reach)[seen:].tolist()):
            chosen = SELECT_MEMORIES.where(
                memories.c.namespace == namespace, memories.c.position.in_(batch), *conditions
            )
            found = {memory.position: memory for memory in read_memories(connection, chosen)}
            hits += [(found[at], float(scores[positions.searchsorted(at)])) for at in batch if at in found]
        seen, reach = reach, reach * 8
    return hits[:limit]


def relevance(query: str, texts: Sequence[str], embedder: Embedder | None = None) -> list[float]:
    """One scale, from 0 to 1, for texts that come from different indexes or from none."""
    if not texts:
        return []
    terms, counted = list(dict.fromkeys(words(query))), [Counter(words(text, characters=True)) for text in texts]
    counts = np.array([[text[term] for term in terms] for text in counted], float)
    lengths = np.array([[text.total()] for text in counted], float)
    lengths /= max(_USUAL_LENGTH, lengths.mean())
    holders = np.count_nonzero(counts, axis=0)
    scores = _as_share(saturated(counts, lengths) @ rarity(holders, len(texts)), holders.tolist(), len(texts))
    if embedder:
        cosines = embedder.embed(texts) @ embedder.embed([query])[0]
        scores = np.where((scores > 0) | (cosines >= RELATED), _blend(scores, cosines), 0)
    return [float(score) for score in scores]


def memories_for_prompt(
    database: Database, namespaces: Sequence[str], text: str, limit: int, embedder: Embedder | None = None
) -> list[Memory]:
    """What a prompt about `text` should carry, by recency, importance and relevance. They count as used."""
    moment, relevant = now(), {}
    for namespace in namespaces:
        hits = search_memories(database, namespace, text, _PROMPT_CANDIDATES, embedder=embedder)
        relevant.update({memory.id: (memory, score) for memory, score in hits})

    def rank(memory: Memory, relevance: float) -> float:
        recency: float = 0.5 ** (max(0, moment - memory.used_at) / RECENCY_HALF_LIFE)
        return 0.2 * recency + 0.3 * memory.importance / MAX_IMPORTANCE + 0.5 * relevance

    with database.writing() as connection:
        active = SELECT_MEMORIES.where(memories.c.namespace.in_(namespaces), ACTIVE)
        weighty = active.order_by(memories.c.importance.desc(), memories.c.used_at.desc()).limit(_PROMPT_CANDIDATES)
        for memory in read_memories(connection, weighty):
            relevant.setdefault(memory.id, (memory, 0.0))
        chosen = [memory for memory, _ in sorted(relevant.values(), key=lambda pair: -rank(*pair))[:limit]]
        mark_used(connection, [memory.id for memory in chosen], moment)
    return chosen
