"""The motion of a robot's link, in the form that conservative advancement needs."""

from cyton_grasp_planner.collision.sweep import Motion, velocity_at
from cyton_grasp_planner.geometry.arrays import Floats, Records
from cyton_grasp_planner.geometry.vec import (
    ZERO,
    Frame,
    along,
    cross,
    load,
    norm,
    rotate,
    sub,
    unrotate,
    vec,
)
from cyton_grasp_planner.jit import inline, inner
from cyton_grasp_planner.kinematics.tree import FIXED, PRISMATIC


@inner
def link_motion(
    joints: Records, poses: Floats, link: int, radius: float, rates: Floats, horizon: float
) -> Motion:
    """How a link moves while the driven joints change at steady rates and the base stands still.

    Args:
        joints: The robot's joint table.
        poses: (links, 4, 4), in the frame that the motion is wanted in.
        link: The link's index.
        radius: [m] From its origin to its farthest point.
        rates: (driven,) per unit of time.
        horizon: The longest step for which the acceleration bound must hold.
    """
    linear = angular = ZERO
    reach, last = radius, load(poses[link])[3]
    spin = slide = speed = bend = 0.0
    moving = 0
    for index in range(len(joints) - 1, -1, -1):  # Parents come first, so this climbs to the base.
        joint = joints[index]
        if joint.child != link:
            continue
        link = joint.parent
        rate = 0.0 if joint.kind == FIXED else joint.gain * rates[joint.driver]
        if rate == 0.0:
            continue
        frame = load(poses[joint.child])
        axis, moving = rotate(frame, vec(joint.axis)), moving + 1
        if joint.kind == PRISMATIC:
            linear = along(linear, axis, rate)
            slide, reach = slide + abs(rate), reach + abs(rate) * horizon
            continue
        # `reach` bounds the distance from this joint to the link, whatever the joints between do.
        reach, last = reach + norm(sub(last, frame[3])), frame[3]
        linear, angular = along(linear, cross(frame[3], axis), rate), along(angular, axis, rate)
        bend += abs(rate) * reach * (2.0 * spin + abs(rate))
        spin, speed = spin + abs(rate), speed + abs(rate) * reach
    if moving > 1:  # The joints' own axes move, which adds Coriolis terms and lengthens the levers.
        bend += 2.0 * spin * slide + spin * spin * (speed + slide) * horizon
    return Motion(linear, angular, bend)


@inline
def seen_from(frame: Frame, motion: Motion) -> Motion:
    """The same motion, in a frame that stands still."""
    linear = unrotate(frame, velocity_at(motion, frame[3]))
    return Motion(linear, unrotate(frame, motion.angular), motion.acceleration)
