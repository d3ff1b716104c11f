"""Least squares in strict order of priority, inside linear constraints.

Each level is solved in the exact null space of those above it, so it cannot undo their work.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.ik.projection import project

Level = tuple[Floats, Floats]
"""A and b, for A x = b as nearly as may be."""

_RANK = 1e-9  # A singular value below this is rounding.
_DETOUR = (
    0.2  # Of the damping: the cost of motion that serves a level only by avoiding a constraint.
)
_RETREAT = 0.03  # The cost of motion, beside that of a constraint that is still broken.


class Constraints(NamedTuple):
    """`rows @ x >= floors`."""

    rows: Floats
    floors: Floats

    @classmethod
    def between(cls, rows: Floats, lower: Floats, upper: Floats) -> "Constraints":
        """`lower <= rows @ x <= upper`, of which the infinite bounds are left out."""
        floors = np.concatenate([lower, -upper])
        finite = floors > -math.inf
        return cls(np.vstack([rows, -rows])[finite], floors[finite])

    def joined(self, other: "Constraints") -> "Constraints":
        """Both sets."""
        return Constraints(np.vstack([self.rows, other.rows]), np.append(self.floors, other.floors))


def feasible(constraints: Constraints, start: Floats) -> tuple[Constraints, Floats]:
    """Mend those that `start` breaks as far as the rest allow, and relax them to that."""
    rows, floors = constraints
    shortfall = floors - rows @ start
    broken = shortfall > 1e-12
    if not broken.any():
        return constraints, start
    widened = np.hstack([rows / _RETREAT, np.eye(len(rows))[:, broken]])
    point = np.concatenate([_RETREAT * start, shortfall[broken]])
    start = project(widened, floors, np.zeros(len(point)), point)[: len(start)] / _RETREAT
    return Constraints(rows, np.minimum(floors, rows @ start)), start


def solve_levels(
    levels: Sequence[Level],
    constraints: Constraints,
    start: Floats,
    caps: Floats,
    damping: float,
    curvature: float = 1.0,
) -> Floats:
    """The least x that best meets each level in turn.

    A direction in which a level has little leverage fades out; any other is solved exactly.

    Args:
        levels: The most important first.
        constraints: They hold for the result.
        start: An x for which they hold.
        caps: (size of x,) What a level adds to x is shortened as a whole to fit, and so keeps its
            direction.
        damping: The least singular value that does not fade.
        curvature: A long step also fades, the more so where the levels above are nearly singular:
            the equations are linear only near x = 0, and an arm that trusted them would shake.
    """
    rows, floors = constraints
    x, free, weakest = start, np.eye(len(start)), 1.0
    for matrix, wanted in levels:
        if not free.shape[1]:
            return x
        left, leverage, right = np.linalg.svd(matrix @ free)
        if not (rank := int((leverage > _RANK).sum())):
            continue
        free, leverage = free @ right.T, leverage[:rank]
        settled = x - free @ (x @ free)
        residual = wanted - matrix @ settled
        least = math.sqrt(max(damping**2, curvature * math.hypot(*residual) / weakest))
        weights, goal = np.full(free.shape[1], _DETOUR * min(least, 1.0)), np.zeros(free.shape[1])
        weights[:rank] = np.maximum(leverage, least)
        goal[:rank] = residual @ left[:, :rank] * leverage / weights[:rank]
        basis = free / weights
        goal /= max((np.abs(basis @ goal) / caps).max(), 1.0)
        found = project(rows @ basis, floors - rows @ settled, goal, x @ free * weights)
        x, free, weakest = settled + basis @ found, free[:, rank:], min(weakest, leverage[-1])
    spare = x @ free
    if not spare.any():
        return x
    settled = x - free @ spare
    return np.asarray(
        settled + free @ project(rows @ free, floors - rows @ settled, 0 * spare, spare)
    )
