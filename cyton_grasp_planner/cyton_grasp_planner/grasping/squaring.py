"""Turns a two-sided gripper so that its pads sit squarely, as squeezing would turn the object.

A squeezed object settles where the jaws can close farthest. For small turns that is a convex
problem in two angles, over the points of the surface that lie before each pad.
"""

import math

from cyton_grasp_planner.collision.caged import cage_gap, nodes_near
from cyton_grasp_planner.collision.cages import Cages
from cyton_grasp_planner.collision.footprint import solid_footprint
from cyton_grasp_planner.collision.patches import PatchScratch
from cyton_grasp_planner.collision.walk import piece_points
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.forest import Forest, box_frame
from cyton_grasp_planner.geometry.vec import (
    Frame,
    Vec,
    along,
    apply,
    cross,
    dot,
    load,
    norm,
    put,
    rotate,
    row,
    scale,
    shifted,
    sub,
    turned,
    unrotate,
    vec,
)
from cyton_grasp_planner.grasping.layout import TIP, Hand
from cyton_grasp_planner.jit import inner

_GRAIN = 2e-3  # [m] A part of the surface with a smaller radius counts as one point.
_DEPTH = 0.06  # Hand lengths before a pad within which the surface counts.
_MOST_TURN = 0.25  # [rad]
_RELUCTANCE = 0.15  # Hand lengths per rad^2. On a ball every turn is as good, so prefer none.
_CUTS = 56  # Each shrinks the region of doubt by 23%; these leave about 0.2 mrad.


@inner
def squared_up(hand: Hand, target: Forest, base: Frame, poses: Floats, work: PatchScratch) -> Frame:
    """A better pose for a gripper at `base`, whose links at `poses` nearly touch the object."""
    center, first_axis = apply(base, hand.center), rotate(base, hand.approach)
    across = rotate(base, hand.across)
    second_axis = cross(first_axis, across)
    count, split, last, first_push = 0, 0, -1, across
    for pad in hand.pads:
        if pad.kind != TIP or pad.link == last:
            continue
        frame, last, start = load(poses[pad.link]), pad.link, count
        push = scale(across, math.copysign(1.0, dot(rotate(frame, vec(pad.normal)), across)))
        count = _gather(
            hand.cages, pad.link, frame, target, push, _DEPTH * hand.length, work, count
        )
        for i in range(start, count):  # How fast each gap shrinks as the hand turns.
            lever = cross(sub(row(work.points, i), center), push)
            put(work.points[i], (dot(lever, first_axis), dot(lever, second_axis), work.gaps[i]))
        split, first_push = (count, push) if pad.side == 0 else (split, first_push)
    if split == 0 or split == count:
        return base
    first, second = work.points[:split], work.points[split:count]
    x, y = _best_turn(first, second, _RELUCTANCE * hand.length)
    a, b = _tightest(first, x, y), _tightest(second, x, y)
    off_center = (a[2] - x * a[0] - y * a[1]) - (b[2] - x * b[0] - y * b[1])
    base = turned(base, along(scale(first_axis, x), second_axis, y), center)
    return shifted(base, scale(first_push, 0.5 * off_center))


@inner
def _gather(
    cages: Cages,
    link: int,
    pose: Frame,
    target: Forest,
    push: Vec,
    depth: float,
    work: PatchScratch,
    count: int,
) -> int:
    """Append to `work.points` and `work.gaps` the surface within `depth` before a link."""
    forward, grain = unrotate(pose, push), max(0.8 * depth, _GRAIN)
    for shape in range(cages.first[link], cages.first[link + 1]):
        cage = cages.cages[shape]
        planes = cages.planes[cage.planes[0] : cage.planes[1]]
        for i in range(nodes_near(cages, shape, pose, target, depth, grain, work.taken)):
            node = target.nodes[work.taken[i]]
            if node.child >= 0 or norm(vec(node.half)) < grain:
                gap, outward = cage_gap(cages, shape, pose, node)
                if dot(outward, push) > 0.8 and count < len(work.gaps):
                    put(work.points[count], box_frame(node)[3])
                    work.gaps[count] = gap
                    count += 1
                continue
            triangle = piece_points(target, ~node.child)
            corners = solid_footprint(planes, pose, triangle, push, depth, work.polygon)
            for k in range(min(corners, len(work.gaps) - count)):
                point, gap = row(work.polygon[0], k), -math.inf
                for j in range(len(planes)):  # On the pad's outline, the grid could go either way.
                    if dot(row(planes, j), forward) > 0.8:
                        gap = max(gap, dot(row(planes, j), point) + planes[j, 3])
                if gap > -depth:
                    put(work.points[count], apply(pose, point))
                    work.gaps[count] = gap
                    count += 1
    return count


@inner
def _tightest(rows: Floats, x: float, y: float) -> Vec:
    best, least = 0, math.inf
    for i in range(len(rows)):
        gap = rows[i, 2] - x * rows[i, 0] - y * rows[i, 1]
        if gap < least:
            best, least = i, gap
    return row(rows, best)


@inner
def _best_turn(first: Floats, second: Floats, reluctance: float) -> tuple[float, float]:
    """The angles that leave the two sides' least gaps widest in sum, by the ellipsoid method.

    Each row holds how fast a gap shrinks with either angle, and then the gap.
    """
    x = y = xy = 0.0
    xx = yy = _MOST_TURN**2
    for _ in range(_CUTS):
        a, b = _tightest(first, x, y), _tightest(second, x, y)
        gx, gy = a[0] + b[0] + 2.0 * reluctance * x, a[1] + b[1] + 2.0 * reluctance * y
        if x * x + y * y > _MOST_TURN**2:
            gx, gy = x, y
        ux, uy = xx * gx + xy * gy, xy * gx + yy * gy
        size = gx * ux + gy * uy
        if size < 1e-24:
            break
        ux, uy = ux / math.sqrt(size), uy / math.sqrt(size)
        x, y = x - ux / 3.0, y - uy / 3.0
        xx, xy, yy = (
            (12 * xx - 8 * ux * ux) / 9,
            (12 * xy - 8 * ux * uy) / 9,
            (12 * yy - 8 * uy * uy) / 9,
        )
    return x, y
