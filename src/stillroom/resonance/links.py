"""From cold-start links and co-use to the row-stochastic matrix."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from stillroom.resonance.activity import NO_STREAM, Activity
from stillroom.resonance.model import Item, Settings
from stillroom.resonance.rows import TINY, Floats, Indices
from stillroom.store.usage import PLANES, node

DAY_SECONDS = 86_400
LARGEST_TASK = 50
"""A task that used more nodes, or a tag that more share, says nothing about any pair of them."""
LONGEST_BURST = 20
"""A use is linked to at most this many of the uses just before it."""
GENERAL_SKILLS = 3

Link = tuple[str, str, float]


class Decay(NamedTuple):
    """`W = gamma (beta W + (1 - beta) ΔW) + (1 - gamma) W₀` unrolled: what each day's ΔW, and W₀, finally count for."""

    first_day: int
    gain: Floats
    retained: Floats
    cold: float

    def day(self, at: Floats) -> Indices:
        return (at // DAY_SECONDS).astype(np.int64) - self.first_day


def decay(activity: Activity, settings: Settings) -> Decay:
    gamma = settings.gamma
    # W starts where it would rest without usage, so that the cold start does not outweigh the first years.
    cold = (1 - gamma) / (1 - gamma * settings.beta)
    if not len(activity.at):
        return Decay(0, np.zeros(0), np.zeros(0), cold)
    days = (activity.at // DAY_SECONDS).astype(np.int64)
    first_day, drift, betas = int(days.min()), 0.0, []
    for uses_a_node in (np.bincount(days - first_day) / activity.size).tolist():
        beta = settings.drifting_beta if drift > settings.drift_threshold else settings.beta
        drift = gamma * (beta * drift + (1 - beta) * uses_a_node)
        cold = gamma * beta * cold + 1 - gamma
        betas.append(beta)
    kept = gamma * np.array(betas)
    retained = np.append(kept[:0:-1].cumprod()[::-1], 1.0)
    return Decay(first_day, (gamma - kept) * retained, retained, cold)


def transition_matrix(
    activity: Activity, cold: csr_array, planes: Indices, settings: Settings
) -> tuple[csr_array, Decay]:
    """M, and the decay that went into it. `planes` holds each node's place in `PLANES`."""
    fading = decay(activity, settings)
    weights = co_use(activity, fading, settings) + cold * np.float32(fading.cold)
    skills = np.flatnonzero(planes == PLANES.index("skill"))
    weights = adopt_isolated(weights, cold, skills, settings.isolated_weight * fading.cold)
    return normalise(weights, np.bincount(activity.node, minlength=activity.size), planes, settings), fading


def cold_start(
    items: Sequence[Item], links: Sequence[Link], places: Mapping[str, int], settings: Settings
) -> csr_array:
    """W₀, from related items, shared tags, and `links` with strengths of up to 1, which count in both directions."""
    pairs = [(one, other, strength * settings.graph_weight) for one, other, strength in links]
    tagged = defaultdict(list)
    for item in items:
        if item.related or item.tags:
            pairs += [(item.key, node(item.plane, other), settings.related_weight) for other in item.related]
            for tag in {tag.casefold() for tag in item.tags}:
                tagged[tag].append(item.key)
    for keys in tagged.values():
        if len(keys) <= LARGEST_TASK:
            pairs += [(one, other, settings.tag_weight) for at, one in enumerate(keys) for other in keys[:at]]
    known = [(places[one], places[other], weight) for one, other, weight in pairs if one in places and other in places]
    ones, others, weights = np.array(known).reshape(-1, 3).T
    return _both_ways(ones.astype(np.int32), others.astype(np.int32), weights, len(items))


def co_use(activity: Activity, fading: Decay, settings: Settings) -> csr_array:
    """Each use shares its day's gain among the rest of its task, and again among the uses in the window before it."""
    members, sizes = activity.members, activity.task_sizes
    share = fading.gain[fading.day(activity.task_at)] / np.maximum(sizes - 1, 1)
    paired = np.flatnonzero((sizes > 1) & (sizes <= LARGEST_TASK))
    members = members[paired]
    together: csr_array = csr_array(members.T) @ scale_rows(members, share[paired])
    together.data[together.indices == row_numbers(together)] = 0

    later, laters, earliers = np.flatnonzero(activity.stream != NO_STREAM), [], []
    for back in range(1, LONGEST_BURST + 1):
        later = later[later >= back]
        near = activity.at[later] - activity.at[later - back] <= settings.window_seconds
        later = later[near & (activity.stream[later] == activity.stream[later - back])]
        if not len(later):
            break
        laters.append(later)
        earliers.append(activity.node[later - back])
    if not laters:
        return together
    later = np.concatenate(laters)
    weights = fading.gain[fading.day(activity.at)] / np.maximum(np.bincount(later, minlength=len(activity.at)), 1)
    return csr_array(
        together + _both_ways(activity.node[later], np.concatenate(earliers), weights[later], activity.size)
    )


def adopt_isolated(weights: csr_array, cold: csr_array, skills: Indices, weight: float) -> csr_array:
    """Link each node without an edge to the most general skills: those that the cold start links most."""
    generality = cold.sum(axis=1)[skills]
    general = [skills[at] for at in (-generality).argsort(kind="stable")[:GENERAL_SKILLS] if generality[at]]
    if not general:
        return weights
    isolated = np.flatnonzero(weights.sum(axis=1) == 0)
    ends = (isolated.repeat(len(general)), np.tile(general, len(isolated)))
    return csr_array(weights + csr_array((np.full(len(ends[0]), weight, np.float32), ends), shape=weights.shape))


def normalise(weights: csr_array, frequency: Indices, planes: Indices, settings: Settings) -> csr_array:
    """Hubs are penalised, edges between planes discounted, and each row with edges sums to one."""
    targets, lengths = weights.indices, np.diff(weights.indptr)
    values = weights.data.astype(np.float64)
    if settings.hub_penalty:
        values *= (1 / np.log1p(np.maximum(frequency, 1))).take(targets)
    values[planes.repeat(lengths) != planes.take(targets)] *= settings.cross_plane
    matrix = csr_array((values, targets.copy(), weights.indptr.copy()), shape=weights.shape)
    values /= np.maximum(matrix.sum(axis=1), TINY**4).repeat(lengths)
    matrix.data = values.astype(np.float32)
    matrix.eliminate_zeros()
    return matrix


def scale_rows(matrix: csr_array, factors: Floats) -> csr_array:
    values = matrix.data * factors.astype(np.float32).repeat(np.diff(matrix.indptr))
    return csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def row_numbers(matrix: csr_array) -> Indices:
    return np.arange(matrix.shape[0], dtype=np.int32).repeat(np.diff(matrix.indptr))


def _both_ways(ones: Indices, others: Indices, weights: Floats, size: int) -> csr_array:
    one_way = csr_array(((weights * (ones != others)).astype(np.float32), (ones, others)), shape=(size, size))
    return csr_array(one_way + one_way.T)
