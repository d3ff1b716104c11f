"""Contact patches between a link and an object's triangles.

A patch is the footprint that the link would leave if it yielded by `PAD_GIVE`. Up to four of its
corners are kept as contacts, so a flat pad resists twisting and rocking as it really does.
"""

import math
from typing import NamedTuple

import numpy as np

from cyton_grasp_planner.collision.caged import nodes_near
from cyton_grasp_planner.collision.cages import Cages
from cyton_grasp_planner.collision.convex import separation
from cyton_grasp_planner.collision.distance import close_pieces
from cyton_grasp_planner.collision.footprint import footprint
from cyton_grasp_planner.collision.walk import piece_points
from cyton_grasp_planner.geometry.arrays import Floats, Ints, Records
from cyton_grasp_planner.geometry.forest import STACK, Forest, box_frame
from cyton_grasp_planner.geometry.vec import (
    UNMOVED,
    Frame,
    Vec,
    along,
    apply,
    cross,
    dot,
    norm,
    perpendicular,
    put,
    row,
    scale,
    sub,
    unapply,
    unit,
    vec,
)
from cyton_grasp_planner.jit import inline, inner, stack_ints
from cyton_grasp_planner.tolerances import CONTACT_SPACING, PAD_GIVE, PATCH_ANGLE

TOUCH = np.dtype(
    [("position", "f8", (3,)), ("normal", "f8", (3,)), ("link", "i8"), ("patch", "i8")], align=True
)
"""A contact in the object's frame, with its normal into the object."""

_SAME_NORMAL = math.cos(PATCH_ANGLE)
_GENTLE = math.cos(2 * PATCH_ANGLE)  # A triangle this square to a patch may always be part of it.
_SMALL_TRIANGLE = 2e-3  # [m] Its nearest point stands for all of it.
_ENOUGH = 48  # Triangles that outline a patch well.
_BEARINGS = 12  # A patch's outline is its farthest point in each of this many directions.
_COMPASS = np.array([(math.cos(a), math.sin(a)) for a in np.arange(_BEARINGS) * math.pi / 6 + 0.1])


class PatchScratch(NamedTuple):
    """Working space for one thread."""

    pairs: Ints  # (n, 2): a piece of the link, and a triangle of the object.
    gaps: Floats  # (n,)
    points: Floats  # (n, 3): the nearest point on the object.
    normals: Floats  # (n, 3)
    taken: Ints  # (n,)
    polygon: Floats  # (2, corners, 3)
    outline: Floats  # (_BEARINGS, 4): a point, and how far it lies along the bearing.


def new_patch_scratch(pairs: int = 8192) -> PatchScratch:
    """Room for this many pairs of pieces on one link."""
    return PatchScratch(
        np.zeros((pairs, 2), dtype=np.int64),
        np.zeros(pairs),
        np.zeros((pairs, 3)),
        np.zeros((pairs, 3)),
        np.zeros(pairs, dtype=np.int64),
        np.zeros((2, 48, 3)),
        np.zeros((_BEARINGS, 4)),
    )


@inner
def find_touches(
    cages: Cages,
    link: int,
    pose: Frame,
    target: Forest,
    work: PatchScratch,
    out: Records,
    count: int,
) -> int:
    """Append a link's contacts to the first `count` of the `TOUCH` records; returns the new count.

    `pose` is the link's, in the frame of `target`, which is one tree of triangles.
    """
    hand, near = cages.forest, 0
    for shape in range(cages.first[link], cages.first[link + 1]):
        leaves = nodes_near(cages, shape, pose, target, PAD_GIVE, 0.0, work.taken)
        stride, before = 1 + leaves // _ENOUGH, near
        for start in range(stride):  # A broad patch on a fine mesh needs only a share of them.
            for i in range(leaves):
                large = norm(vec(target.nodes[work.taken[i]].half)) > _SMALL_TRIANGLE
                if (start == 0) if large else (i % stride == start):
                    root = cages.cages[shape].root
                    near = _measure(hand, root, pose, target, work.taken[i], work, near)
            if near - before >= _ENOUGH // 2:
                break
    for i in range(near):
        work.taken[i] = 0
    first = count
    while count + 4 <= len(out):
        seed = -1
        for i in range(near):
            if not work.taken[i] and (seed < 0 or work.gaps[i] < work.gaps[seed]):
                seed = i
        if seed < 0:
            break
        if _overshadowed(hand, pose, target, work, near, seed):
            work.taken[seed] = 1
            continue
        _trace_outline(hand, pose, target, work, near, seed)
        count = _keep_corners(work.outline, row(work.normals, seed), link, out, first, count)
    return count


