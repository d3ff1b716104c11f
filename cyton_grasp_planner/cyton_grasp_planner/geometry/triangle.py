"""The point of a segment or a triangle that is nearest to the origin."""

from cyton_grasp_planner.geometry.vec import Vec, along, cross, dot, scale, sub
from cyton_grasp_planner.jit import inline, inner


@inline
def nearest_on_segment(a: Vec, b: Vec) -> tuple[Vec, float]:
    """The nearest point, and b's share in it."""
    ab = sub(b, a)
    share = min(max(-dot(a, ab) / max(dot(ab, ab), 1e-300), 0.0), 1.0)
    return along(a, ab, share), share


@inner
def nearest_on_triangle(a: Vec, b: Vec, c: Vec) -> tuple[Vec, float, float]:
    """The nearest point, and the shares of b and c in it. The triangle may be degenerate."""
    ab, ac = sub(b, a), sub(c, a)
    normal = cross(ab, ac)
    area = dot(normal, normal)
    if area > 1e-24 * dot(ab, ab) * dot(ac, ac):
        across = cross(a, normal)
        share_b, share_c = dot(across, ac) / area, -dot(across, ab) / area
        if share_b >= 0.0 and share_c >= 0.0 and share_b + share_c <= 1.0:
            # Projecting keeps the direction exact even when the point is very near the origin.
            return scale(normal, dot(a, normal) / area), share_b, share_c
    point, share = nearest_on_segment(a, b)
    best = point, share, 0.0
    point, share = nearest_on_segment(a, c)
    if dot(point, point) < dot(best[0], best[0]):
        best = point, 0.0, share
    point, share = nearest_on_segment(b, c)
    if dot(point, point) < dot(best[0], best[0]):
        best = point, 1.0 - share, share
    return best
