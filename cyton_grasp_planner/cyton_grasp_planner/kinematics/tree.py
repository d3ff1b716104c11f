"""A robot's joints as one record array, and forward kinematics on it for compiled code."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats, Records
from cyton_grasp_planner.geometry.vec import (
    Frame,
    compose,
    load,
    rotate,
    scale,
    shifted,
    store,
    turn,
    vec,
)
from cyton_grasp_planner.jit import inline, inner
from cyton_grasp_planner.model.robot import Robot

FIXED, REVOLUTE, PRISMATIC = 0, 1, 2

JOINT = np.dtype(
    [
        ("parent", "i8"),  # Index into Robot.links.
        ("child", "i8"),
        ("kind", "i8"),
        ("driver", "i8"),  # The joint's value is gain * posture[driver] + offset; -1 if fixed.
        ("gain", "f8"),
        ("offset", "f8"),
        ("axis", "f8", (3,)),
        ("origin", "f8", (3, 4)),
    ],
    align=True,
)


@lru_cache(maxsize=64)
def joint_table(robot: Robot) -> Records:
    """One `JOINT` record for each joint, parents first. Treat it as read-only."""
    above = {joint.child: joint for joint in robot.joints}
    joints = [above[name] for name in robot.descendants(robot.base_link)[1:]]
    matrix, offsets = robot.coupling
    table = np.zeros(len(joints), dtype=JOINT)
    for record, joint in zip(table, joints, strict=True):
        record["parent"] = robot.link_index(joint.parent)
        record["child"] = robot.link_index(joint.child)
        record["kind"] = ("fixed", "revolute", "prismatic").index(joint.kind)
        record["axis"], record["origin"] = joint.axis, joint.parent_from_joint[:3]
        record["driver"] = -1
        if joint.kind != "fixed":
            index = robot.moving.index(joint)
            record["driver"] = driver = np.abs(matrix[index]).argmax()
            record["gain"], record["offset"] = matrix[index, driver], offsets[index]
    return table


@inline
def child_frame(joint: Any, parent: Frame, posture: Floats) -> Frame:
    """The frame of a `JOINT` record's child link."""
    frame = compose(parent, load(joint.origin))
    if joint.kind == FIXED:
        return frame
    value = joint.gain * posture[joint.driver] + joint.offset
    if joint.kind == PRISMATIC:
        return shifted(frame, rotate(frame, scale(vec(joint.axis), value)))
    return compose(frame, turn(vec(joint.axis), math.cos(value), math.sin(value)))


@inner
def place_links(joints: Records, base: Frame, posture: Floats, poses: Floats) -> None:
    """Write each link's pose to the top three rows of `poses` (links, 4, 4)."""
    store(poses[joints[0].parent if len(joints) else 0], base)
    for joint in joints:
        store(poses[joint.child], child_frame(joint, load(poses[joint.parent]), posture))
