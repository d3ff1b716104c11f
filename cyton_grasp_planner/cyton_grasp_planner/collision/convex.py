"""The nearest points of two convex pieces, by the Gilbert-Johnson-Keerthi method."""

import math

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.triangle import nearest_on_segment, nearest_on_triangle
from cyton_grasp_planner.geometry.vec import (
    ZERO,
    Frame,
    Vec,
    along,
    apply,
    cross,
    dot,
    row,
    scale,
    sub,
    unrotate,
)
from cyton_grasp_planner.jit import inline, inner

_TOUCHING = 1e-10  # [m] Nearer than this, rounding decides; it counts as overlap.


@inline
def support(points: Floats, direction: Vec) -> Vec:
    """The point that lies farthest along a direction."""
    best, height = 0, -math.inf
    for i in range(len(points)):
        here = dot(row(points, i), direction)
        if here > height:
            best, height = i, here
    return row(points, best)


@inner
def separation(a: Floats, b_from_a: Frame, b: Floats, limit: float) -> tuple[float, Vec, Vec]:
    """The distance between the hulls of two point sets.

    Returns:
        The distance, 0 on overlap; b's nearest point; and the vector from there to a's. Both are in
        b's frame. Once the distance is known to pass `limit`, it returns a lower bound instead.
    """
    # The simplex lies in a - b. Its corners are w0..w2, and they come from b's points p0..p2.
    p0 = p1 = p2 = nearest = row(b, 0)
    w0 = w1 = w2 = v = sub(apply(b_from_a, row(a, 0)), p0)
    size, squared = 1, dot(v, v)
    for _ in range(64):
        if squared < _TOUCHING**2:
            return 0.0, nearest, ZERO
        p = support(b, v)
        w = sub(apply(b_from_a, support(a, unrotate(b_from_a, scale(v, -1.0)))), p)
        height = dot(v, w)
        if height > 0.0 and height * height > limit * limit * squared:
            return height / math.sqrt(squared), nearest, v
        if squared - height <= 1e-10 * squared:
            break
        if size == 3:
            if _encloses_origin(w0, w1, w2, w):
                return 0.0, nearest, ZERO
            # Of the three faces that hold the new corner, keep the nearest.
            best = nearest_on_triangle(w, w0, w1)
            face = nearest_on_triangle(w, w1, w2)
            other = nearest_on_triangle(w, w2, w0)
            if dot(other[0], other[0]) < min(dot(face[0], face[0]), dot(best[0], best[0])):
                best, w0, w1, p0, p1 = other, w2, w0, p2, p0
            elif dot(face[0], face[0]) < dot(best[0], best[0]):
                best, w0, w1, p0, p1 = face, w1, w2, p1, p2
        elif size == 2:
            best = nearest_on_triangle(w, w0, w1)
        else:
            point, share = nearest_on_segment(w, w0)
            best = point, share, 0.0
        closer, share0, share1 = best
        if dot(closer, closer) >= squared:
            break
        v, squared = closer, dot(closer, closer)
        nearest = along(along(p, sub(p0, p), share0), sub(p1, p), share1)
        if share0 > 0.0 and share1 > 0.0:
            size, w2, p2 = 3, w, p
        elif share0 > 0.0:
            size, w1, p1 = 2, w, p
        else:
            size, w0, p0 = (2 if share1 > 0.0 else 1), w, p
    return math.sqrt(squared), nearest, v


@inline
def _encloses_origin(a: Vec, b: Vec, c: Vec, d: Vec) -> bool:
    ab, cd = cross(a, b), cross(c, d)
    volumes = dot(b, cd), -dot(a, cd), dot(d, ab), -dot(c, ab)
    noise = 1e-14 * (dot(a, a) + dot(b, b) + dot(c, c) + dot(d, d)) ** 1.5
    total = volumes[0] + volumes[1] + volumes[2] + volumes[3]
    return (total > noise and min(volumes) >= 0.0) or (total < -noise and max(volumes) <= 0.0)
