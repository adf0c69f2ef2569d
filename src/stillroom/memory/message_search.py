"""Ranks messages for a query by their words and by their place in the talk."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from stillroom.memory.dates import asks_when, named_period
from stillroom.memory.embeddings import Embedder
from stillroom.memory.message_index import NONE, SPEAKER, Outline, current_outline
from stillroom.memory.messages import MESSAGE_COLUMNS, find_session
from stillroom.memory.model import ALWAYS, Message, Window
from stillroom.memory.packaged import packaged
from stillroom.memory.postings import Positions, Posting, Scores, Shelf, batches, best, bm25, rarity, saturated
from stillroom.memory.times import DAY
from stillroom.memory.vectors import RELATED, open_vectors
from stillroom.memory.words import words
from stillroom.store.database import Database
from stillroom.store.tables.memory import messages

_POOL = 400
_NEARBY = np.array([0.3, 0.6, 1.0, 0.3, 0.15], np.float32)
"""How much a term counts from two messages before to two after."""
_DATE_SLACK = 4 * DAY
_FETCH = sa.select(messages.c.position, *MESSAGE_COLUMNS).where(
    messages.c.namespace == sa.bindparam("namespace"),
    messages.c.position.in_(sa.bindparam("positions", expanding=True)),
)


@dataclass(frozen=True)
class Evidence:
    """The messages that may answer a query, and each kind of evidence for them."""

    positions: Positions
    signals: dict[str, Any]


def search_messages(
    database: Database,
    namespace: str,
    query: str,
    limit: int = 5,
    session: str | None = None,
    window: Window = ALWAYS,
    embedder: Embedder | None = None,
) -> list[tuple[Message, float]]:
    """The best messages as they were sent, each with a score from 0 to 1."""
    evidence = gather_evidence(database, namespace, query, session, window, embedder)
    if evidence is None:
        return []
    weights = packaged("ranking")["with_embeddings" if embedder else "words_alone"]
    totals = np.array(list(weights.values())) @ np.array([evidence.signals[name] for name in weights])
    shares = np.exp(totals - totals.max())
    scores = dict(zip(evidence.positions.tolist(), (shares / shares.sum()).tolist(), strict=True))
    hits: list[tuple[Message, float]] = []
    with database.reading() as connection:
        # A deleted message keeps its place in the outline, so a batch may come back short.
        for batch in batches(best(evidence.positions, totals, len(totals)).tolist(), limit):
            rows = connection.execute(_FETCH, {"namespace": namespace, "positions": batch}).all()
            found = {position: Message(*fields) for position, *fields in rows}
            hits += [(found[position], scores[position]) for position in batch if position in found]
            if len(hits) >= limit:
                break
    return hits[:limit]


def gather_evidence(
    database: Database,
    namespace: str,
    query: str,
    session: str | None = None,
    window: Window = ALWAYS,
    embedder: Embedder | None = None,
) -> Evidence | None:
    if (outline := current_outline(database, namespace)) is None:
        return None
    entries, shelf, terms = outline.entries, Shelf(namespace, "messages"), list(dict.fromkeys(words(query)))
    with database.reading() as connection:
        chosen = None if session is None else find_session(connection, namespace, session)
        found = shelf.read(connection, [*terms, *(SPEAKER + term for term in terms)], len(entries))
    if session is not None and chosen is None:
        return None

    def allowed(positions: Positions) -> NDArray[np.bool_]:
        kept = np.ones(len(positions), bool) if chosen is None else entries["session"][positions] == chosen.id
        return kept if window == ALWAYS else kept & _within(entries["at"][positions], window)

    speakers = [found.pop(term) for term in list(found) if term.startswith(SPEAKER)]
    matches, scores = bm25(list(found.values()), len(entries), outline.usual_length)
    kept = allowed(matches)
    seeds = best(matches[kept], scores[kept], _POOL)
    cosines = open_vectors(database, shelf, embedder).cosines(query, len(entries)) if embedder else None
    if cosines is not None:
        related = np.flatnonzero(cosines >= RELATED)
        related = related[allowed(related)]
        seeds = np.union1d(seeds, best(related, cosines[related], _POOL))
    if not len(seeds):
        return None
    # A message that shares nothing with the query is a hit only as the reply to a question that does.
    near = _surroundings(entries, seeds)
    is_match = matches.take(matches.searchsorted(near), mode="clip") == near if len(matches) else False
    pool = np.unique(np.concatenate([seeds, near[is_match].ravel(), near[3][entries["asks"][seeds]]]))
    pool = pool[(pool != NONE) & allowed(pool)]
    around = _surroundings(entries, pool)
    signals = _word_signals(outline, found, around) | _manner_signals(entries, query, speakers, around)
    return Evidence(pool, signals if cosines is None else signals | _meaning_signals(cosines, around))


def _surroundings(entries: NDArray[Any], positions: Positions) -> Positions:
    """Five rows: the two messages before each position in its session, itself, and the two after."""

    def step(start: Positions, direction: str) -> Positions:
        reached = entries[direction][start]
        return np.where((start == NONE) | (reached >= len(entries)), NONE, reached)

    before, after = step(positions, "previous"), step(positions, "next")
    return np.array([step(before, "previous"), before, positions, after, step(after, "next")])


def _word_signals(outline: Outline, found: Mapping[str, Posting], around: Positions) -> dict[str, Any]:
    entries, pool = outline.entries, around[2]
    lengths = np.where(around == NONE, 0, entries["length"][around]) / outline.usual_length
    each, nearby, sitting, covered = np.zeros(around.shape), *np.zeros((3, len(pool)))
    sittings, sitting_of = np.unique(_sittings(entries, pool), return_inverse=True)
    for posting in found.values():
        weight, counts = rarity(len(posting.positions), len(entries)), posting.counts_at(around)
        each += weight * saturated(counts, lengths)
        nearby += weight * saturated(_NEARBY @ counts)
        covered += weight * counts.any(axis=0)
        held = np.sort(_sittings(entries, posting.positions), kind="stable")
        in_sitting = held.searchsorted(sittings, "right") - held.searchsorted(sittings)
        sitting += weight * saturated(in_sitting)[sitting_of]
    top = each.max() or 1
    return {
        "own": each[2] / top,
        "two_before": each[0] / top,
        "before": each[1] / top,
        "question_before": each[1] / top * entries["asks"][around[1]],
        "after": each[3] / top,
        "two_after": each[4] / top,
        "nearby": nearby / (nearby.max() or 1),
        "covered": covered / (covered.max() or 1),
        "sitting": sitting / (sitting.max() or 1),
    }


def _manner_signals(entries: NDArray[Any], query: str, speakers: list[Posting], around: Positions) -> dict[str, Any]:
    pool, own = around[2], entries[around[2]]
    dated = np.zeros(len(pool), bool)
    if period := named_period(query, int(own["at"].max())):
        # People tell of a day soon after it.
        dated = _within(own["at"], Window(period.start - DAY, period.end + _DATE_SLACK))
    return {
        "speaker": np.any([np.zeros(len(pool)), *(speaker.counts_at(pool) for speaker in speakers)], axis=0),
        "named_date": dated,
        "tells_when": own["dated"] & asks_when(query),
        "dated": own["dated"],
        "personal": own["personal"],
        "asks": own["asks"],
        "answers": (around[1] != NONE) & entries["asks"][around[1]],
        "opens": around[0] == NONE,
        "length": np.log1p(np.minimum(own["length"], 40.0)),
    }


def _meaning_signals(cosines: Scores, around: Positions) -> dict[str, Any]:
    each = np.where(around == NONE, cosines[around[2]].mean(), cosines[around])
    return {
        "meaning": each[2],
        "meaning_two_before": each[0],
        "meaning_before": each[1],
        "meaning_after": each[3],
        "meaning_nearby": each.max(axis=0),
    }


def _sittings(entries: NDArray[Any], positions: Positions) -> Positions:
    """A number that the messages of one session and day share."""
    sittings: Positions = (entries["session"][positions].astype(np.int64) << 24) + entries["at"][positions] // DAY
    return sittings


def _within(times: NDArray[Any], window: Window) -> NDArray[np.bool_]:
    return (times >= window.start) & (times <= window.end)
