"""The point of a polyhedron that is nearest to a goal, by a primal active-set method.

Every iterate is feasible, so the constraints hold even where they leave no room at all.
"""

import math

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats, Ints
from cyton_grasp_planner.jit import inline, inner, tight

_NEGLIGIBLE = 1e-10


@inline
def _dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@inner
def _reduce(basis: Floats, count: int, shares: Floats) -> float:
    """Take the first `count` rows out of the next, noting their shares; returns the length left."""
    vector = basis[count]
    for k in range(count):
        shares[k] = 0.0
    for _ in range(2):  # Once is not enough for rows that are nearly dependent.
        for k in range(count):
            share = _dot(basis[k], vector)
            shares[k] += share
            for i in range(len(vector)):
                vector[i] -= share * basis[k, i]
    return math.sqrt(_dot(vector, vector))


@tight
def _walk(
    rows: Floats, floors: Floats, goal: Floats, point: Floats, work: Floats, active: Ints
) -> None:
    size, count, factored = len(point), 0, 0
    basis, factor = work[0], work[1]  # The active rows are factor @ basis.
    for _ in range(20 + 4 * (size + len(rows))):
        for k in range(factored, count):
            for i in range(size):
                basis[k, i] = rows[active[k], i]
            factor[k, k] = _reduce(basis, k, factor[k])
            for i in range(size):
                basis[k, i] /= factor[k, k]
        factored, way, pull = count, basis[count], factor[count]
        for i in range(size):
            way[i] = goal[i] - point[i]
        apart = math.sqrt(_dot(way, way))
        share, blocker, length = 1.0, -1, _reduce(basis, count, pull)
        if length > 1e-13 * apart and count < size:
            for j in range(len(rows)):
                closing = -_dot(rows[j], way)
                if closing > _NEGLIGIBLE * length * max(math.sqrt(_dot(rows[j], rows[j])), 1.0):
                    room = max(_dot(rows[j], point) - floors[j], 0.0)
                    if room < share * closing:
                        share, blocker = room / closing, j
            for i in range(size):
                point[i] += share * way[i]
        if blocker >= 0:
            active[count] = blocker
            count += 1
            continue
        # This is the best point on the active rows. Let go of the one that pulls on it the most.
        worst, most = -1, _NEGLIGIBLE * apart
        for k in range(count - 1, -1, -1):
            for later in range(k + 1, count):
                pull[k] -= factor[later, k] * pull[later]
            pull[k] /= factor[k, k]
            if pull[k] * factor[k, k] > most:
                worst, most = k, pull[k] * factor[k, k]
        if worst < 0:
            return
        count, factored = count - 1, worst
        active[worst] = active[count]


def project(rows: Floats, floors: Floats, goal: Floats, start: Floats) -> Floats:
    """The x nearest to `goal` for which `rows @ x >= floors`, as it does for `start`."""
    point, size = np.array(start, dtype=float), len(start)
    work, active = np.empty((2, size + 1, size)), np.empty(size + 1, dtype=np.int64)
    _walk(np.ascontiguousarray(rows), floors, goal, point, work, active)
    return point
