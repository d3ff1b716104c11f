"""Signed distances from a segment, with their gradients, for compiled callers.

Each returns a `Gap`: the distance d, a share s of the way from the segment's start a to its end b,
and a vector n, such that dd/da = (1 - s) n and dd/db = s n. Moving the other thing acts as -n at
that point. For a capsule, subtract its radius from d; the gradients stay as they are.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from cyton_grasp_planner.collision.convex import separation
from cyton_grasp_planner.collision.walk import piece_points
from cyton_grasp_planner.geometry.arrays import Floats, Records
from cyton_grasp_planner.geometry.forest import STACK, Forest, box_frame
from cyton_grasp_planner.geometry.triangle import nearest_on_triangle
from cyton_grasp_planner.geometry.vec import (
    ZERO,
    Vec,
    add,
    along,
    cross,
    dot,
    norm,
    perpendicular,
    row,
    scale,
    sub,
    unapply,
    unit,
    unrotate,
    vec,
)
from cyton_grasp_planner.jit import inline, inner, stack_floats, stack_ints

Gap = tuple[float, float, Vec]

CONVEX, FILLED, OPEN = 0, 1, 2
"""A convex solid; triangles that enclose a solid; triangles that are only a surface."""

SOLID = np.dtype(
    [("kind", "i8"), ("edges", "i8", (2,)), ("padding", "f8")],  # A sphere pads its centre.
    align=True,
)

_UNIT_SEGMENT = np.array([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0]])
_RAYS = np.array([[0.871, 0.413, 0.266], [-0.449, 0.888, 0.099], [-0.195, -0.206, 0.959]])
_CROSSINGS = 128
_DEPTH_TOLERANCE = 1e-11  # [m]
_RIDGE = 1e-5  # Of the segment: how far to each side of its deepest point the slopes are taken.


class Solids(NamedTuple):
    """Shapes to measure against, each in its owner's frame.

    Attributes:
        forest: Tree i is shape i.
        records: A `SOLID` for each.
        edges: (n, 12) Of the convex ones: both ends, and the normals of both faces.
    """

    forest: Forest
    records: Records
    edges: Floats


@inline
def _clamp(share: float) -> float:
    return min(max(share, 0.0), 1.0)


@inline
def _share(a: Vec, span: Vec, point: Vec) -> float:
    return _clamp(dot(sub(point, a), span) / max(dot(span, span), 1e-300))


@inner
def segment_segment(a: Vec, b: Vec, c: Vec, d: Vec) -> tuple[float, float, Vec, float]:
    """The `Gap` from ab to cd, and a share t of cd: dd/dc = -(1 - t) n and dd/dd = -t n.

    Where they cross, n is at right angles to both, which is the quickest way apart.
    """
    first, second = sub(b, a), sub(d, c)
    across = cross(first, second)
    s = _clamp(dot(cross(sub(c, a), second), across) / max(dot(across, across), 1e-300))
    t = _share(c, second, along(a, first, s))
    s = _share(a, first, along(c, second, t))
    offset = sub(along(a, first, s), along(c, second, t))
    distance = norm(offset)
    if distance > 1e-12:
        return distance, s, scale(offset, 1.0 / distance), t
    if norm(across) > 1e-9 * norm(first) * norm(second):
        return distance, s, unit(across), t
    longer = first if norm(first) > norm(second) else second
    return distance, s, perpendicular(unit(longer)) if norm(longer) > 0.0 else (0.0, 0.0, 1.0), t


@inner
def _box_bound(node: Any, a: Vec, span: Vec) -> float:
    """A lower bound on the distance from a segment to a node's box."""
    frame, half = box_frame(node), vec(node.half)
    middle, reach = unapply(frame, along(a, span, 0.5)), unrotate(frame, scale(span, 0.5))
    squared = sideways = 0.0
    for i in range(3):
        squared += max(abs(middle[i]) - abs(reach[i]) - half[i], 0.0) ** 2
        j, k = (i + 1) % 3, (i + 2) % 3
        gap = abs(middle[j] * reach[k] - middle[k] * reach[j])
        gap -= half[j] * abs(reach[k]) + half[k] * abs(reach[j])
        if gap > 0.0:
            sideways = max(sideways, gap * gap / (reach[j] ** 2 + reach[k] ** 2))
    return math.sqrt(max(squared, sideways))


