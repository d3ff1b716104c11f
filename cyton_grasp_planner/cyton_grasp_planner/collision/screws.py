"""Any rigid or articulated motion as a chain of steady slides and turns, and advancing along one.

A chain is an array (n, 7), outermost first, as it stands at time 0. A row is a velocity or an
angular velocity, a point on the axis, and 1 for a turn or 0 for a slide. One body's motion as seen
from another is again a chain, so one bound serves bodies, links, and two links of one robot.
"""

import math

import numpy as np
from scipy.spatial.transform import Rotation

from cyton_grasp_planner.collision.articulated import link_motion
from cyton_grasp_planner.collision.distance import nearest
from cyton_grasp_planner.collision.sweep import Motion, safe_time, velocity_at
from cyton_grasp_planner.geometry.arrays import Floats, Records
from cyton_grasp_planner.geometry.forest import Forest
from cyton_grasp_planner.geometry.vec import (
    UNMOVED,
    ZERO,
    Frame,
    Vec,
    load,
    norm,
    put,
    relative,
    row,
    scale,
    shifted,
    store,
    sub,
    turned,
    unapply,
    unit,
    unrotate,
    vec,
)
from cyton_grasp_planner.jit import inline, inner, kernel, tight
from cyton_grasp_planner.kinematics.tree import FIXED, JOINT, PRISMATIC, REVOLUTE, place_links
from cyton_grasp_planner.tolerances import SKIN

FREE, CONTACT, UNSETTLED = 0, 1, 2

MAX_STEPS = 1_000_000
"""Past this many steps for one pair, `advance` gives up. Thousands of close turns would need it."""

_PATIENCE = 64  # After this many steps, a pair that lingers within two skins is in contact.
_MAX_TURN = 0.5  # [rad] in one step. The acceleration bound loosens with the step's length.
# One step looks at every pair of triangles that it might bring together, so dense meshes that are
# close take strides of only this share of their size.
_MANY_PAIRS, _STRIDE = 10_000, 0.03


def slide(velocity: Floats) -> Floats:
    """The chain of one steady translation; empty if it goes nowhere."""
    return np.array([[*velocity, 0.0, 0.0, 0.0, 0.0]])[: int(velocity.any())]


def spin(rotation: Floats, pivot: Floats) -> Floats:
    """The chain of one steady turn by a rotation vector [rad]; empty if it goes nowhere."""
    return np.array([[*rotation, *pivot, 1.0]])[: int(rotation.any())]


def between(start: Floats, end: Floats) -> Floats:
    """The chain that moves a frame's origin in a line, and turns it the short way about that."""
    chain = slide(end[:3, 3] - start[:3, 3])
    if np.array_equal(start[:3, :3], end[:3, :3]):
        return chain
    rotation = Rotation.from_matrix(end[:3, :3] @ start[:3, :3].T).as_rotvec()
    return np.vstack([chain, spin(rotation, start[:3, 3])])


def against(a: Floats, b: Floats) -> Floats:
    """Chain a as seen by what chain b carries. Motion that they share cancels."""
    while len(a) and len(b) and a[0].tolist() == b[0].tolist():
        a, b = a[1:], b[1:]
    if len(a) and len(b) and not a[0, 6] and not b[0, 6]:
        a, b = np.vstack([a[0] - b[0], a[1:]]), b[1:]
    return np.vstack([b[::-1] * (-1, -1, -1, 1, 1, 1, 1), a])


def pose_at(chain: Floats, start: Floats, time: float) -> Floats:
    """Where a frame that the chain carries has got to."""
    pose = np.eye(4)
    _store_carried(chain, start, time, pose)
    return pose


@inner
def _carried(chain: Floats, frame: Frame, time: float) -> Frame:
    for i in range(len(chain) - 1, -1, -1):
        step = scale(row(chain, i), time)
        frame = turned(frame, step, vec(chain[i, 3:])) if chain[i, 6] else shifted(frame, step)
    return frame


@tight
def _store_carried(chain: Floats, start: Floats, time: float, pose: Floats) -> None:
    store(pose, _carried(chain, load(start), time))


@tight
def swept_balls(chain: Floats, start: Floats, radius: float, balls: Floats) -> None:
    """Fill `balls` (n, 4) with a carried ball's bound, as centre and radius, in n spans of time."""
    frame = load(start)
    last, reach, speed = frame[3], 0.0, 0.0
    for i in range(len(chain) - 1, -1, -1):
        rate = norm(row(chain, i))
        if chain[i, 6]:
            reach, last = reach + norm(sub(last, vec(chain[i, 3:]))), vec(chain[i, 3:])
            speed += rate * reach
        else:
            reach, speed = reach + rate, speed + rate
    for k in range(len(balls)):
        put(balls[k], _carried(chain, frame, (k + 0.5) / len(balls))[3])
        balls[k, 3] = radius + 0.5 * speed / len(balls)


