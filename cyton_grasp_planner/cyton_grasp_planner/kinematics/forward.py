"""Where a robot's links are."""

import numpy as np
from numpy.typing import ArrayLike

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats, Records
from cyton_grasp_planner.geometry.pose import IDENTITY
from cyton_grasp_planner.geometry.vec import load
from cyton_grasp_planner.jit import tight
from cyton_grasp_planner.kinematics.tree import joint_table, place_links
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.model.world import World


@tight
def _place_all(joints: Records, base: Floats, postures: Floats, poses: Floats) -> None:
    for i in range(len(postures)):
        place_links(joints, load(base), postures[i], poses[i])


def link_poses(robot: Robot, posture: ArrayLike, frame_from_base: Floats = IDENTITY) -> Floats:
    """The pose of each link, in the order of `robot.links`.

    Args:
        robot: The robot.
        posture: (driven,), or (n, driven) for many at once. Limits are not checked.
        frame_from_base: Where the robot's base is.

    Returns:
        (links, 4, 4) or (n, links, 4, 4).
    """
    try:
        postures = np.array(posture, dtype=float, order="C")
    except (TypeError, ValueError):
        raise InputError(
            f"a posture is an array of numbers, which this {type(posture).__name__} is not; "
            "`robot.posture(values)` makes one from values by name"
        ) from None
    if postures.ndim not in (1, 2) or postures.shape[-1] != len(robot.driven):
        raise InputError(
            f"{robot.name} takes {len(robot.driven)} joint values, not shape {postures.shape}"
        )
    many = np.atleast_2d(postures)
    poses = np.zeros((len(many), len(robot.links), 4, 4))
    poses[..., 3, 3] = 1.0
    _place_all(joint_table(robot), np.array(frame_from_base, dtype=float, order="C"), many, poses)
    return poses if postures.ndim == 2 else poses[0]


def link_pose(
    robot: Robot, posture: ArrayLike, link: str, frame_from_base: Floats = IDENTITY
) -> Floats:
    """The pose of one link; see `link_poses`."""
    return link_poses(robot, posture, frame_from_base)[..., robot.link_index(link), :, :]


def base_pose(world: World, name: str) -> Floats:
    """The pose in the world of a robot's base, with its carriers in their starting postures."""
    placed = world.robot(name)
    if placed.mount is None:
        return placed.parent_from_base
    carrier, link = world.robot(placed.mount[0]), placed.mount[1]
    mount = link_pose(carrier.robot, carrier.posture, link, base_pose(world, carrier.name))
    return np.asarray(mount @ placed.parent_from_base)
