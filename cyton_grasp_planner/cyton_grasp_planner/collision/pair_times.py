"""How long one pair of boxes, or of convex pieces, is sure to stay apart along a single axis."""

import math
from typing import Any

from cyton_grasp_planner.collision.convex import separation
from cyton_grasp_planner.collision.sweep import Motion, velocity_at
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.forest import box_frame
from cyton_grasp_planner.geometry.vec import (
    Frame,
    Vec,
    apply,
    compose,
    cross,
    dot,
    norm,
    row,
    scale,
    sub,
    unrotate,
    vec,
)
from cyton_grasp_planner.jit import inline

STOP_GAP = 4e-5
"""[m] Pieces stop between this and twice this apart, which is within GraspIt!'s 0.1 mm."""


@inline
def _time_to_close(gap: float, speed: float, acceleration: float) -> float:
    """When speed t + acceleration t^2 / 2 first reaches a gap of 0 or more."""
    root = math.sqrt(speed * speed + 2.0 * acceleration * gap)
    if speed > 0.0:
        return 2.0 * gap / (speed + root)
    return (root - speed) / acceleration if acceleration > 0.0 else math.inf


@inline
def _sizes(a: Vec) -> Vec:
    return abs(a[0]), abs(a[1]), abs(a[2])


@inline
def _shadow(box: Frame, half: Vec, direction: Vec) -> float:
    return dot(_sizes(unrotate(box, direction)), half)


@inline
def box_time(
    node_a: Any, b_from_a: Frame, node_b: Any, motion: Motion, floor: float
) -> tuple[float, float]:
    """How long two boxes stay `floor` [m] apart, and their gap beyond that now.

    The axis is the widest of their six faces and the one across their lengths, which is what parts
    long thin triangles.
    """
    a, half_a = compose(b_from_a, box_frame(node_a)), vec(node_a.half)
    b, half_b = box_frame(node_b), vec(node_b.half)
    apart = sub(b[3], a[3])
    x, y, z = _sizes(unrotate(a, b[0])), _sizes(unrotate(a, b[1])), _sizes(unrotate(a, b[2]))
    in_a, in_b = _sizes(unrotate(a, apart)), _sizes(unrotate(b, apart))
    gap, axis = in_b[0] - half_b[0] - dot(x, half_a), b[0]
    for width, direction in (
        (in_b[1] - half_b[1] - dot(y, half_a), b[1]),
        (in_b[2] - half_b[2] - dot(z, half_a), b[2]),
        (in_a[0] - half_a[0] - dot((x[0], y[0], z[0]), half_b), a[0]),
        (in_a[1] - half_a[1] - dot((x[1], y[1], z[1]), half_b), a[1]),
        (in_a[2] - half_a[2] - dot((x[2], y[2], z[2]), half_b), a[2]),
    ):
        if width > gap:
            gap, axis = width, direction
    across = cross(a[0], b[0])
    width = abs(dot(across, apart)) - half_a[1] * x[2] - half_a[2] * x[1]
    width -= half_b[1] * z[0] + half_b[2] * y[0] + 1e-6 * (half_a[0] + half_b[0])
    if width > 0.0 and (gap <= 0.0 or width * width > gap * gap * dot(across, across)):
        length = norm(across)
        if length > 0.01:
            gap, axis = width / length, scale(across, 1.0 / length)
    gap -= floor
    if gap <= 0.0:
        return 0.0, gap
    axis = scale(axis, math.copysign(1.0, dot(axis, apart)))
    # The parting plane may be fixed to either box, so the slower of the two approaches counts.
    lever = cross(axis, motion.angular)
    speed = dot(motion.linear, axis) + min(
        dot(lever, a[3]) + _shadow(a, half_a, lever), dot(lever, b[3]) + _shadow(b, half_b, lever)
    )
    return _time_to_close(gap, speed, motion.acceleration), gap


@inline
def piece_time(a: Floats, b_from_a: Frame, b: Floats, motion: Motion, clearance: float) -> float:
    """How long two convex pieces are safe, or -1 if they touch and are closing."""
    gap, point, offset = separation(a, b_from_a, b, math.inf)
    if gap <= clearance + 0.02 * STOP_GAP:
        return -1.0
    toward_b, velocity = scale(offset, -1.0 / gap), velocity_at(motion, point)
    if gap < clearance + 2.0 * STOP_GAP and dot(velocity, toward_b) > 1e-3 * norm(velocity):
        return -1.0
    room = gap - clearance - min(STOP_GAP, 0.5 * (gap - clearance))
    back = dot(point, toward_b)
    steady, lever = dot(motion.linear, toward_b), cross(toward_b, motion.angular)
    time_a = time_b = math.inf
    for i in range(len(a)):
        p = apply(b_from_a, row(a, i))
        ahead = room + max(back - gap - dot(p, toward_b), 0.0)
        time_a = min(time_a, _time_to_close(ahead, steady + dot(lever, p), motion.acceleration))
    for i in range(len(b)):
        p = row(b, i)
        ahead = room + max(dot(p, toward_b) - back, 0.0)
        time_b = min(time_b, _time_to_close(ahead, steady + dot(lever, p), motion.acceleration))
    return max(time_a, time_b)
