"""Fits the mix of signals to tasks whose answers are known: softmax regression, held near the default weights."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from stillroom.resonance.rows import Floats, Indices, largest
from stillroom.resonance.signals import DEFAULT_WEIGHTS, PROFILES, mix

CANDIDATES = 100
PULL_TO_DEFAULTS = 10.0
_NEWTON_STEPS = 5
_SMALLEST_STEP = 1e-3


class Examples(NamedTuple):
    signals: Floats
    """Task by candidate by signal."""
    answers: Floats
    """Each candidate's share of what the task used."""

    @classmethod
    def of(cls, cases: Iterable[tuple[Floats, Indices]], eligible: Indices, defaults: Floats) -> "Examples":
        """From each task's signals and the nodes that it used. The defaults choose its candidates."""
        signals, answers = [], []
        for table, used in cases:
            scores = mix(defaults[: len(table)], table)
            candidates = eligible[largest(scores[eligible], CANDIDATES)]
            signals.append(table[:, candidates].T)
            answers.append((candidates[:, None] == used).sum(axis=1) / len(used))
        return cls(np.array(signals), np.array(answers, np.float32))


def default_weights(profile: str) -> Floats:
    return np.array([weights[PROFILES.index(profile)] for weights in DEFAULT_WEIGHTS.values()], np.float32)


def fit_weights(examples: Examples, defaults: Floats, pull: float = PULL_TO_DEFAULTS) -> Floats:
    """Weights for as many signals as there are defaults, by Newton's method."""
    weights, count = defaults, len(defaults)
    signals, answers = np.ascontiguousarray(examples.signals[:, :, :count]), examples.answers
    flat, found = signals.reshape(-1, count), answers.sum(axis=1, keepdims=True)

    def judge(weights: Floats) -> tuple[float, Floats]:
        scores = (flat @ weights).reshape(answers.shape)
        scores -= scores.max(axis=1, keepdims=True)
        scores -= np.log(np.exp(scores).sum(axis=1, keepdims=True))
        return float(pull / 2 * np.square(weights - defaults).sum() - (answers * scores).sum()), np.exp(scores)

    loss, chances = judge(weights)
    for _ in range(_NEWTON_STEPS):
        expected, means = chances * found, (chances[:, None, :] @ signals)[:, 0]
        gradient = (expected - answers).ravel() @ flat + pull * (weights - defaults)
        curvature = (flat * expected.reshape(-1, 1)).T @ flat - (means * found).T @ means + pull * np.eye(count)
        step: Floats = np.linalg.solve(curvature, gradient).astype(np.float32)
        while (trial := judge(weights - step))[0] > loss:
            if np.abs(step := step / 2).max() < _SMALLEST_STEP:
                return weights
        weights, (loss, chances) = weights - step, trial
    return weights