@inline
def _measure(
    hand: Forest, root: int, pose: Frame, target: Forest, leaf: int, work: PatchScratch, near: int
) -> int:
    """Append the pairs of a shape's pieces and one triangle that touch; returns the new count."""
    first = near
    for i in range(close_pieces(hand, root, pose, target, leaf, PAD_GIVE, work.pairs[first:])):
        piece, triangle = work.pairs[first + i, 0], work.pairs[first + i, 1]
        gap, point, offset = separation(
            piece_points(hand, piece), pose, piece_points(target, triangle), PAD_GIVE
        )
        if 0.0 < gap < PAD_GIVE:
            work.pairs[near, 0], work.pairs[near, 1], work.gaps[near] = piece, triangle, gap
            put(work.points[near], point)
            put(work.normals[near], scale(offset, -1.0 / gap))
            near += 1
    return near


@inner
def _overshadowed(
    hand: Forest, pose: Frame, target: Forest, work: PatchScratch, near: int, seed: int
) -> bool:
    """Whether a pair is only the fringe of a nearer contact, so that its normal fits no surface."""
    gap, point = work.gaps[seed], work.polygon[0, :1]
    put(point[0], along(row(work.points, seed), row(work.normals, seed), -gap))
    if _surface_within(target, point, 0.99 * gap):
        return True
    put(point[0], row(work.points, seed))
    for i in range(near):
        if work.gaps[i] < 0.99 * gap and work.pairs[i, 0] != work.pairs[seed, 0]:
            piece = piece_points(hand, work.pairs[i, 0])
            if separation(piece, pose, point, gap)[0] < 0.99 * gap:
                return True
    return False


@inner
def _surface_within(target: Forest, point: Floats, limit: float) -> bool:
    """Whether any triangle is nearer than `limit` to a point (1, 3)."""
    nodes, top = stack_ints(STACK), 1
    nodes[0] = 0
    while top:
        top -= 1
        node = target.nodes[nodes[top]]
        x, y, z = unapply(box_frame(node), row(point, 0))
        if max(abs(x) - node.half[0], abs(y) - node.half[1], abs(z) - node.half[2]) >= limit:
            continue
        if node.child >= 0:
            nodes[top], nodes[top + 1] = node.child, node.child + 1
            top += 2
        elif separation(point, UNMOVED, piece_points(target, ~node.child), limit)[0] < limit:
            return True
    return False


@inline
def _extend(outline: Floats, point: Vec, east: Vec, north: Vec) -> None:
    # Of points in line with the normal, as on a box's side, the nearest to the link is taken.
    x, y, depth = dot(point, east), dot(point, north), dot(point, cross(east, north))
    for k in range(_BEARINGS):
        reach = x * _COMPASS[k, 0] + y * _COMPASS[k, 1] - 0.1 * depth
        if reach > outline[k, 3]:
            put(outline[k], point)
            outline[k, 3] = reach


@inner
def _trace_outline(
    hand: Forest, pose: Frame, target: Forest, work: PatchScratch, near: int, seed: int
) -> None:
    """Take every pair whose normal is the seed's, and outline their footprints."""
    normal = row(work.normals, seed)
    east = perpendicular(normal)
    north = cross(normal, east)
    for k in range(_BEARINGS):
        work.outline[k, 3] = -math.inf
    for i in range(near):
        if work.taken[i] or dot(row(work.normals, i), normal) < _SAME_NORMAL:
            continue
        work.taken[i] = 1
        triangle = piece_points(target, work.pairs[i, 1])
        a, b, c = row(triangle, 0), row(triangle, 1), row(triangle, 2)
        steep = abs(dot(unit(cross(sub(b, a), sub(c, a))), normal)) < _GENTLE
        if steep and _overshadowed(hand, pose, target, work, 0, i):  # A slope, and not a ridge.
            continue
        _extend(work.outline, row(work.points, i), east, north)
        if max(norm(sub(b, a)), norm(sub(c, a))) < _SMALL_TRIANGLE:
            continue
        corners = footprint(hand, work.pairs[i, 0], pose, triangle, normal, PAD_GIVE, work.polygon)
        for k in range(corners):
            _extend(work.outline, apply(pose, row(work.polygon[0], k)), east, north)


@inner
def _keep_corners(
    outline: Floats, normal: Vec, link: int, out: Records, first: int, count: int
) -> int:
    """Append the ends of the outline's longest chord, and its farthest point on either side."""
    start = end = left = right = row(outline, 0)
    for i in range(_BEARINGS):
        for j in range(i):
            if norm(sub(row(outline, i), row(outline, j))) > norm(sub(end, start)):
                start, end = row(outline, i), row(outline, j)
    across, most, least = unit(cross(normal, sub(end, start))), 0.0, 0.0
    for i in range(_BEARINGS):
        side = dot(sub(row(outline, i), start), across)
        if side > most:
            most, left = side, row(outline, i)
        if side < least:
            least, right = side, row(outline, i)
    patch = out[count - 1].patch + 1 if count else 0
    for point, width in ((start, math.inf), (end, math.inf), (left, most), (right, -least)):
        new = width > 0.5 * CONTACT_SPACING
        for i in range(first, count):
            new &= norm(sub(point, vec(out[i].position))) >= CONTACT_SPACING
        if new:
            put(out[count].position, point)
            put(out[count].normal, normal)
            out[count].link, out[count].patch = link, patch
            count += 1
    return count
