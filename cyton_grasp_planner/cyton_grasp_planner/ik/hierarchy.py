"""Least squares in strict order of priority, inside linear constraints.

Each level is solved in the exact null space of those above it, so it cannot undo their work.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.ik.projection import project

Level = tuple[Floats, Floats]
"""A and b, for A x = b as nearly as may be."""

_RANK = 1e-9  # A singular value below this is rounding.
_AGREED = 0.3  # Two estimates of a step agree if they differ by less than this share.
_SHORTENINGS = 6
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
    shares: Sequence[float] = (),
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
        shares: How much to take of what each level adds; by default all.

    Returns:
        (levels + 2, size of x) The start, x after each level, and lastly the result.
    """
    rows, floors = constraints
    stages, free, weakest = np.tile(start, (len(levels) + 2, 1)), np.eye(len(start)), 1.0
    for index, (matrix, wanted) in enumerate(levels):
        if not free.shape[1]:
            break
        left, leverage, right = np.linalg.svd(matrix @ free)
        if not (rank := int((leverage > _RANK).sum())):
            continue
        x, free, leverage = stages[index], free @ right.T, leverage[:rank]
        settled = x - free @ (x @ free)
        residual = wanted - matrix @ settled
        least = math.sqrt(max(damping**2, curvature * math.hypot(*residual) / weakest))
        weights, goal = np.full(free.shape[1], least), np.zeros(free.shape[1])
        weights[:rank] = np.maximum(leverage, least)
        goal[:rank] = residual @ left[:, :rank] * leverage / weights[:rank]
        basis = free / weights
        goal /= max((np.abs(basis @ goal) / caps).max(), 1.0)
        found = project(rows @ basis, floors - rows @ settled, goal, x @ free * weights)
        stages[index + 1 :] = x + (shares[index] if shares else 1.0) * (settled + basis @ found - x)
        free, weakest = free[:, rank:], min(weakest, leverage[-1])
    if (spare := stages[-1] @ free).any():
        settled = stages[-1] - free @ spare
        stages[-1] = settled + free @ project(
            rows @ free, floors - rows @ settled, 0 * spare, spare
        )
    return stages


def solve_curved(
    levels: Sequence[Level],
    levels_at: Callable[[Floats], Sequence[Level]],
    constraints: Constraints,
    start: Floats,
    caps: Floats,
    damping: float,
) -> Floats:
    """The x of `solve_levels`, for equations that change with x, as `levels_at` gives them.

    They are taken at the step's own middle, so that its curve does not carry a higher level astray.
    If that changes the step much, it is overshooting, and the next would come back: the level that
    causes this is shortened until the two agree.
    """
    shares = [1.0] * len(levels)
    for _ in range(_SHORTENINGS):
        first = solve_levels(levels, constraints, start, caps, damping, shares=shares)
        if not levels or np.abs(first[-1]).max() < 1e-8:
            return np.asarray(first[-1])
        second = solve_levels(
            levels_at(first[-1] / 2), constraints, start, caps, damping, shares=shares
        )
        changed = np.linalg.norm(second - first, axis=1) > _AGREED * np.linalg.norm(first, axis=1)
        if not changed[-2]:
            break
        added = np.linalg.norm(np.diff(first[:-1], axis=0), axis=1)
        culprits = (k for k in range(len(levels)) if changed[k + 1] and added[k] >= added[k:].max())
        shares[next(culprits)] /= 4
    return np.asarray(second[-1])