@inline
def _at(position: Vec) -> Frame:
    return shifted(UNMOVED, position)


@inner
def _as_joints(chain: Floats, a: Frame, b: Frame, joints: Records) -> float:
    """Write the chain as a robot with base b and tip a, driven by time; returns its total spin."""
    last, total = ZERO, 0.0
    for i in range(len(chain)):
        joint, turns = joints[i], chain[i, 6] != 0.0
        joint.parent, joint.child, joint.kind = i, i + 1, REVOLUTE if turns else PRISMATIC
        joint.gain = norm(row(chain, i))
        put(joint.axis, unit(unrotate(b, row(chain, i))))
        pivot = unapply(b, vec(chain[i, 3:])) if turns else last
        store(joint.origin, _at(sub(pivot, last)))
        last, total = pivot, total + (joint.gain if turns else 0.0)
    tip = joints[len(chain)]
    tip.parent, tip.child, tip.kind = len(chain), len(chain) + 1, FIXED
    store(tip.origin, shifted(relative(b, a), scale(last, -1.0)))
    return total


@inner
def _local_bend(joints: Records, poses: Floats, radius: float, horizon: float) -> float:
    """A bound on the tip's acceleration from its levers as they are now, not along the chain.

    It is the tighter for a short step of a chain that doubles back, as a far-off origin makes it.
    """
    tip, spin, speed = load(poses[len(joints)])[3], 0.0, 0.0
    for joint in joints:
        if joint.kind == REVOLUTE:
            spin += joint.gain
            speed += joint.gain * (norm(sub(tip, load(poses[joint.child])[3])) + radius)
        elif joint.kind == PRISMATIC:
            speed += joint.gain
    # No lever, to a point of either body that may touch, grows by more than 2 speed horizon.
    slack = 1.0 - 2.0 * spin * horizon
    return 2.0 * spin * speed / slack if slack > 0.0 else math.inf


@kernel
def advance(
    a: Forest,
    world_from_a: Floats,
    radius_a: float,
    b: Forest,
    world_from_b: Floats,
    radius_b: float,
    chain: Floats,
    clearance: float,
    time: float,
    end: float,
    max_steps: int,
) -> tuple[float, int]:
    """Move tree a against tree b, from `time` until they are `clearance` [m] apart or until `end`.

    The poses are those at time 0, each radius [m] holds its tree about its origin, and `chain` is
    a's motion `against` b's.

    Returns:
        The time up to which they are proved apart, and `FREE`, `CONTACT` or `UNSETTLED`.
    """
    joints, poses = np.zeros(len(chain) + 1, dtype=JOINT), np.zeros((len(chain) + 2, 4, 4))
    longest = _MAX_TURN / _as_joints(chain, load(world_from_a), load(world_from_b), joints)
    tip, clock, rate = len(chain) + 1, np.zeros(1), np.ones(1)
    near = clearance + 2.0 * SKIN
    for steps in range(max_steps):
        clock[0] = time
        place_links(joints, UNMOVED, clock, poses)
        b_from_a, horizon = load(poses[tip]), min(end - time, longest)
        motion = link_motion(joints, poses, tip, radius_a + near, rate, horizon)
        if not math.isfinite(motion.acceleration):
            break
        if len(a.pieces) * len(b.pieces) > _MANY_PAIRS:
            room = max(norm(b_from_a[3]) - radius_a - radius_b - near, 0.0)
            speed = norm(velocity_at(motion, b_from_a[3])) + norm(motion.angular) * radius_a
            horizon = min(horizon, (room + _STRIDE * (radius_a + radius_b + near)) / speed)
        bend = min(motion.acceleration, _local_bend(joints, poses, radius_a + near, horizon))
        motion = Motion(motion.linear, motion.angular, bend)
        step, touches = safe_time(a, 0, b_from_a, b, 0, motion, clearance, horizon)
        if touches:
            return min(time + step, end), CONTACT
        if step >= end - time:
            return end, FREE
        lingers = step == 0.0 or steps % _PATIENCE == _PATIENCE - 1
        if lingers and nearest(a, 0, b_from_a, b, 0, near, near)[0] < near:
            return time, CONTACT
        if not step > 0.0:
            break
        time += step
    return time, UNSETTLED
