"""The part of a triangle that a convex piece covers when it is pressed in."""

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.forest import Forest
from cyton_grasp_planner.geometry.vec import (
    Frame,
    Vec,
    along,
    cross,
    dot,
    put,
    row,
    scale,
    sub,
    unapply,
    unit,
    unrotate,
)
from cyton_grasp_planner.jit import inner


@inner
def footprint(
    forest: Forest,
    piece: int,
    pose: Frame,
    triangle: Floats,
    direction: Vec,
    depth: float,
    polygon: Floats,
) -> int:
    """Clip a triangle to a piece that is pressed `depth` [m] along a unit direction.

    `pose` is the piece's, in the frame of the triangle and the direction. The corners go to
    `polygon[0]`, in the piece's frame, and `polygon[1]` is scratch. Returns how many there are.
    """
    start, _, first_plane, last_plane = forest.pieces[piece]
    planes = forest.planes[first_plane:last_plane]
    count = solid_footprint(planes, pose, triangle, direction, depth, polygon)
    if len(planes):
        return count
    push = unrotate(pose, direction)
    # The piece is a triangle itself, and sweeps out a prism.
    a, b, c = (
        row(forest.points, start),
        row(forest.points, start + 1),
        row(forest.points, start + 2),
    )
    face = unit(cross(sub(b, a), sub(c, a)))
    if dot(face, push) < 0.0:
        face, b, c = scale(face, -1.0), c, b
    if dot(face, push) < 0.2:
        return 0
    for p, q in ((a, b), (b, c), (c, a)):
        side = cross(sub(q, p), push)
        count = _clip(polygon, count, side, -dot(side, p))
    count = _clip(polygon, count, scale(face, -1.0), dot(face, a))
    return _clip(polygon, count, face, -dot(face, along(a, push, depth)))


@inner
def solid_footprint(
    planes: Floats, pose: Frame, triangle: Floats, direction: Vec, depth: float, polygon: Floats
) -> int:
    """`footprint` for the convex solid that has these planes."""
    for k in range(3):
        put(polygon[0, k], unapply(pose, row(triangle, k)))
    push, count = unrotate(pose, direction), 3
    a, b, c = row(polygon[0], 0), row(polygon[0], 1), row(polygon[0], 2)
    for plane in range(len(planes)):
        normal = row(planes, plane)
        offset = planes[plane, 3] - depth * dot(normal, push)
        if max(dot(normal, a), dot(normal, b), dot(normal, c)) + offset > 0.0:
            count = _clip(polygon, count, normal, offset)
            if not count:
                break
    return count


@inner
def _clip(polygon: Floats, count: int, normal: Vec, offset: float) -> int:
    """Keep the part of `polygon[0]` where normal . x + offset <= 0."""
    for i in range(count):
        if dot(normal, row(polygon[0], i)) + offset > 0.0:
            break
    else:
        return count
    kept, room = 0, polygon.shape[1] - 1
    for i in range(count):
        p, q = row(polygon[0], i), row(polygon[0], i + 1 if i + 1 < count else 0)
        here, there = dot(normal, p) + offset, dot(normal, q) + offset
        if here <= 0.0 and kept < room:
            put(polygon[1, kept], p)
            kept += 1
        if (here <= 0.0) != (there <= 0.0) and kept < room:
            put(polygon[1, kept], along(p, sub(q, p), here / (here - there)))
            kept += 1
    for i in range(kept):
        put(polygon[0, i], row(polygon[1], i))
    return kept
