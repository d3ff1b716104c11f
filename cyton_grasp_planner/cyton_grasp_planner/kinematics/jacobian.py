"""How a link moves when the joints do."""

import numpy as np
from numpy.typing import ArrayLike

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import IDENTITY
from cyton_grasp_planner.kinematics.forward import link_poses
from cyton_grasp_planner.model.robot import Robot


def jacobian(
    robot: Robot, posture: ArrayLike, link: str, frame_from_base: Floats = IDENTITY
) -> Floats:
    """The matrix J for which (v, w) = J @ (rates of the driven joints).

    v [m/s] is the velocity of the link's origin and w [rad/s] its angular velocity, both along the
    axes of the outer frame. A mimic joint adds to the column of the joint that drives it.

    Args:
        robot: The robot.
        posture: (driven,).
        link: The link's name.
        frame_from_base: Where the robot's base is.

    Returns:
        (6, driven).
    """
    poses = link_poses(robot, posture, frame_from_base)
    if poses.ndim != 3:
        raise InputError(f"a Jacobian takes one posture, not shape {np.shape(posture)}")
    origin = poses[robot.link_index(link), :3, 3]
    columns = np.zeros((6, len(robot.moving)))
    for joint in robot.path_to(link):
        if joint.kind == "fixed":
            continue
        pose = poses[robot.link_index(joint.child)]
        axis, column = pose[:3, :3] @ joint.axis, columns[:, robot.moving.index(joint)]
        if joint.kind == "prismatic":
            column[:3] = axis
        else:
            column[:3], column[3:] = np.cross(axis, origin - pose[:3, 3]), axis
    return np.asarray(columns @ robot.coupling[0])
