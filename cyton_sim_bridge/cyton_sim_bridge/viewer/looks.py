"""The ways to draw a robot."""

import colorsys
from collections.abc import Container
from dataclasses import replace
from functools import lru_cache

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import IDENTITY, from_position
from cyton_grasp_planner.kinematics.forward import link_poses
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.robot import Link, Robot
from cyton_grasp_planner.model.shapes import Box, Color, Shape, Surface
from cyton_sim_bridge.viewer.parts import Part

AS_BUILT, COLORED, METALLIC = "As built", "A colour per link", "Metallic"
PLAIN, FROZEN = "Boxes and cylinders", "Frozen obstacle"
LOOKS = (AS_BUILT, COLORED, METALLIC, PLAIN, FROZEN)

_STEEL: Color = (0.8, 0.82, 0.86, 1.0)
_STONE: Color = (0.52, 0.54, 0.57, 1.0)
_CLAY: tuple[Color, Color] = ((0.82, 0.8, 0.74, 1.0), (0.58, 0.64, 0.7, 1.0))
_LEAST_SIDE = 1e-4  # [m] Of the box around a flat mesh.


def robot_parts(
    robot: Robot,
    posture: Floats,
    world_from_base: Floats,
    look: str = AS_BUILT,
    color: Color | None = None,
    without: Container[str] = (),
) -> list[Part]:
    """A part for each link that has shapes, but for `without`. `color` overrides the look's."""
    poses = link_poses(robot, posture, world_from_base)
    drawn = [(i, link) for i, link in enumerate(robot.links) if link.visuals or link.collisions]
    parts = []
    for number, (index, link) in enumerate(drawn):
        if link.name in without:
            continue
        shapes, own = link.visuals or link.collisions, None
        if look == COLORED:
            own = (*colorsys.hsv_to_rgb((0.6 + 0.382 * number) % 1, 0.68, 0.88), 1.0)
        elif look == METALLIC:
            own = _STEEL
        elif look == PLAIN:
            shapes, own = _primitives(link), _CLAY[number % 2]
        parts.append(Part(shapes, poses[index], color or own, look == METALLIC and not color))
    return parts


def fused(robot: Robot, posture: Floats) -> Body:
    """A robot as one rigid body, in its base's frame."""
    shapes = tuple(
        Shape(shape.geometry, pose @ shape.owner_from_shape, _STONE)
        for link, pose in zip(robot.links, link_poses(robot, posture, IDENTITY), strict=True)
        for shape in link.collisions or link.visuals
    )
    return Body(robot.name, shapes)


@lru_cache(maxsize=256)
def _primitives(link: Link) -> tuple[Shape, ...]:
    """Its collision shapes, with a box around each mesh."""

    def boxed(shape: Shape) -> Shape:
        bounds = shape.geometry.mesh.bounds
        x, y, z = np.maximum(np.ptp(bounds, axis=0), _LEAST_SIDE).tolist()
        pose = shape.owner_from_shape @ from_position(bounds.mean(axis=0))
        return replace(shape, geometry=Box((x, y, z)), owner_from_shape=pose)

    shapes = link.collisions or link.visuals
    return tuple(boxed(shape) if isinstance(shape.geometry, Surface) else shape for shape in shapes)
