"""Conservative advancement: how long a moving tree is sure to stay clear of a still one.

The bound is taken pair by pair, along the direction that separates each pair, from the true
velocity and a bound on the acceleration. So a body that slides past another is not slowed by it, a
pure translation needs one call, and a rotation converges like Newton's method.
"""

import math
from typing import Any, NamedTuple

from cyton_grasp_planner.collision.convex import separation
from cyton_grasp_planner.collision.walk import children, face_gaps, piece_points, push
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.forest import STACK, Forest, box_frame
from cyton_grasp_planner.geometry.vec import (
    Frame,
    Vec,
    add,
    apply,
    compose,
    cross,
    dot,
    norm,
    row,
    scale,
    shifted,
    sub,
    unrotate,
    vec,
)
from cyton_grasp_planner.jit import inline, inner, stack_floats, stack_ints
from cyton_grasp_planner.tolerances import SKIN


class Motion(NamedTuple):
    """How body a moves against body b, in b's frame, per unit of time.

    Attributes:
        linear: The velocity of the point of a that is now at b's origin.
        angular: a's angular velocity.
        acceleration: A bound over the whole step, both for a's points seen from b and, seen from a,
            for the points of b that a might hit. It is 0 only for a steady translation.
    """

    linear: Vec
    angular: Vec
    acceleration: float


@inline
def velocity_at(motion: Motion, point: Vec) -> Vec:
    """The velocity of a's point that is now at this point of b's frame."""
    return add(motion.linear, cross(motion.angular, point))


@inline
def _time_to_close(gap: float, speed: float, acceleration: float) -> float:
    """When speed t + acceleration t^2 / 2 first reaches the gap."""
    if gap <= 0.0:
        return 0.0
    return 2.0 * gap / max(speed + math.sqrt(speed * speed + 2.0 * acceleration * gap), 1e-300)


@inline
def _box_time(
    node_a: Any, b_from_a: Frame, node_b: Any, motion: Motion, floor: float, horizon: float
) -> float:
    """How long some face keeps two boxes `floor` apart; if none does now, minus their overlap."""
    a, half_a = compose(b_from_a, box_frame(node_a)), vec(node_a.half)
    b, half_b = box_frame(node_b), vec(node_b.half)
    along_a, along_b, b_center, a_center = face_gaps(a, half_a, b, half_b)
    gaps = sub(along_a, (floor, floor, floor)) + sub(along_b, (floor, floor, floor))
    widest = max(_largest(along_a), _largest(along_b)) - floor
    if widest <= 0.0:
        return widest
    spin, bend = norm(motion.angular), motion.acceleration
    at_b, at_a = unrotate(a, velocity_at(motion, b[3])), unrotate(b, velocity_at(motion, a[3]))
    swing_a, swing_b = spin * norm(half_a), spin * norm(half_b)
    speeds = _closing(at_b, b_center, swing_b) + _closing(scale(at_a, -1.0), a_center, swing_a)
    time = 0.0
    for k in range(6):
        if gaps[k] > 0.0:
            if gaps[k] > horizon * (speeds[k] + 0.5 * bend * horizon):
                return horizon
            time = max(time, _time_to_close(gaps[k], speeds[k], bend))
    return time


@inline
def _largest(a: Vec) -> float:
    return max(a[0], a[1], a[2])


@inline
def _closing(velocity: Vec, side: Vec, swing: float) -> tuple[float, ...]:
    """The speed toward the other box along each axis, given the side on which that lies."""
    return (
        swing + velocity[0] * math.copysign(1.0, side[0]),
        swing + velocity[1] * math.copysign(1.0, side[1]),
        swing + velocity[2] * math.copysign(1.0, side[2]),
    )


@inner
def _plane_time(
    a: Floats, b_from_a: Frame, b: Floats, toward_b: Vec, motion: Motion, floor: float
) -> float:
    """How long a plane with this normal, fixed to either piece, keeps the two `floor` apart."""
    front, back = -math.inf, math.inf
    for i in range(len(a)):
        front = max(front, dot(apply(b_from_a, row(a, i)), toward_b))
    for i in range(len(b)):
        back = min(back, dot(row(b, i), toward_b))
    steady, lever = dot(motion.linear, toward_b), cross(toward_b, motion.angular)
    time_a = time_b = math.inf
    for i in range(len(a)):
        p = apply(b_from_a, row(a, i))
        gap = back - dot(p, toward_b) - floor
        time_a = min(time_a, _time_to_close(gap, steady + dot(lever, p), motion.acceleration))
    for i in range(len(b)):
        p = row(b, i)
        gap = dot(p, toward_b) - front - floor
        time_b = min(time_b, _time_to_close(gap, steady + dot(lever, p), motion.acceleration))
    return max(time_a, time_b)


@inner
def _piece_time(
    a: Floats, b_from_a: Frame, b: Floats, motion: Motion, clearance: float, horizon: float
) -> tuple[float, bool]:
    """How long two pieces are safe, and whether they then touch."""
    time = 0.0
    for _ in range(16):
        now = shifted(b_from_a, scale(motion.linear, time))
        gap, point, offset = separation(a, now, b, math.inf)
        if gap <= clearance:
            return time, True
        toward_b = scale(offset, -1.0 / gap)
        velocity = velocity_at(motion, point)
        if gap < clearance + 2.0 * SKIN and dot(velocity, toward_b) > 1e-3 * norm(velocity):
            return time, True
        floor = clearance + min(SKIN, 0.5 * (gap - clearance))
        time += _plane_time(a, now, b, toward_b, motion, floor)
        if time >= horizon or motion.acceleration > 0.0:
            break
    return time, False


@inner
def safe_time(
    fa: Forest,
    root_a: int,
    b_from_a: Frame,
    fb: Forest,
    root_b: int,
    motion: Motion,
    clearance: float,
    horizon: float,
) -> tuple[float, bool]:
    """How long, up to `horizon`, tree a is sure to stay more than `clearance` [m] from tree b.

    Returns:
        The time, and whether the trees then touch: they are within two skins of the clearance and
        closing, or are already inside it. If they do not, move that far and ask again.
    """
    best, touching, floor = horizon, False, clearance + SKIN
    if root_a < 0 or root_b < 0:
        return best, touching
    pairs, bounds = stack_ints(STACK), stack_floats(STACK)
    bound = _box_time(fa.nodes[root_a], b_from_a, fb.nodes[root_b], motion, floor, best)
    top = push(pairs, bounds, 0, root_a, root_b, bound, 0)
    while top:
        top -= 1
        if bounds[top] >= best:
            continue
        a, b = pairs[2 * top], pairs[2 * top + 1]
        node_a, node_b = fa.nodes[a], fb.nodes[b]
        if node_a.child < 0 and node_b.child < 0:
            piece_a, piece_b = piece_points(fa, ~node_a.child), piece_points(fb, ~node_b.child)
            time, touches = _piece_time(piece_a, b_from_a, piece_b, motion, clearance, best)
            if touches and time == 0.0:
                return 0.0, True
            if not touches:
                time = max(time, bounds[top])
            if time < best:
                best, touching = time, touches
            continue
        split, sibling = children(node_a, a, node_b, b), top
        for k in range(2):
            a, b = split[2 * k], split[2 * k + 1]
            bound = _box_time(fa.nodes[a], b_from_a, fb.nodes[b], motion, floor, best)
            if bound < best:
                top = push(pairs, bounds, top, a, b, bound, sibling)
    return best, touching
