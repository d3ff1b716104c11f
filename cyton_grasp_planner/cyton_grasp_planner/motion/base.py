"""The wheeled base under an arm, as an obstacle course sees it.

A *stand* is the base's x [m], y [m] and yaw [rad] in the world.
"""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import invert, transform_points
from cyton_grasp_planner.kinematics.forward import base_pose, link_pose, link_poses
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.world import PlacedBody, PlacedRobot, World
from cyton_grasp_planner.motion.cell import measure
from cyton_grasp_planner.motion.floating import floating_scene, level_poses, moved_shapes
from cyton_grasp_planner.motion.scene import Held, roles_of

MARGIN = 0.04
"""[m] Kept from obstacles while driving; four fifths of it is proved."""

_FLOOR = 0.003  # [m] A body that rises no higher than this above the wheels' feet is driven over.


def carrier_of(world: World) -> PlacedRobot:
    """The robot that stands on the floor and carries the arm; raises `InputError` if none does."""
    placed = world.arm
    if placed.mount is None:
        raise InputError(f"the arm {placed.name!r} is not mounted on a base that could drive")
    while placed.mount:
        placed = world.robot(placed.mount[0])
    return placed


def stand_of(pose: Floats) -> Floats:
    """The x, y and yaw of a pose."""
    return np.array([pose[0, 3], pose[1, 3], math.atan2(pose[1, 0], pose[0, 0])])


def pose_of(stand: ArrayLike) -> Floats:
    """The level pose (..., 4, 4), at height 0, of stands (..., 3)."""
    stands = np.asarray(stand, dtype=float)
    return level_poses(stands * [1, 1, 0], stands[..., 2])


def with_base_at(world: World, stand: ArrayLike) -> World:
    """A copy of the world in which the arm's base has driven to a stand."""
    old = carrier_of(world)
    pose = pose_of(stand) @ invert(pose_of(stand_of(old.parent_from_base))) @ old.parent_from_base
    new = replace(old, parent_from_base=pose)
    return replace(world, robots=tuple(new if each is old else each for each in world.robots))


def wrapped(angle: float) -> float:
    """The same direction, from -pi to pi."""
    return (angle + math.pi) % math.tau - math.pi


class Course:
    """The base and all that it carries, in their true shapes, among everything else.

    Args:
        world: Where everything is.
        posture: (driven,) The arm's, while driving.
        held: The body in the hand, if any.

    Attributes:
        name: The base's.
        start: The stand where it is.
        bounds: (2, 2) [m] The least and greatest x and y of the base and the obstacles.
        radius: [m] The farthest that any part of it is from its turning axis.
    """

    def __init__(self, world: World, posture: Floats, held: Held | None = None) -> None:
        base, arm = carrier_of(world), world.arm
        self.name, self.start = base.name, stand_of(base.parent_from_base)
        to_base, aboard, shapes = invert(pose_of(self.start)), {base.name}, []
        around = [placed for placed in world.bodies if not (held and held.body == placed.name)]
        for placed in world.robots:
            aboard |= {placed.name} if placed.mount and placed.mount[0] in aboard else set()
            joints = posture if placed is arm else placed.posture
            poses = link_poses(placed.robot, joints, base_pose(world, placed.name))
            for link, pose in zip(placed.robot.links, poses, strict=True):
                if placed.name in aboard:
                    shapes += moved_shapes(link.collisions, to_base @ pose)
                elif link.collisions:
                    name = f"{placed.name}/{link.name}"
                    around.append(PlacedBody(name, Body(name, link.collisions), pose))
        if held:
            tool = link_pose(
                arm.robot, posture, roles_of(arm.robot).tool, base_pose(world, arm.name)
            )
            own = world.body(held.body).body.shapes
            shapes += moved_shapes(own, to_base @ tool @ held.tool_from_body)
        corners = np.vstack([shape.mesh.vertices for shape in shapes])
        self.radius = float(np.linalg.norm(corners[:, :2], axis=1).max())
        spans = [transform_points(each.world_from_body, each.body.mesh.vertices) for each in around]
        standing = [
            i for i, span in enumerate(spans) if span[:, 2].max() > corners[:, 2].min() + _FLOOR
        ]
        flat = np.vstack([self.start[:2], *(spans[i][:, :2] for i in standing)])
        self.bounds = np.array([flat.min(axis=0), flat.max(axis=0)])
        scene = floating_scene(base.name, shapes, [around[i] for i in standing])
        pairs, ends = scene.cell.pairs.copy(), _postures([self.start] * 2)
        pairs["margin"] = MARGIN
        # What is already closer may stay so, until the base has left.
        pairs["near"] = np.minimum(MARGIN, 0.9 * measure(scene.cell, ends, 2 * MARGIN).T)
        pairs["near"] = np.maximum(pairs["near"], 1e-3)
        self._scene = scene.with_cell(scene.cell._replace(pairs=pairs, ends=ends))

    def room(self, stands: ArrayLike, limit: float = 2 * MARGIN) -> Floats:
        """(n,) [m] The distance from each stand (n, 3) to the nearest obstacle, up to `limit`."""
        return np.asarray(measure(self._scene.cell, _postures(stands), limit).min(1, initial=limit))

    def obstacle(self, stands: ArrayLike) -> str:
        """What comes too close on the even moves through stands (n, 3); "" proves them clear."""
        pair = self._scene.obstruction(_postures(stands))
        return pair[1] if pair else ""


def _postures(stands: ArrayLike) -> Floats:
    return np.insert(np.array(stands, dtype=float, ndmin=2), 2, 0.0, axis=1)
