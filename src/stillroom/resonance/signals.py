"""What speaks for each node, given a task. A node's score is a weighted sum of these signals."""

from typing import NamedTuple

import numpy as np

from stillroom.resonance.matrix import NODE_FIELDS, TASK_FIELDS, Matrix
from stillroom.resonance.question import weigh_terms
from stillroom.resonance.rows import TINY, Floats, Indices, Selection, largest
from stillroom.resonance.walk import walk

PROFILES = ("paths", "contents", "skills")
"""What a matrix mostly holds: files that are known by name only, files with their text, or other things."""
DEFAULT_WEIGHTS = {
    # A weight for each of `PROFILES`; `benchmarks/recall_weights.py` derives them.
    "best_names": (1.52, 1.22, 3.13),
    "best_symbols": (0.0, 1.25, 0.0),
    "same_wording": (0.68, 1.6, -0.23),
    "spread": (2.38, 1.57, 5.97),
    "name": (1.06, 0.89, 1.41),
    "content": (0.0, 2.69, 1.0),
    "name_cover": (1.05, 0.72, 0.33),
    "votes": (0.73, 0.42, 0.94),
    "kind": (0.19, 0.25, 0.3),
    "folder": (0.23, 0.15, 0.3),
    "unused": (0.24, 0.27, 1.32),
    "recent_use": (0.15, 0.16, 0.14),
    "kind_use": (0.26, 0.52, 0.1),
    "folder_use": (0.11, 0.02, 0.1),
    "plane_use": (1.0, 1.0, 1.0),
    "meaning": (2.0, 2.0, 4.0),
    "same_meaning": (1.0, 1.0, 1.0),
}
"""In the order of the signals' rows. The last two are there only with embeddings."""
LEXICAL_SIGNALS = len(DEFAULT_WEIGHTS) - 2
VOTERS = 40
_VOTE_SCALE = 100


class Reading(NamedTuple):
    """One task against one matrix."""

    signals: Floats
    """A row for each signal, a column for each node."""
    seeds: Floats
    spread: Floats
    voters: Indices
    likeness: Floats
    """Each voter's cosine with the task."""
    matches: Floats
    """A row for each of `NODE_FIELDS`."""
    asked: dict[int, float]
    terms: Indices
    known: Floats
    """The weights of `asked`, at zero for the terms that the matrix does not hold."""
    postings: Selection


def read_task(matrix: Matrix, task: str, context: Floats | None = None, vector: Floats | None = None) -> Reading:
    """`context` is the weight of each node that is already in use, and `vector` the task's embedding."""
    settings, size, tasks = matrix.registry.settings, len(matrix.dead), len(matrix.task_weights)
    asked = weigh_terms(task)
    ids = np.array(list(asked), np.uint32)
    terms = matrix.terms.searchsorted(ids)
    known = np.array(list(asked.values())) * (matrix.terms.take(terms) == ids)
    tasks_at = len(NODE_FIELDS) * size
    groups_at = tasks_at + len(TASK_FIELDS) * tasks
    postings = matrix.postings.select(terms, groups_at + matrix.registry.groups)
    found = postings.combine(known)
    matches = found[:tasks_at].reshape(len(NODE_FIELDS), size)
    resemblance, wording = found[tasks_at : tasks_at + tasks], found[tasks_at + tasks : groups_at]

    strength = _cube(resemblance) * matrix.task_weights
    voters = largest(strength, VOTERS)
    ballots, strength = matrix.task_nodes.select(voters, size), strength.take(voters)
    rarities = known * matrix.rarity.take(terms)
    likeness = wording.take(voters) / (float(rarities @ rarities) ** 0.5 + TINY)
    votes = ballots.combine(_shares(strength))

    # Cubing leaves the weight with the best few matches.
    best = _cube(matches[:2])
    best /= best.sum(axis=1, keepdims=True) + TINY
    text = _shares(matches[0] if settings.ranking == "walk" else best[0] * best[0])
    seeds = text if settings.ranking == "walk" else text * matrix.company
    seeds = (1 - settings.vote_share) * seeds + votes * (settings.vote_share / (votes.sum() + TINY))
    if context is not None:
        seeds += context
    spread = walk(matrix, seeds, settings)

    signals = np.empty((LEXICAL_SIGNALS if vector is None else len(DEFAULT_WEIGHTS), size), np.float32)
    signals[:2] = best
    signals[2] = ballots.combine(_cube(likeness) * matrix.task_weights.take(voters))
    signals[3] = spread
    np.sqrt(signals[:4], out=signals[:4])
    signals[4:6] = matches[::2] / (matches[::2].max(axis=1, keepdims=True) + TINY)
    signals[6] = matches[3]
    signals[7] = np.log1p((votes * _VOTE_SCALE).astype(np.float32))
    signals[8:10] = (found[groups_at:] / (sum(asked.values()) + 1) ** 0.5).take(matrix.groups)
    signals[10:LEXICAL_SIGNALS] = matrix.priors
    if vector is not None:
        signals[LEXICAL_SIGNALS:] = _meaning(matrix, vector)
    return Reading(signals, seeds, spread, voters, likeness, matches, asked, terms, known, postings)


def mix(weights: Floats, signals: Floats) -> Floats:
    # BLAS would share this out among threads, which on a busy machine takes many times longer.
    return np.asarray(np.einsum("s,sn->n", weights, signals))


def _meaning(matrix: Matrix, vector: Floats) -> tuple[Floats, Floats]:
    size = len(matrix.dead)
    cosines = np.maximum(matrix.vectors @ vector, 0)
    voters = largest(cosines[size:], VOTERS)
    strength = _cube(_cube(cosines[size:][voters])) * matrix.task_weights[voters]
    return cosines[:size], np.sqrt(matrix.task_nodes.select(voters, size).combine(_shares(strength)))


def _cube(values: Floats) -> Floats:
    return values * values * values


def _shares(values: Floats) -> Floats:
    return values / (float(values.sum()) + TINY)
