"""Cycles and layers of a weighted graph of modules."""

from collections.abc import Collection, Mapping, Sequence
from graphlib import TopologicalSorter
from itertools import accumulate

Edge = tuple[str, str]
_PASSES = 3


def cycles(edges: Collection[Edge]) -> list[list[str]]:
    """The strongly connected components of more than one module, largest first."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    if not edges:
        return []
    positions = {name: i for i, name in enumerate(sorted({name for edge in edges for name in edge}))}
    sources, targets = ([positions[edge[end]] for edge in edges] for end in (0, 1))
    matrix = coo_array(([1] * len(edges), (sources, targets)), shape=(len(positions), len(positions)))
    groups: dict[int, list[str]] = {}
    for name, label in zip(positions, connected_components(matrix, connection="strong")[1], strict=True):
        groups.setdefault(int(label), []).append(name)
    return sorted((group for group in groups.values() if len(group) > 1), key=lambda group: (-len(group), group))


def layers(modules: Sequence[str], weights: Mapping[Edge, float]) -> tuple[dict[str, int], set[Edge]]:
    """Each module's longest path down, and the light edges set aside to give each cycle a top and a bottom."""
    upward: set[Edge] = set()
    for group in cycles(weights):
        height = {name: i for i, name in enumerate(_bottom_up(group, weights))}
        upward.update((a, b) for a, b in weights if a in height and b in height and height[a] < height[b])
    below: dict[str, list[str]] = {name: [] for name in modules}
    for source, target in weights.keys() - upward:
        below[source].append(target)
    layer: dict[str, int] = {}
    for name in TopologicalSorter(below).static_order():
        layer[name] = max((layer[other] + 1 for other in below[name]), default=0)
    return layer, upward


def _bottom_up(group: list[str], weights: Mapping[Edge, float]) -> list[str]:
    """Moves each module in turn to the height at which the least weight points upward."""

    def leaning(name: str, other: str) -> float:
        return weights.get((name, other), 0) - weights.get((other, name), 0)

    order = sorted(group, key=lambda name: sum(leaning(name, other) for other in group))
    for name in group * _PASSES:
        order.remove(name)
        gains = list(accumulate((leaning(name, other) for other in order), initial=0.0))
        order.insert(gains.index(max(gains)), name)
    return order
