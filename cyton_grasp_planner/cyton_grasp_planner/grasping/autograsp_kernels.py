"""The compiled parts of `grasping.autograsp`."""

from cyton_grasp_planner.collision.convex import separation
from cyton_grasp_planner.collision.distance import close_pieces, within
from cyton_grasp_planner.collision.kinetic import Front, Rig, advance
from cyton_grasp_planner.collision.walk import piece_points
from cyton_grasp_planner.geometry.arrays import Floats, Ints
from cyton_grasp_planner.geometry.forest import Forest
from cyton_grasp_planner.geometry.vec import UNMOVED, Vec, load, put, row, scale
from cyton_grasp_planner.jit import inline, stack_floats, tight


@tight
def move(
    rig: Rig,
    target: Forest,
    around: Forest,
    base: Floats,
    glide: Vec,
    posture: Floats,
    rates: Floats,
    duration: float,
    front: Front,
) -> tuple[float, int]:
    """`kinetic.advance`, with no clearance, for a base pose (4, 4)."""
    return advance(rig, target, around, 0.0, load(base), glide, posture, rates, duration, front)


@tight
def first_crossing(links: Forest, poses: Floats, target: Forest) -> int:
    """The first link whose triangles cross the target's, or -1."""
    for link in range(len(poses)):
        if within(
            links, links.roots[link], load(poses[link]), target, target.roots[0], UNMOVED, 0.0
        ):
            return link
    return -1


@inline
def _feature(triangle: Floats, kind: int, corners: Floats) -> int:
    """Copy out vertex 0 to 2, edge 3 to 5, or face 6. Returns how many corners it has."""
    for k in range(3):
        put(corners[k], row(triangle, (kind + k) % 3))
    return 1 + kind // 3


@tight
def near_features(
    links: Forest, link: int, pose: Floats, target: Forest, limit: float, pairs: Ints, found: Floats
) -> int:
    """List each vertex and triangle, and each two edges, that are nearer than `limit` [m].

    Both forests are of triangles, and `pairs` (n, 2) is scratch. A row of `found` is the gap, the
    target's point, and the unit direction into it. Returns how many, or -1 if room ran out.
    """
    frame, count = load(pose), 0
    first, second = stack_floats(9).reshape(3, 3), stack_floats(9).reshape(3, 3)
    listed = close_pieces(links, links.roots[link], frame, target, 0, limit, pairs)
    for i in range(listed):
        a, b = piece_points(links, pairs[i, 0]), piece_points(target, pairs[i, 1])
        if separation(a, frame, b, limit)[0] >= limit:
            continue
        for k in range(15):
            kinds = (k, 6) if k < 3 else (6, k - 3) if k < 6 else (1 + k // 3, 3 + k % 3)
            sizes = _feature(a, kinds[0], first), _feature(b, kinds[1], second)
            gap, point, offset = separation(first[: sizes[0]], frame, second[: sizes[1]], limit)
            if 0.0 < gap < limit:
                if count == len(found):
                    return -1
                found[count, 0] = gap
                put(found[count, 1:], point)
                put(found[count, 4:], scale(offset, -1.0 / gap))
                count += 1
    return count if listed < len(pairs) else -1
