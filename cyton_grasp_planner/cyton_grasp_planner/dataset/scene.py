"""A world, and what its arm holds, from a `Scene` message that rclpy or `rosbags` decoded."""

from dataclasses import replace
from typing import Any

from cyton_grasp_planner.dataset.content_cache import ContentCache
from cyton_grasp_planner.dataset.geometry import (
    body_from_message,
    mesh_from_message,
    pose_from_message,
)
from cyton_grasp_planner.errors import InputError, UnknownNameError
from cyton_grasp_planner.formats.catalog import URDF_SUFFIXES, shipped
from cyton_grasp_planner.formats.load import load_robot
from cyton_grasp_planner.formats.urdf import parse_urdf
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.kinematics.forward import base_pose, link_pose
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.model.world import PlacedBody, PlacedRobot, World
from cyton_grasp_planner.motion.scene import Held

_ROBOTS: ContentCache[Robot] = ContentCache(max_count=16)


def scene_from_message(message: Any) -> tuple[World, Held | None]:
    """The world and what is held.

    Unchanged content gives the same `Robot` and `Body` objects as before. A scene does not say
    where the arm is now, so in the world a held body is where the arm's starting posture puts it.

    Raises:
        InputError: Naming the field that is wrong.
    """
    world = World()
    for index, robot in enumerate(message.robots):
        placed = _robot_from_message(robot, world, f"robots[{index}]")
        world = World((*world.robots, placed))
    bodies: dict[str, PlacedBody] = {}
    held: Held | None = None
    for index, body in enumerate(message.bodies):
        field = f"bodies[{index}]"
        if not body.name or body.name in bodies:
            raise InputError(f"{field}.name is {body.name!r}; each body needs a name of its own")
        found = body_from_message(body, field)
        if body.held_by:
            arm, tool = world.arm, tool_of(world)
            if body.held_by != tool:
                raise InputError(f"{field}.held_by is {body.held_by!r}; only {tool!r} can hold")
            if held:
                raise InputError(f"{field}.held_by: the hand already holds {held.body!r}")
            held = Held(body.name, found.world_from_body)
            world_from_tool = link_pose(arm.robot, arm.posture, tool, base_pose(world, arm.name))
            found = replace(found, world_from_body=world_from_tool @ held.tool_from_body)
        bodies[body.name] = found
    return World(world.robots, tuple(bodies.values())), held


def tool_of(world: World) -> str:
    """The link that can hold a body."""
    roles = world.arm.robot.arm
    return roles.tool if roles else ""


def _robot_from_message(message: Any, earlier: World, field: str) -> PlacedRobot:
    if not message.name or message.name in [placed.name for placed in earlier.robots]:
        raise InputError(f"{field}.name is {message.name!r}; each robot needs a name of its own")
    pose = pose_from_message(message.pose, f"{field}.pose")
    facts = (message.model, message.urdf, list(message.mesh_names))
    arrays = [array for mesh in message.meshes for array in (mesh.vertices, mesh.faces)]
    names, values = message.joints.name, list(map(float, message.joints.position))
    try:
        robot = _ROBOTS.get(facts, arrays, lambda: _robot(message))
        if len(names) != len(values):
            raise InputError(f"joints has {len(names)} names and {len(values)} positions")
        joints = dict(zip(names, values, strict=True))
        robot.posture(joints)
        carrier, _, link = message.mount.partition("/")
        if message.mount:
            earlier.robot(carrier).robot.link(link, "mount")
    except InputError as error:
        raise InputError(f"{field}: {error}") from error
    return PlacedRobot(message.name, robot, pose, (carrier, link) if carrier else None, joints)


def _robot(message: Any) -> Robot:
    if not message.urdf:
        known = shipped(URDF_SUFFIXES)
        if message.model not in known:
            raise UnknownNameError("model", message.model, known)
        return load_robot(known[message.model])
    names = list(message.mesh_names)
    if len(names) != len(message.meshes):
        raise InputError(f"it has {len(names)} mesh_names and {len(message.meshes)} meshes")

    def resolve(name: str) -> Mesh:
        if name not in names:
            raise InputError(f"mesh {name!r} is not in mesh_names, and no file is opened for it")
        return mesh_from_message(message.meshes[names.index(name)], f"mesh {name!r}")

    return parse_urdf(message.urdf, resolve)
