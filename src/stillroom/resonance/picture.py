"""A map of the largest clusters, for people."""

from base64 import b64encode
from html import escape

import numpy as np

from stillroom.resonance.matrix import Matrix
from stillroom.resonance.model import Cluster
from stillroom.resonance.question import shortened
from stillroom.resonance.rows import Floats, Indices

SHOWN_CLUSTERS = 16
SHOWN_MEMBERS = 16
_SIDE, _MARGIN, _LEGEND = 560, 24, 320
_POWER_STEPS = 100
_RELAXING_STEPS = 60


def draw_map(matrix: Matrix, clusters: list[Cluster]) -> str:
    """Markdown for an SVG picture, which is in the link itself."""
    shown = clusters[:SHOWN_CLUSTERS]
    if not shown:
        return "Nothing is linked yet."
    members = [(number, key) for number, cluster in enumerate(shown) for key in cluster.members[:SHOWN_MEMBERS]]
    numbers, places = np.array([(number, matrix.places[key]) for number, key in members]).T
    weights = matrix.transitions.to_scipy(len(matrix.dead))[places][:, places].toarray()
    points = _layout(weights + weights.T, numbers) * (_SIDE - 2 * _MARGIN) + _MARGIN
    shapes = [_dot(x, y, number) for (x, y), number in zip(points, numbers, strict=True)]
    for number, cluster in enumerate(shown):
        x, y = np.median(points[numbers == number], axis=0)
        row = _MARGIN + 8 + number * 32
        label = "".join(
            filter(str.isprintable, f"{number + 1}  {shortened(cluster.name, 34)} ({len(cluster.members)})")
        )
        shapes += [
            f'<text x="{x:.0f}" y="{y + 5:.0f}" text-anchor="middle" font-weight="bold">{number + 1}</text>',
            _dot(_SIDE + 12, row - 4, number),
            f'<text x="{_SIDE + 26}" y="{row}">{escape(label)}</text>',
        ]
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_SIDE + _LEGEND}" height="{_SIDE}" font-family="sans-serif" '
        f'font-size="13"><rect width="100%" height="100%" fill="white"/>{"".join(shapes)}</svg>'
    )
    return f"![Nodes by cluster](data:image/svg+xml;base64,{b64encode(svg.encode()).decode()})"


def _dot(x: float, y: float, number: int) -> str:
    return f'<circle cx="{x:.0f}" cy="{y:.0f}" r="5" fill="hsl({number * 137 % 360},65%,{55 + number % 2 * 15}%)"/>'


def _layout(weights: Floats, numbers: Indices) -> Floats:
    """Points in the unit square: a spectral layout, then eased apart, since it piles each cluster on one spot."""
    size = len(weights)
    # A faint link between all nodes keeps unconnected clusters from taking both axes for themselves.
    weights = weights + (numbers[:, None] == numbers) * (1 / np.bincount(numbers)[numbers]) + 0.05 / size
    scale = 1 / np.sqrt(weights.sum(axis=1))
    normalised, vectors = weights * scale * scale[:, None], np.random.default_rng(0).random((size, 3))
    for _ in range(_POWER_STEPS):
        vectors = np.linalg.qr(vectors + normalised @ vectors)[0]
    points = (vectors[:, 1] + 1j * vectors[:, -1]) * scale
    points = points / np.abs(points).max() + 0.02 * np.exp(2.4j * np.arange(size))
    for step in np.linspace(0.15, 0.005, _RELAXING_STEPS):
        apart = points[:, None] - points
        force = (apart * (0.3 / size / (np.abs(apart) ** 2 + 1e-4) - weights)).sum(axis=1) - 0.2 * points
        points += force / np.maximum(np.abs(force), 0.3) * step
    plane = np.column_stack([points.real, points.imag])
    return np.asarray((plane - plane.min(axis=0)) / (np.ptp(plane, axis=0) + 1e-9))
