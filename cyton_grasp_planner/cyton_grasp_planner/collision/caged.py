"""Sweeps and proximity for a caged link against a tree.

The cages thin the tree down to the few nodes that matter, and the exact kernels take those.
"""

import math
from typing import Any

from cyton_grasp_planner.collision.cages import Cages, facing_plane
from cyton_grasp_planner.collision.convex import separation, support
from cyton_grasp_planner.collision.sweep import Motion, safe_time, velocity_at
from cyton_grasp_planner.collision.walk import piece_points
from cyton_grasp_planner.geometry.arrays import Floats, Ints
from cyton_grasp_planner.geometry.forest import STACK, Forest, box_frame
from cyton_grasp_planner.geometry.vec import (
    UNMOVED,
    ZERO,
    Frame,
    Vec,
    along,
    dot,
    norm,
    put,
    rotate,
    row,
    scale,
    shifted,
    unapply,
    unit,
    unrotate,
    vec,
)
from cyton_grasp_planner.jit import inline, inner, stack_floats, stack_ints
from cyton_grasp_planner.tolerances import SKIN

_NEAR = 3e-4  # [m] Nearer than this to a cage, a step is worked out on the triangles.
_SORTED = (
    STACK // 2
)  # The soonest node is taken first, until this many wait; then depth comes first.


@inline
def _shadow(box: Frame, half: Vec, direction: Vec) -> float:
    """How far a box reaches from its centre along a unit direction."""
    x, y, z = unrotate(box, direction)
    return abs(x) * half[0] + abs(y) * half[1] + abs(z) * half[2]


@inline
def cage_gap(cages: Cages, shape: int, b_from_a: Frame, node: Any) -> tuple[float, Vec]:
    """A lower bound on the distance from a shape to a node, and its direction in b's frame."""
    box = box_frame(node)
    center = unapply(b_from_a, box[3])
    normal, offset = facing_plane(cages, shape, cages.cages[shape], center)
    outward = rotate(b_from_a, normal)
    return dot(normal, center) + offset - _shadow(box, vec(node.half), outward), outward


@inline
def _cage_time(
    cages: Cages,
    shape: int,
    b_from_a: Frame,
    node: Any,
    motion: Motion,
    spin: float,
    floor: float,
    horizon: float,
) -> tuple[float, float]:
    """How long a node is sure to stay `floor` outside a cage, and the gap now [m].

    Each plane holds for a while; then the plane that faces the node at that time takes over.
    """
    box, half, cage = box_frame(node), vec(node.half), cages.cages[shape]
    center, radius = unapply(b_from_a, box[3]), norm(half)
    velocity, bend = unrotate(b_from_a, velocity_at(motion, box[3])), motion.acceleration
    time = first_gap = 0.0
    for turn in range(3):
        normal, offset = facing_plane(cages, shape, cage, along(center, velocity, -time))
        gap = dot(normal, center) + offset - floor - _shadow(box, half, rotate(b_from_a, normal))
        first_gap = first_gap if turn else gap
        speed = dot(normal, velocity) + spin * radius
        if gap - time * (speed + 0.5 * bend * time) <= 1e-9:
            break
        if gap - horizon * (speed + 0.5 * bend * horizon) > 0.0:
            return horizon, 0.0
        root = math.sqrt(speed * speed + 2.0 * bend * gap)
        time = 2.0 * gap / (speed + root) if speed > 0.0 else (root - speed) / bend
    return time, first_gap


@inline
def _hull_misses(
    cages: Cages,
    shape: int,
    b_from_a: Frame,
    piece: Floats,
    motion: Motion,
    floor: float,
    start: float,
    end: float,
    last: Floats,
) -> bool:
    """Whether a triangle is sure to stay `floor` from a shape's hull between two times.

    `last` is a plane of the hull, in its frame, that cleared another triangle. It is kept up.
    """
    bend = 0.5 * motion.acceleration * end * end
    if len(piece) != 3 or bend > 0.2 * _NEAR:
        return False
    cage, swept, floor = cages.cages[shape], stack_floats(18).reshape(6, 3), floor + bend
    for k in range(3):
        point = unapply(b_from_a, row(piece, k))
        velocity = unrotate(b_from_a, velocity_at(motion, row(piece, k)))
        put(swept[k], along(point, velocity, -end))
        put(swept[k + 3], along(point, velocity, -start))
    normal, offset = vec(last), last[3]
    for k in range(4):
        if dot(normal, support(swept, scale(normal, -1.0))) + offset > floor:
            return True
        if k < 3:
            normal, offset = facing_plane(cages, shape, cage, row(swept, k))
    corners = cages.corners[cage.corners[0] : cage.corners[1]]
    if not len(corners):
        return False
    gap, _, toward_hull = separation(corners, UNMOVED, swept, floor)
    if gap <= floor:
        return False
    normal = unit(scale(toward_hull, -1.0))
    put(last, normal)
    last[3] = gap - dot(normal, support(swept, toward_hull))
    return True


