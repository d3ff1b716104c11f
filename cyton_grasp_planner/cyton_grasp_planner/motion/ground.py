"""The ground, as a body that the arm keeps off."""

import math
from dataclasses import replace

import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import from_position
from cyton_grasp_planner.kinematics.forward import base_pose, link_poses
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.model.shapes import Box, Shape
from cyton_grasp_planner.model.world import PlacedBody, World

GROUND = Body("ground", (Shape(Box((60.0, 60.0, 20.0)), from_position((0, 0, -10.0))),))


def with_ground(world: World, height: float) -> World:
    """The world with level ground, `height` [m] up, all around its arm."""
    if not math.isfinite(height):
        raise InputError(f"the ground's height must be a finite number of metres, not {height}")
    x, y = base_pose(world, world.arm.name)[:2, 3]
    ground = PlacedBody("the ground", GROUND, from_position((x, y, height)), fixed=True)
    return replace(world, bodies=(*world.bodies, ground))


def lowest_point(world: World, posture: Floats) -> float:
    """[m] The height of the lowest point of the bodies, and of the arm in a posture."""
    robot, base = world.arm.robot, base_pose(world, world.arm.name)
    links = zip(robot.links, link_poses(robot, posture, base), strict=True)
    things = [(link.collisions, pose) for link, pose in links]
    things += [(placed.body.shapes, placed.world_from_body) for placed in world.bodies]
    heights = (
        pose[2, 3] + (shape.mesh.vertices @ pose[2, :3]).min()
        for shapes, pose in things
        for shape in shapes
    )
    return float(min(heights, default=0.0))


def level_links(robot: Robot, world_from_base: Floats) -> list[int]:
    """The links that no joint can raise or lower, such as a turret that stands on the ground."""
    poses, level = link_poses(robot, robot.rest, world_from_base), {robot.base_link}
    above = {joint.child: joint for joint in robot.joints}
    for name in robot.descendants(robot.base_link)[1:]:
        joint = above[name]
        rise = np.abs(poses[robot.link_index(name), 2, :3] @ joint.axis)
        keeps = {"fixed": True, "revolute": rise > 1 - 1e-12, "prismatic": rise < 1e-6}
        if joint.parent in level and keeps[joint.kind]:
            level.add(name)
    return [robot.link_index(name) for name in level]
