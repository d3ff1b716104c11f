"""A simplex inside a wrench set, which walks along a ray to the set's boundary.

The simplex is kept as its seven barycentric coordinates, each an affine function of the wrench: a
row of a flat array holds the gradient (6), then the value at the origin. The function that is 1 at
a corner is 0 on the opposite face, so the rows are also the faces' planes.
"""

import math

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.jit import inline, inner
from cyton_grasp_planner.wrench import six
from cyton_grasp_planner.wrench.six import Six
from cyton_grasp_planner.wrench.support import WrenchSet, support

CORNERS = 7
SIMPLEX_SIZE = 8 * CORNERS
FLAT = 1e-10
"""A set this thin, or a ball this small, is rounding error. Normal forces are 1."""

# A ray gains a digit in about ten steps; only one that rounding has stalled takes this many.
_MAX_STEPS = 200


@inline
def _coordinate(simplex: Floats, corner: int, point: Six) -> float:
    return six.dot(six.load(simplex, 8 * corner), point) + simplex[8 * corner + 6]


@inline
def face(simplex: Floats, corner: int) -> tuple[Six, float]:
    """The unit outward normal of the face opposite a corner, and its offset from the origin."""
    gradient = six.load(simplex, 8 * corner)
    shrink = 1.0 / six.norm(gradient)
    return six.scale(gradient, -shrink), simplex[8 * corner + 6] * shrink


@inner
def _move_corner(simplex: Floats, corner: int, point: Six) -> None:
    shrink = 1.0 / _coordinate(simplex, corner, point)
    gradient = six.scale(six.load(simplex, 8 * corner), shrink)
    constant = simplex[8 * corner + 6] * shrink
    for other in range(CORNERS):
        share = _coordinate(simplex, other, point)
        six.store(simplex, 8 * other, six.along(six.load(simplex, 8 * other), gradient, -share))
        simplex[8 * other + 6] -= share * constant
    six.store(simplex, 8 * corner, gradient)
    simplex[8 * corner + 6] = constant


@inner
def inscribe(wrenches: WrenchSet, simplex: Floats) -> tuple[bool, Six]:
    """Fill `simplex` with a large one whose corners are in the set.

    Returns:
        True and a point inside the simplex. If the set is flat, false and its unit normal, on the
        side where the support value is not positive.
    """
    # Start with one true corner, and six at infinity along the axes.
    first = support(wrenches, (0.3, 0.5, 0.4, 0.2, -0.6, 0.1))
    for i in range(SIMPLEX_SIZE):
        simplex[i] = 0.0
    for axis in range(6):
        simplex[8 * axis + axis] = 1.0
        simplex[8 * axis + 6] = -first[axis]
    simplex[8 * 6 + 6] = 1.0

    inside, total = first, 1.0
    for corner in range(6):
        normal, offset = face(simplex, corner)
        ahead, behind = support(wrenches, normal), support(wrenches, six.scale(normal, -1.0))
        front, back = six.dot(ahead, normal) - offset, offset - six.dot(behind, normal)
        if not front + back > FLAT:
            return False, six.scale(normal, -1.0 if offset > 0.0 else 1.0)
        point = ahead if front > back else behind
        _move_corner(simplex, corner, point)
        # Uneven weights keep rays from here off the ridges of a symmetric set.
        weight = math.sqrt(1.1 + 0.17 * corner)
        inside, total = six.along(inside, point, weight), total + weight
    return True, six.scale(inside, 1.0 / total)


@inner
def walk(
    wrenches: WrenchSet, simplex: Floats, start: Six, ray: Six, tolerance: float, goal: float
) -> tuple[float, float, Six]:
    """Bound the largest t at which `start + t * ray` is in the set.

    Args:
        wrenches: The set.
        simplex: One in the set that holds `start`. It is left holding the lower bound's point.
        start: A wrench.
        ray: A direction, of any length but zero.
        tolerance: Stop when the bounds are this close, as a fraction of the lower.
        goal: Also stop when this t is known to be in the set or out of it. NaN for no goal.

    Returns:
        The lower and upper bounds, and the unit normal of the supporting plane that gave the upper.
    """
    lower, upper, barrier = 0.0, math.inf, six.ZERO
    for _ in range(_MAX_STEPS):
        way_out, lower = 0, math.inf
        for corner in range(CORNERS):
            fall = -six.dot(six.load(simplex, 8 * corner), ray)
            t = _coordinate(simplex, corner, start) / fall if fall > 0.0 else math.inf
            way_out = corner if t < lower else way_out
            lower = min(t, lower)
        if lower > goal:
            break
        normal, offset = face(simplex, way_out)
        point = support(wrenches, normal)
        reach = six.dot(point, normal)
        t = (reach - six.dot(start, normal)) / six.dot(ray, normal)
        if t < upper:
            upper, barrier = t, normal
        if upper < goal or upper - lower <= tolerance * lower or not reach - offset > FLAT:
            break
        _move_corner(simplex, way_out, point)
    return lower, upper, barrier
