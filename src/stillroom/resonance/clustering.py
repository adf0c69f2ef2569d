"""Finds the groups of nodes that are used together, and names them."""

import re
from collections import Counter
from math import log

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from stillroom.memory.words import STOP_WORDS
from stillroom.resonance.links import row_numbers
from stillroom.resonance.matrix import Matrix
from stillroom.resonance.model import Cluster
from stillroom.resonance.rows import TINY, Indices

MAX_CLUSTERS = 200
_LEAST_AFFINITY = (0.0, 0.06, 0.1)
_NAMING_MEMBERS = 40
_NAME_WORDS = 3
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+\d*|[^\W\d_a-zA-Z]+")
_EXTENSION = re.compile(r"(?<=\w)\.\w+$")
_COMMONPLACE = frozenset({"src", "lib", "index", "init", "main", "mod", "test", "tests", "spec"}) | STOP_WORDS


def find_clusters(matrix: Matrix, uses: Indices) -> list[Cluster]:
    """The most used first, each with its members in that order. A node without an edge is in none."""
    size, keys = len(uses), matrix.registry.keys
    if not len(matrix.transitions.values):
        return []
    labels = _labels(matrix.transitions.to_scipy(size))
    order = np.lexsort((-uses, labels))
    groups = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    weights = np.bincount(labels, uses + 0.01) * (np.bincount(labels) > 1)
    chosen = [groups[label].tolist() for label in (-weights).argsort(kind="stable")[:MAX_CLUSTERS] if weights[label]]
    names = _names([_word_weights(matrix, members[:_NAMING_MEMBERS], uses) for members in chosen])
    return [Cluster(name, [keys[place] for place in members]) for name, members in zip(names, chosen, strict=True)]


def _labels(weights: csr_array) -> Indices:
    """In each round every group joins its closest, if that is close enough, and closer than by chance.

    Closeness is divided by both groups' total weights, so a file that every commit touches draws in nothing.
    """
    weights = csr_array(weights + weights.T)
    labels: Indices = np.arange(weights.shape[0])
    for least in _LEAST_AFFINITY:
        size, rows = weights.shape[0], row_numbers(weights)
        scale = 1 / np.sqrt(weights.sum(axis=1) + TINY)
        scales = scale[rows] * scale[weights.indices]
        affinity = weights.data * scales * (rows != weights.indices)
        affinity[weights.data * weights.data.sum() * scales**2 <= 1] = 0
        best = np.zeros(size, affinity.dtype)
        np.maximum.at(best, rows, affinity)
        joins = np.flatnonzero((affinity == best[rows]) & (affinity > least))
        joins = joins[np.unique(rows[joins], return_index=True)[1]]
        ends = (rows[joins], weights.indices[joins])
        count, merged = connected_components(csr_array((affinity[joins], ends), shape=weights.shape), directed=False)
        labels = merged[labels]
        weights = csr_array((weights.data, (merged[rows], merged[weights.indices])), shape=(count, count))
    return labels


def _word_weights(matrix: Matrix, members: list[int], uses: Indices) -> dict[str, float]:
    weights: dict[str, float] = {}
    for place in members:
        plane, _, name = matrix.registry.keys[place].partition(":")
        text = _EXTENSION.sub("", name) if plane in ("file", "skill") else matrix.registry.summaries.get(place, "")
        found = [word for word in map(str.lower, _WORD.findall(text)) if len(word) > 1 and word not in _COMMONPLACE]
        for word in dict.fromkeys(found or [name.rpartition("/")[2]]):
            weights[word] = weights.get(word, 0) + log(2 + uses[place]) / max(1, len(found)) ** 0.5
    return weights


def _names(vocabularies: list[dict[str, float]]) -> list[str]:
    """The words that set each cluster apart."""
    holders = Counter(word for vocabulary in vocabularies for word in vocabulary)
    names, taken = [], Counter[str]()
    for vocabulary in vocabularies:
        telling = {word: weight * log(1 + len(vocabularies) / holders[word]) for word, weight in vocabulary.items()}
        # A folder that most files share is in every cluster, and outweighs any rarer word.
        own = [word for word in telling if holders[word] <= max(2, len(vocabularies) / 3)] or telling
        name = ", ".join(sorted(own, key=telling.__getitem__, reverse=True)[:_NAME_WORDS])
        taken[name] += 1
        names.append(name if taken[name] == 1 else f"{name} ({taken[name]})")
    return names
