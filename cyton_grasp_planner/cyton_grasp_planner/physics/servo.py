"""The position servo on each driven joint."""

import math
from dataclasses import dataclass

import numpy as np

from cyton_grasp_planner.model.inertia import link_inertial
from cyton_grasp_planner.model.robot import Joint, Robot

_BAND = {"revolute": 0.002, "prismatic": 0.0002}  # rad, m: the error that draws the full effort.
_LAG = 0.01  # s. Being the same on every joint, it delays the tool without bending its path.
_SPIN_UP = 0.002  # s for the rotor's speed to settle. No shorter than a step, or a servo chatters.
_LEAST_EFFORT = {"revolute": 1.0, "prismatic": 20.0}  # N m, N, where the model gives no limit.
_SPARE = 3.0  # Times the worst load from gravity, where the model gives no limit.


@dataclass(frozen=True)
class Servo:
    """Applies `stiffness * (target - position) - damping * speed`, within the motor's limits.

    Units are for a revolute joint; a prismatic one has N and m.

    Attributes:
        stiffness: [N m/rad].
        damping: [N m s/rad].
        effort: The stall torque [N m].
        armature: The rotor's inertia, seen through the gears [kg m^2].
        free_speed: [rad/s] The torque that drives falls in a straight line to zero at this speed.
        deadband: [rad] So much of the error, either way, goes unnoticed.
        delay: [s] From setting a target until the servo knows of it.
    """

    stiffness: float
    damping: float
    effort: float
    armature: float
    free_speed: float = math.inf
    deadband: float = 0.0
    delay: float = 0.0


def stiff_servo(robot: Robot, joint: Joint) -> Servo:
    """A geared servo, which yields 2 mrad or 0.2 mm to a load at the joint's effort limit.

    A joint with no limit gets one that is ample for the links that it carries. One that has
    `gains` keeps its stiffness, and its damping too unless that would leave it ringing.
    """
    effort = joint.effort if 0 < joint.effort < math.inf else _ample_effort(robot, joint)
    given = joint.gains if joint.gains and joint.gains.kp > 0 else None
    stiffness = given.kp if given else effort / _BAND[joint.kind]
    damping = max(stiffness * _LAG, given.kd if given else 0.0)
    return Servo(stiffness, damping, effort, damping * _SPIN_UP)


def _ample_effort(robot: Robot, joint: Joint) -> float:
    load = 0.0
    depth = len(robot.path_to(joint.child))
    for name in robot.descendants(joint.child):
        inertial = link_inertial(robot.link(name))
        offsets = [below.parent_from_joint[:3, 3] for below in robot.path_to(name)[depth:]]
        lever = float(np.linalg.norm([*offsets, inertial.center], axis=1).sum())
        load += 9.81 * inertial.mass * (lever if joint.kind == "revolute" else 1.0)
    return max(_SPARE * load, _LEAST_EFFORT[joint.kind])
