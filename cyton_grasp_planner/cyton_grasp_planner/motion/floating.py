"""Rigid shapes that slide and turn about the vertical, so that the arm's checks serve for them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.model.robot import ArmRoles, Joint, Link, Robot
from cyton_grasp_planner.model.shapes import Shape
from cyton_grasp_planner.model.world import PlacedBody, PlacedRobot, World
from cyton_grasp_planner.motion.scene import ArmScene


def floating_scene(name: str, shapes: Sequence[Shape], around: Sequence[PlacedBody]) -> ArmScene:
    """A scene whose posture is the shapes' x, y, z [m] and yaw [rad] in the world.

    It has one pair for each body `around`, in their order.
    """
    names = [f"{name}/{step}" for step in ("origin", "x", "y", "z")] + [name]
    links = (*map(Link, names[:-1]), Link(name, tuple(shapes)))
    joints = (
        Joint("x", "prismatic", names[0], names[1], axis=(1.0, 0.0, 0.0)),
        Joint("y", "prismatic", names[1], names[2], axis=(0.0, 1.0, 0.0)),
        Joint("z", "prismatic", names[2], names[3], axis=(0.0, 0.0, 1.0)),
        Joint("yaw", "revolute", names[3], name, axis=(0.0, 0.0, 1.0)),
    )
    robot = Robot(name, links, joints, arm=ArmRoles(name, name, {}))
    return ArmScene(World((PlacedRobot(name, robot),), tuple(around)))


def moved_shapes(shapes: Sequence[Shape], pose: Floats) -> list[Shape]:
    """Shapes in another frame, given their owner's pose there."""
    return [Shape(shape.geometry, pose @ shape.owner_from_shape) for shape in shapes]


def level_poses(points: ArrayLike, yaws: ArrayLike) -> Floats:
    """Poses (..., 4, 4) at points (..., 3), turned about the vertical [rad]. The two broadcast."""
    places, angles = np.asarray(points, dtype=float), np.asarray(yaws, dtype=float)
    poses = np.zeros((*np.broadcast_shapes(places.shape[:-1], angles.shape), 4, 4))
    poses[..., 0, 0] = poses[..., 1, 1] = np.cos(angles)
    poses[..., 1, 0], poses[..., 0, 1] = np.sin(angles), -np.sin(angles)
    poses[..., 2, 2] = poses[..., 3, 3] = 1.0
    poses[..., :3, 3] = places
    return poses