@inner
def _closest(forest: Forest, root: int, a: Vec, span: Vec, limit: float) -> tuple[Gap, int]:
    """The unsigned gap to a tree, or `limit` if that is less, and the nearest piece."""
    nodes, bounds = stack_ints(STACK), stack_floats(STACK)
    best, piece = (limit, 0.0, ZERO), -1
    nodes[0], bounds[0], top = root, _box_bound(forest.nodes[root], a, span), 1
    while top and best[0] > 0.0:
        top -= 1
        if bounds[top] >= best[0]:
            continue
        child = forest.nodes[nodes[top]].child + 0
        if child < 0:
            points = piece_points(forest, ~child)
            gap, point, offset = separation(_UNIT_SEGMENT, (span, ZERO, ZERO, a), points, best[0])
            if gap < best[0]:
                best, piece = (gap, _share(a, span, add(point, offset)), unit(offset)), ~child
            continue
        first = _box_bound(forest.nodes[child], a, span)
        second = _box_bound(forest.nodes[child + 1], a, span)
        swap = int(first < second)  # The nearer goes on top.
        nodes[top + swap], bounds[top + swap] = child, first
        nodes[top + 1 - swap], bounds[top + 1 - swap] = child + 1, second
        top += 2
    return best, piece


@inline
def _corners(forest: Forest, piece: int, origin: Vec) -> tuple[Vec, Vec, Vec]:
    points, i = forest.points, forest.pieces[piece, 0]
    return (
        sub(row(points, i), origin),
        sub(row(points, i + 1), origin),
        sub(row(points, i + 2), origin),
    )


@inner
def _crossings(forest: Forest, root: int, a: Vec, span: Vec, shares: Floats, pieces: Any) -> int:
    """How many triangles a segment passes through. The first of them are listed, in order."""
    nodes = stack_ints(STACK)
    nodes[0], top, count = root, 1, 0
    while top:
        top -= 1
        node = forest.nodes[nodes[top]]
        if _box_bound(node, a, span) > 0.0:
            continue
        if node.child >= 0:
            nodes[top], nodes[top + 1] = node.child, node.child + 1
            top += 2
            continue
        p, q, r = _corners(forest, ~node.child, a)
        sides = dot(span, cross(q, r)), dot(span, cross(r, p)), dot(span, cross(p, q))
        total = sides[0] + sides[1] + sides[2]
        slack = 1e-12 * abs(total)  # An edge belongs to both of its triangles.
        share = dot(p, cross(q, r)) / total
        if (min(sides) >= -slack or max(sides) <= slack) and 0.0 <= share <= 1.0:
            if (slot := count) < len(shares):
                while slot and shares[slot - 1] > share:
                    shares[slot], pieces[slot] = shares[slot - 1], pieces[slot - 1]
                    slot -= 1
                shares[slot], pieces[slot] = share, ~node.child
            count += 1
    return count


