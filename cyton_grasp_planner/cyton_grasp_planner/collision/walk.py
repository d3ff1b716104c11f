"""What every walk down two trees shares: box pairs, and a stack with the nearer pair on top."""

import math
from typing import Any

from cyton_grasp_planner.geometry.arrays import Floats, Ints
from cyton_grasp_planner.geometry.forest import Forest, box_frame
from cyton_grasp_planner.geometry.vec import Frame, Vec, compose, dot, relative, sub, unrotate, vec
from cyton_grasp_planner.jit import inline, view


@view
def piece_points(forest: Forest, piece: int) -> Floats:
    """The (n, 3) corners of one piece."""
    return forest.points[forest.pieces[piece, 0] : forest.pieces[piece, 1]]


@inline
def _size(a: Vec) -> Vec:
    return abs(a[0]), abs(a[1]), abs(a[2])


@inline
def face_gaps(a: Frame, half_a: Vec, b: Frame, half_b: Vec) -> tuple[Vec, Vec, Vec, Vec]:
    """How two boxes stand along their six face normals.

    Returns:
        The gaps along a's axes, then along b's, negative where the shadows overlap; b's centre in
        a's frame; and a's centre in b's.
    """
    x, y, z, b_center = relative(a, b)
    a_center = unrotate(b, sub(a[3], b[3]))
    x, y, z = _size(x), _size(y), _size(z)
    b_shadow = (
        x[0] * half_b[0] + y[0] * half_b[1] + z[0] * half_b[2],
        x[1] * half_b[0] + y[1] * half_b[1] + z[1] * half_b[2],
        x[2] * half_b[0] + y[2] * half_b[1] + z[2] * half_b[2],
    )
    a_shadow = dot(x, half_a), dot(y, half_a), dot(z, half_a)
    along_a = sub(sub(_size(b_center), half_a), b_shadow)
    along_b = sub(sub(_size(a_center), half_b), a_shadow)
    return along_a, along_b, b_center, a_center


@inline
def _squared_excess(gaps: Vec) -> float:
    x, y, z = max(gaps[0], 0.0), max(gaps[1], 0.0), max(gaps[2], 0.0)
    return x * x + y * y + z * z


@inline
def box_distance(node_a: Any, b_from_a: Frame, node_b: Any) -> float:
    """A lower bound on the distance between two nodes; if they may overlap, minus a depth."""
    a = compose(b_from_a, box_frame(node_a))
    along_a, along_b, _, _ = face_gaps(a, vec(node_a.half), box_frame(node_b), vec(node_b.half))
    squared = max(_squared_excess(along_a), _squared_excess(along_b))
    return math.sqrt(squared) if squared > 0.0 else max(max(along_a), max(along_b))


@inline
def children(node_a: Any, a: int, node_b: Any, b: int) -> tuple[int, int, int, int]:
    """The two pairs that come of splitting the larger box. They must not both be leaves."""
    half_a, half_b = vec(node_a.half), vec(node_b.half)
    if node_b.child < 0 or (node_a.child >= 0 and dot(half_a, half_a) > dot(half_b, half_b)):
        return node_a.child + 0, b, node_a.child + 1, b
    return a, node_b.child + 0, a, node_b.child + 1


@inline
def push(pairs: Ints, bounds: Floats, top: int, a: int, b: int, bound: float, sibling: int) -> int:
    """Stack a pair, beneath the one at index `sibling` if that is there and is nearer."""
    slot = top
    if top > sibling and bounds[sibling] < bound:
        pairs[2 * top], pairs[2 * top + 1] = pairs[2 * sibling], pairs[2 * sibling + 1]
        bounds[top], slot = bounds[sibling], sibling
    pairs[2 * slot], pairs[2 * slot + 1], bounds[slot] = a, b, bound
    return top + 1
