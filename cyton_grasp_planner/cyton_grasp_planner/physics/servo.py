"""The position servo on each driven joint."""

import math
from dataclasses import dataclass

import numpy as np

from cyton_grasp_planner.model.robot import Joint, Robot
from cyton_grasp_planner.physics.inertia import link_inertial

_BAND = {"revolute": 0.002, "prismatic": 0.0002}  # rad, m: the error that draws the full effort.
_LAG = 0.01  # s. Being the same on every joint, it delays the tool without bending its path.
_SPIN_UP = 0.002  # s for the rotor's speed to settle. No shorter than a step, or a servo chatters.
_LEAST_EFFORT = {"revolute": 1.0, "prismatic": 20.0}  # N m, N, where the model gives no limit.
_SPARE = 3.0  # Times the worst load from gravity, where the model gives no limit.


@dataclass(frozen=True)
class Servo:
    """Applies `stiffness * (target - position) - damping * speed`, clamped to `effort`.

    Units are for a revolute joint; a prismatic one has N and m.

    Attributes:
        stiffness: [N m/rad].
        damping: [N m s/rad].
        effort: [N m].
        armature: The rotor's inertia, seen through the gears [kg m^2].
    """

    stiffness: float
    damping: float
    effort: float
    armature: float


def stiff_servo(robot: Robot, joint: Joint) -> Servo:
    """A geared servo, which yields 2 mrad or 0.2 mm to a load at the joint's effort limit.

    A joint with no limit gets one that is ample for the links that it carries.
    """
    effort = joint.effort if 0 < joint.effort < math.inf else _ample_effort(robot, joint)
    stiffness = effort / _BAND[joint.kind]
    return Servo(stiffness, stiffness * _LAG, effort, stiffness * _LAG * _SPIN_UP)


def _ample_effort(robot: Robot, joint: Joint) -> float:
    load = 0.0
    depth = len(robot.path_to(joint.child))
    for name in robot.descendants(joint.child):
        inertial = link_inertial(robot.link(name))
        offsets = [below.parent_from_joint[:3, 3] for below in robot.path_to(name)[depth:]]
        lever = float(np.linalg.norm([*offsets, inertial.center], axis=1).sum())
        load += 9.81 * inertial.mass * (lever if joint.kind == "revolute" else 1.0)
    return max(_SPARE * load, _LEAST_EFFORT[joint.kind])