@inner
def caged_time(
    cages: Cages,
    link: int,
    b_from_a: Frame,
    fb: Forest,
    root: int,
    motion: Motion,
    clearance: float,
    horizon: float,
) -> tuple[float, bool]:
    """`safe_time` for one of the caged links against a tree."""
    best, touching = horizon, False
    if root < 0:
        return best, touching
    nodes, bounds, gaps = stack_ints(STACK), stack_floats(STACK), stack_floats(STACK)
    spin, floor, plane = norm(motion.angular), clearance + SKIN, stack_floats(4)
    slack = floor - 0.1 * SKIN  # Lets pass the triangles that share the corner that touches.
    for shape in range(cages.first[link], cages.first[link + 1]):
        nodes[0], top = root, 1
        put(plane, ZERO)
        plane[3] = 0.0
        bounds[0], gaps[0] = _cage_time(
            cages, shape, b_from_a, fb.nodes[root], motion, spin, floor, best
        )
        while top:
            top -= 1
            bound, gap, child = bounds[top], gaps[top], fb.nodes[nodes[top]].child + 0
            if bound >= best:
                continue
            radius = norm(vec(fb.nodes[nodes[top]].half))
            if motion.acceleration > 0.0 and gap > (_NEAR if child < 0 else 0.7 * radius + _NEAR):
                best, touching = bound, False  # A turn takes more steps anyway.
            elif child < 0 and _hull_misses(
                cages, shape, b_from_a, piece_points(fb, ~child), motion, slack, bound, best, plane
            ):
                continue
            elif child < 0 or gap < -2.0 * radius:  # Deep in the cage, only the shape can tell.
                # A translation can skip ahead, which leaves the triangles little to work out.
                own, skip = cages.cages[shape].root, bound if motion.acceleration == 0.0 else 0.0
                there = shifted(b_from_a, scale(motion.linear, skip))
                time, touches = safe_time(
                    cages.forest, own, there, fb, nodes[top], motion, clearance, best - skip
                )
                if not touches and time >= best - skip:
                    continue
                time = time + skip if touches else max(time + skip, bound)
                if touches and time == 0.0:
                    return 0.0, True
                if time < best:
                    best, touching = time, touches
            else:
                base = 0 if top < _SORTED else top
                for node in range(child, child + 2):
                    bound, gap = _cage_time(
                        cages, shape, b_from_a, fb.nodes[node], motion, spin, floor, best
                    )
                    if bound >= best:
                        continue
                    k, top = top, top + 1
                    while k > base and (bounds[k - 1], gaps[k - 1]) < (bound, gap):
                        nodes[k], bounds[k], gaps[k] = nodes[k - 1], bounds[k - 1], gaps[k - 1]
                        k -= 1
                    nodes[k], bounds[k], gaps[k] = node, bound, gap
    return best, touching


@inner
def nodes_near(
    cages: Cages, shape: int, b_from_a: Frame, fb: Forest, limit: float, grain: float, found: Ints
) -> int:
    """List the nodes of b's first tree that a shape's cage does not keep `limit` [m] away.

    They are leaves, or else have a radius under `grain` [m]. Returns how many there are.
    """
    nodes, top, count = stack_ints(STACK), 1, 0
    nodes[0] = fb.roots[0]
    while top and count < len(found):
        top -= 1
        node = fb.nodes[nodes[top]]
        if cage_gap(cages, shape, b_from_a, node)[0] >= limit:
            continue
        if node.child < 0 or dot(vec(node.half), vec(node.half)) < grain * grain:
            found[count] = nodes[top]
            count += 1
        else:
            nodes[top], nodes[top + 1] = node.child, node.child + 1
            top += 2
    return count
