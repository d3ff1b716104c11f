"""Distance between two trees, for compiled callers.

Solids count as filled. Triangles are only a surface: what lies wholly inside a mesh does not touch
it, and `collision.queries` adds that test.
"""

import math

from cyton_grasp_planner.collision.convex import separation
from cyton_grasp_planner.collision.walk import box_distance, children, piece_points, push
from cyton_grasp_planner.geometry.arrays import Floats, Ints
from cyton_grasp_planner.geometry.forest import STACK, Forest
from cyton_grasp_planner.geometry.vec import ZERO, Frame, Vec, load, relative
from cyton_grasp_planner.jit import inline, inner, stack_floats, stack_ints


@inner
def nearest(
    fa: Forest, root_a: int, b_from_a: Frame, fb: Forest, root_b: int, limit: float, enough: float
) -> tuple[float, Vec, Vec]:
    """The distance between two trees, or `limit` if that is less.

    The search ends at the first pair of pieces that are no more than `enough` apart.

    Returns:
        The distance, b's nearest point, and the vector from there to a's; both in b's frame.
    """
    best, point, offset = limit, ZERO, ZERO
    if root_a < 0 or root_b < 0:
        return best, point, offset
    pairs, bounds = stack_ints(STACK), stack_floats(STACK)
    bound = box_distance(fa.nodes[root_a], b_from_a, fb.nodes[root_b])
    top = push(pairs, bounds, 0, root_a, root_b, bound, 0)
    while top:
        top -= 1
        if bounds[top] >= best:
            continue
        a, b = pairs[2 * top], pairs[2 * top + 1]
        node_a, node_b = fa.nodes[a], fb.nodes[b]
        if node_a.child < 0 and node_b.child < 0:
            piece_a, piece_b = piece_points(fa, ~node_a.child), piece_points(fb, ~node_b.child)
            found = separation(piece_a, b_from_a, piece_b, best)
            if found[0] < best:
                best, point, offset = found
                if best <= enough:
                    break
            continue
        split, sibling = children(node_a, a, node_b, b), top
        for k in range(2):
            a, b = split[2 * k], split[2 * k + 1]
            bound = box_distance(fa.nodes[a], b_from_a, fb.nodes[b])
            if bound < best:
                top = push(pairs, bounds, top, a, b, bound, sibling)
    return best, point, offset


@inline
def distance(
    fa: Forest, root_a: int, frame_a: Frame, fb: Forest, root_b: int, frame_b: Frame, limit: float
) -> float:
    """The distance [m] between two posed trees, 0 on overlap, or `limit` if that is less."""
    return nearest(fa, root_a, relative(frame_b, frame_a), fb, root_b, limit, 0.0)[0]


@inline
def within(
    fa: Forest, root_a: int, frame_a: Frame, fb: Forest, root_b: int, frame_b: Frame, margin: float
) -> bool:
    """Whether two posed trees are no more than `margin` [m] apart."""
    limit = margin + 1e-9
    return nearest(fa, root_a, relative(frame_b, frame_a), fb, root_b, limit, limit)[0] < limit


@inner
def close_pieces(
    fa: Forest, root_a: int, b_from_a: Frame, fb: Forest, root_b: int, limit: float, found: Ints
) -> int:
    """List in `found` (n, 2) the pairs of pieces whose boxes are within `limit`; returns how many.

    Nearer boxes come first, and the list is cut when it is full.
    """
    pairs, bounds = stack_ints(STACK), stack_floats(STACK)
    top, count = push(pairs, bounds, 0, root_a, root_b, -math.inf, 0), 0
    while top and count < len(found):
        top -= 1
        a, b = pairs[2 * top], pairs[2 * top + 1]
        node_a, node_b = fa.nodes[a], fb.nodes[b]
        if node_a.child < 0 and node_b.child < 0:
            found[count, 0], found[count, 1] = ~node_a.child, ~node_b.child
            count += 1
            continue
        split, sibling = children(node_a, a, node_b, b), top
        for k in range(2):
            a, b = split[2 * k], split[2 * k + 1]
            bound = box_distance(fa.nodes[a], b_from_a, fb.nodes[b])
            if bound < limit:
                top = push(pairs, bounds, top, a, b, bound, sibling)
    return count


@inner
def any_pair_within(forest: Forest, pairs: Ints, poses: Floats, margin: float) -> bool:
    """Whether the links of any pair (n, 2), at `poses`, are within `margin` [m]."""
    for i in range(len(pairs)):
        a, b = pairs[i, 0], pairs[i, 1]
        if within(
            forest, forest.roots[a], load(poses[a]), forest, forest.roots[b], load(poses[b]), margin
        ):
            return True
    return False
