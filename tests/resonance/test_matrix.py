"""The matrix and the walk, against the formulas written out densely."""

from itertools import permutations

import msgspec
import numpy as np
import pytest

from stillroom.resonance.activity import event_table
from stillroom.resonance.build import Builder, Catalogue, in_matrix_order
from stillroom.resonance.clustering import find_clusters
from stillroom.resonance.model import ORIGINAL, Item, Settings
from stillroom.resonance.walk import solve, walk
from stillroom.store.usage import PLANES, UsageEvent

DAY = 86_400


def build(items, events=(), settings=None):
    return Builder(Catalogue(in_matrix_order(items)), event_table(events), settings or Settings()).build()


def dense(matrix):
    return matrix.transitions.to_scipy(len(matrix.dead)).toarray()


def edges(matrix):
    names = [key.partition(":")[2] for key in matrix.registry.keys]
    return {names[one] + names[other]: weight for (one, other), weight in np.ndenumerate(dense(matrix)) if weight}


def random_world(seed, conversations=True):
    chance = np.random.default_rng(seed)
    size = int(chance.integers(2, 30))
    items = in_matrix_order([Item(f"n{at}", plane=PLANES[chance.integers(4)]) for at in range(size)])
    events = [
        UsageEvent(
            float(chance.integers(12) * DAY + chance.integers(200)),
            tuple(items[at].key for at in chance.permutation(size - 1)[: chance.integers(1, 5)]),
            f"task {chance.integers(5)}",
            chance.choice(["", "one", "two"]) if conversations else "",
        )
        for _ in range(chance.integers(1, 60))
    ]
    return items, events


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.parametrize("settings", [Settings(), ORIGINAL], ids=["defaults", "original"])
def test_rows_sum_to_one_and_dead_rows_are_not_stored(seed, settings):
    matrix = build(*random_world(seed), settings)
    assert dense(matrix).sum(axis=1) == pytest.approx(1 - matrix.dead, abs=1e-6)
    assert matrix.dead[-1] == 1
    assert not dense(matrix).diagonal().any()
    assert matrix.row_sum_error() < 1e-6


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("threshold", [1e9, 0.05], ids=["steady", "drifting"])
def test_the_unrolled_decay_equals_a_step_a_day(seed, threshold):
    items, events = random_world(seed, conversations=False)
    items[0] = msgspec.structs.replace(items[0], tags=("t",))
    items[1] = msgspec.structs.replace(items[1], tags=("T",))
    settings = msgspec.structs.replace(ORIGINAL, drift_threshold=threshold, isolated_weight=0)
    places, size, gamma = {item.key: at for at, item in enumerate(items)}, len(items), settings.gamma
    cold = np.zeros((size, size))
    cold[0, 1] = cold[1, 0] = 0.2
    weights, drift, uses = cold * (1 - gamma) / (1 - gamma * settings.beta), 0, np.zeros(size)
    days = [int(event.at // DAY) for event in events]
    for day in range(min(days), max(days) + 1):
        change, today = np.zeros((size, size)), np.zeros(size)
        for event in (event for event in events if event.at // DAY == day):
            today[[places[key] for key in event.used]] += 1
            for one, other in permutations(event.used, 2):
                change[places[one], places[other]] += 1 / (len(event.used) - 1)
        beta = settings.drifting_beta if drift > threshold else settings.beta
        weights = gamma * (beta * weights + (1 - beta) * change) + (1 - gamma) * cold
        drift, uses = gamma * (beta * drift + (1 - beta) * today.mean()), uses + today
    planes = np.array([item.plane for item in items])
    weights *= np.where(planes[:, None] == planes, 1, 0.5) / np.log1p(np.maximum(uses, 1))
    expected = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
    assert dense(build(items, events, settings)) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("alpha", [0.3, 0.85])
def test_the_iteration_agrees_with_the_solver(seed, alpha):
    matrix = build(*random_world(seed))
    size = len(matrix.dead)
    seeds = np.random.default_rng(seed).dirichlet(np.full(size, 0.2))
    stochastic = dense(matrix) + matrix.dead[:, None] / size
    exact = np.linalg.solve(np.eye(size) - alpha * stochastic.T, seeds) - seeds
    assert walk(matrix, seeds, Settings(alpha=alpha, tolerance=1e-10, max_steps=1000)) == pytest.approx(exact, abs=1e-6)
    assert solve(matrix, seeds, alpha) == pytest.approx(exact, abs=1e-6)
    assert walk(matrix, seeds, Settings(alpha=alpha, tolerance=1e-10, max_steps=2)) == pytest.approx(exact, abs=1e-6)
    left_behind = np.abs(walk(matrix, seeds, Settings(alpha=alpha)) - exact).sum()
    assert left_behind <= size * Settings().tolerance * alpha / (1 - alpha)


@pytest.mark.parametrize(
    ("second", "linked"),
    [
        (UsageEvent(160, ("skill:b",), "other", "talk", "me"), True),
        (UsageEvent(161, ("skill:b",), "other", "talk", "me"), False),
        (UsageEvent(900, ("skill:b",), "first", "talk", "me"), True),
        (UsageEvent(101, ("skill:b",), "first", "another talk", "me"), False),
        (UsageEvent(101, ("skill:b",), "first", "talk", "another agent"), False),
        (UsageEvent(101, ("skill:b",), "first"), False),
    ],
)
def test_nodes_co_occur_in_one_task_or_within_a_minute(second, linked):
    matrix = build([Item("a"), Item("b")], [second, UsageEvent(100, ("skill:a",), "first", "talk", "me")])
    assert edges(matrix) == ({"ab": 1, "ba": 1} if linked else {})


def test_the_cold_start_links_related_tagged_and_isolated_skills():
    items = [Item("a", related=("b", "gone"), tags=("x", "y")), Item("b"), Item("c", tags=("x", "y")), Item("d")]
    third = 1 / 3
    expected = {"ab": 1 / 1.4, "ac": 0.4 / 1.4, "ba": 1, "ca": 1, "da": third, "db": third, "dc": third}
    assert edges(build(items)) == pytest.approx(expected)


def test_a_hub_does_not_join_the_clusters_that_it_serves():
    groups = [[f"file:{folder}/{name}.py" for name in ("read", "write", "check")] for folder in ("billing", "search")]
    events = [UsageEvent(at, (*groups[at % 2], *["file:CHANGES"] * (at < 14))) for at in range(20)]
    items = [Item(key[5:], plane="file") for key in (*groups[0], *groups[1], "file:CHANGES", "file:alone")]
    clusters = find_clusters(build(items, events), np.ones(len(items), int))
    found = {cluster.name.split(",")[0]: set(cluster.members) - {"file:CHANGES"} for cluster in clusters}
    assert found == {"billing": set(groups[0]), "search": set(groups[1])}
