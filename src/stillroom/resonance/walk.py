"""The fixed point of `v = alpha Mᵀv + (1 - alpha) seeds`."""

import numpy as np

from stillroom.resonance.matrix import Matrix
from stillroom.resonance.model import Settings
from stillroom.resonance.rows import Floats


def walk(matrix: Matrix, seeds: Floats, settings: Settings) -> Floats:
    """What reaches each node along edges: the fixed point is `(1 - alpha) * (seeds + walk(seeds))`.

    Only nodes that still hold more than the tolerance pass their weight on, so the cost follows the seeds'
    neighbourhood and not the size of the matrix.
    """
    size = len(seeds)
    arrived, waiting = np.zeros(size), seeds.copy()
    for _ in range(settings.max_steps):
        active = (waiting > settings.tolerance).nonzero()[0]
        if not len(active):
            return arrived
        moving = waiting.take(active) * settings.alpha
        step = matrix.transitions.select(active, size).combine(moving)
        if stranded := moving @ matrix.dead.take(active):
            step += stranded / size
        waiting[active] = 0
        waiting += step
        arrived += step
    return solve(matrix, seeds, settings.alpha)


def solve(matrix: Matrix, seeds: Floats, alpha: float) -> Floats:
    """The same by a Krylov solver, for a walk that mixes too slowly. A factorisation would fill in a large matrix."""
    from scipy.sparse.linalg import LinearOperator, lgmres

    size = len(seeds)
    backward = matrix.transitions.to_scipy(size).T.astype(np.float64)

    def left_side(visits: Floats) -> Floats:
        return np.asarray(visits - alpha * (backward @ visits + matrix.dead @ visits / size))

    operator = LinearOperator((size, size), left_side, dtype=np.float64)  # type: ignore[call-overload]
    visits, _ = lgmres(operator, seeds, rtol=1e-10)
    return np.asarray(np.maximum(visits - seeds, 0))