@inner
def _inside(forest: Forest, root: int, point: Vec) -> bool:
    """Whether most of six rays from a point cross the surface an odd number of times."""
    if _box_bound(forest.nodes[root], point, ZERO) > 0.0:
        return False
    shares, pieces, even = stack_floats(1), stack_ints(1), 0
    length = 2.1 * norm(vec(forest.nodes[root].half))
    for k in range(6):
        ray = scale(row(_RAYS, k // 2), length if k % 2 else -length)
        even += 1 - _crossings(forest, root, point, ray, shares, pieces) % 2
        if even == 3:
            return False
    return True


@inline
def _depth_to(forest: Forest, piece: int, point: Vec) -> float:
    p, q, r = _corners(forest, piece, point)
    return norm(nearest_on_triangle(p, q, r)[0])


@inner
def _deepest(forest: Forest, root: int, a: Vec, span: Vec, low: float, high: float) -> Gap:
    """The point farthest from the surface, of a stretch that lies inside it.

    The distance to any one triangle is convex along the stretch, so its values at the ends bound
    the depth between them.
    """
    shares, depths, pieces = stack_floats(STACK), stack_floats(STACK), stack_ints(STACK)
    # The stack holds the ends of the stretches that are left, the far one first.
    best, spot, top = -1.0, low, 1
    shares[0], shares[1] = high, low
    for slot in range(2):
        gap, pieces[slot] = _closest(forest, root, along(a, span, shares[slot]), ZERO, math.inf)
        depths[slot] = gap[0]
        if gap[0] > best:
            best, spot = gap[0], shares[slot]
    while top:
        near, far = shares[top], shares[top - 1]
        ahead = max(depths[top], _depth_to(forest, pieces[top], along(a, span, far)))
        behind = max(depths[top - 1], _depth_to(forest, pieces[top - 1], along(a, span, near)))
        if min(ahead, behind) <= best + _DEPTH_TOLERANCE or far - near < 1e-12:
            top -= 1
            continue
        shares[top + 1], depths[top + 1], pieces[top + 1] = near, depths[top], pieces[top]
        shares[top] = middle = (near + far) / 2
        gap, pieces[top] = _closest(forest, root, along(a, span, middle), ZERO, math.inf)
        depths[top], top = gap[0], top + 1
        if gap[0] > best:
            best, spot = gap[0], middle
    # On a ridge between two faces, the gradient is the blend of theirs that is level along it.
    before = _closest(forest, root, along(a, span, max(spot - _RIDGE, low)), ZERO, math.inf)[0][2]
    after = _closest(forest, root, along(a, span, min(spot + _RIDGE, high)), ZERO, math.inf)[0][2]
    rise, fall = dot(before, span), -dot(after, span)
    weight = rise / (rise + fall) if rise > 0.0 and fall > 0.0 else (1.0 if rise > 0.0 else 0.0)
    return -best, spot, scale(along(before, sub(after, before), weight), -1.0)


@inline
def _past_face(best: Gap, a: Vec, span: Vec, normal: Vec, offset: float) -> Gap:
    height = dot(normal, a) + offset + min(dot(normal, span), 0.0)
    return (height, 1.0 if dot(normal, span) < 0.0 else 0.0, normal) if height > best[0] else best


@inline
def _past_edge(best: Gap, a: Vec, span: Vec, start: Vec, end: Vec, normal: Vec) -> Gap:
    height, side = dot(normal, sub(a, start)), cross(normal, sub(end, start))
    if height <= best[0] or abs(dot(span, side)) <= 1e-12 * norm(span) * norm(side):
        return best
    return height, _clamp(dot(sub(start, a), side) / dot(span, side)), normal


@inner
def _out_of_convex(solids: Solids, index: int, piece: int, a: Vec, span: Vec) -> Gap:
    """The shortest move that frees a segment: through a face, or past an edge of the outline."""
    forest, best = solids.forest, (-math.inf, 0.0, ZERO)
    for i in range(forest.pieces[piece, 2], forest.pieces[piece, 3]):
        best = _past_face(best, a, span, row(forest.planes, i), forest.planes[i, 3])
    for i in range(solids.records[index].edges[0], solids.records[index].edges[1]):
        edge = solids.edges[i]
        left, right = (edge[6], edge[7], edge[8]), (edge[9], edge[10], edge[11])
        if dot(left, span) * dot(right, span) < 0.0:
            normal = unit(along(scale(left, abs(dot(right, span))), right, abs(dot(left, span))))
            best = _past_edge(best, a, span, vec(edge), (edge[3], edge[4], edge[5]), normal)
    return best


@inner
def _out_of_triangle(forest: Forest, piece: int, a: Vec, span: Vec) -> Gap:
    corners, best = _corners(forest, piece, ZERO), (-math.inf, 0.0, ZERO)
    normal = unit(cross(sub(corners[1], corners[0]), sub(corners[2], corners[0])))
    if norm(normal) < 0.5:  # A sphere's centre.
        return (
            0.0,
            _share(a, span, corners[0]),
            perpendicular(unit(span)) if norm(span) else (0.0, 0.0, 1.0),
        )
    for side in (normal, scale(normal, -1.0)):
        best = _past_face(best, a, span, side, -dot(side, corners[0]))
    for i in range(3):
        start, end, third = corners[i], corners[(i + 1) % 3], corners[(i + 2) % 3]
        out = unit(cross(sub(end, start), span))
        out = scale(out, -1.0) if dot(out, sub(third, start)) > 0.0 else out
        best = _past_edge(best, a, span, start, end, out)
    return best


@inner
def segment_solid(a: Vec, b: Vec, solids: Solids, index: int, limit: float) -> Gap:
    """The `Gap` from a segment, given in its frame, to one shape; `limit` [m] if that is less.

    On overlap, the distance is minus a depth. In a convex shape that is the shortest move that
    frees the segment. In any other solid it is the depth of the segment's deepest point, and n may
    be shorter than 1. Through an open surface it is the longest move needed to clear one triangle.
    """
    forest, solid, span = solids.forest, solids.records[index], sub(b, a)
    root = forest.roots[index]
    best, piece = _closest(forest, root, a, span, max(limit + solid.padding, 1e-9))
    touching = best[0] == 0.0
    if touching and solid.kind == CONVEX:
        best = _out_of_convex(solids, index, piece, a, span)
    elif touching or solid.kind == FILLED:
        shares, pieces, count = stack_floats(_CROSSINGS), stack_ints(_CROSSINGS), 0
        if touching:
            count = min(_crossings(forest, root, a, span, shares, pieces), _CROSSINGS)
            best = _out_of_triangle(forest, piece, a, span)
            best = (0.0, best[1], best[2]) if solid.kind == FILLED else best
        for k in range(count + 1):
            low, high = shares[k - 1] if k else 0.0, shares[k] if k < count else 1.0
            gap = best
            if solid.kind == OPEN and k < count:
                gap = _out_of_triangle(forest, pieces[k], a, span)
            elif solid.kind == FILLED and _inside(forest, root, along(a, span, (low + high) / 2)):
                gap = _deepest(forest, root, a, span, low, high)
            best = gap if gap[0] < best[0] else best
    return min(best[0] - solid.padding, limit), best[1], best[2]
