"""The baselines: BM25, and the original algorithm written plainly on scipy with its original constants."""

import re
from collections import Counter, defaultdict
from datetime import datetime
from itertools import permutations

import numpy as np
from scipy import sparse

ALPHA, BETA, GAMMA, TOLERANCE = 0.85, 0.9, 0.99, 1e-6
STOP_WORDS = {
    "a",
    "an",
    "and",
    "are",
    "can",
    "could",
    "for",
    "i",
    "in",
    "is",
    "it",
    "me",
    "my",
    "of",
    "on",
    "the",
    "to",
}


def tokens(text):
    found = (word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", text))
    return [word.removesuffix("s") for word in found if word not in STOP_WORDS]


class BM25:
    def __init__(self, items):
        self.ids, self.vocabulary = [item["id"] for item in items], {}
        entries = [
            (row, self.vocabulary.setdefault(word, len(self.vocabulary)), count)
            for row, item in enumerate(items)
            for word, count in Counter(tokens(item["text"])).items()
        ]
        rows, columns, counts = np.array(entries).T
        lengths, holders = np.bincount(rows, counts), np.bincount(columns)
        rarity = np.log1p((len(items) - holders + 0.5) / (holders + 0.5))
        values = rarity[columns] * counts * 2.2 / (counts + 1.2 * (0.25 + 0.75 * lengths[rows] / lengths.mean()))
        self.index = sparse.csr_array((values, (columns, rows)), shape=(len(self.vocabulary), len(items)))

    def scores(self, task):
        known = [self.vocabulary[word] for word in set(tokens(task)) if word in self.vocabulary]
        return self.index[known].sum(axis=0)

    def rank(self, task, k=5):
        return [self.ids[place] for place in np.argsort(-self.scores(task), kind="stable")[:k]]


class PageRank(BM25):
    """The best text matches, walked to convergence over a row-stochastic matrix."""

    def __init__(self, items, matrix):
        super().__init__(items)
        self.backward = sparse.csr_array(matrix.T, dtype=np.float64)
        self.dead = np.flatnonzero(matrix.sum(axis=1) == 0)

    def scores(self, task):
        match = super().scores(task) ** 3
        if not match.any():
            return match
        visits = start = match / match.sum()
        while True:
            spread = self.backward @ visits + visits[self.dead].sum() / len(visits)
            visits, before = ALPHA * spread + (1 - ALPHA) * start, visits
            if np.abs(visits - before).sum() < TOLERANCE:
                return visits


def co_use(places, history):
    pairs = [(places[one], places[other]) for entry in history for one, other in permutations(entry["used"], 2)]
    rows, columns = np.array(pairs, int).reshape(-1, 2).T
    return sparse.csr_array((np.ones(len(pairs)), (rows, columns)), shape=(len(places), len(places)))


def normalised(weights):
    sums = weights.sum(axis=1)
    return sparse.diags_array(np.divide(1, sums, out=np.zeros_like(sums), where=sums > 0)) @ weights


def plain_pagerank(items, history):
    """Over bare co-use counts."""
    return PageRank(items, normalised(co_use({item["id"]: place for place, item in enumerate(items)}, history)))


def original_matrix(items, history):
    """A step a day, then the hub penalty, the cross-plane discount and row normalisation. No item has a cold start."""
    places = {item["id"]: place for place, item in enumerate(items)}
    days = defaultdict(list)
    for entry in history:
        days[datetime.fromisoformat(entry["at"]).toordinal()].append(entry)
    cold = weights = sparse.csr_array((len(items), len(items)))
    for day in range(min(days), max(days) + 1):
        weights = GAMMA * (BETA * weights + (1 - BETA) * co_use(places, days[day])) + (1 - GAMMA) * cold
    frequency = np.bincount([places[name] for entry in history for name in entry["used"]], minlength=len(items))
    weights = (weights @ sparse.diags_array(1 / np.log1p(np.maximum(frequency, 1)))).tocoo()
    planes = np.array([item["plane"] for item in items])
    weights.data[planes[weights.row] != planes[weights.col]] *= 0.5
    return normalised(weights.tocsr())
