"""A world, and what its arm holds, to and from the `Scene` message."""

from dataclasses import replace
from functools import lru_cache

from cyton_grasp_msgs import msg
from sensor_msgs.msg import JointState
from std_msgs.msg import Header

from cyton_grasp_planner.errors import InputError, UnknownNameError
from cyton_grasp_planner.formats.catalog import URDF_SUFFIXES, shipped
from cyton_grasp_planner.formats.load import load_robot
from cyton_grasp_planner.formats.urdf import parse_urdf
from cyton_grasp_planner.formats.urdf_writer import write_urdf
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.kinematics.forward import base_pose, link_pose
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.model.world import PlacedBody, PlacedRobot, World
from cyton_grasp_planner.motion.scene import Held
from cyton_grasp_planner.ros.content_cache import ContentCache
from cyton_grasp_planner.ros.geometry import (
    body_from_message,
    body_to_message,
    mesh_from_message,
    mesh_to_message,
    pose_from_message,
    pose_to_message,
)

_ROBOTS: ContentCache[Robot] = ContentCache(max_count=16)


def scene_to_message(world: World, held: Held | None, header: Header) -> msg.Scene:
    """The message for a scene. It carries all of the geometry, and names no file."""
    bodies = [body_to_message(placed) for placed in world.bodies]
    for body in bodies:
        if held and body.name == held.body:
            body.pose, body.held_by = pose_to_message(held.tool_from_body), _tool(world)
    robots = [_robot_to_message(placed) for placed in world.robots]
    return msg.Scene(header=header, robots=robots, bodies=bodies)


def scene_from_message(message: msg.Scene) -> tuple[World, Held | None]:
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
            arm, tool = world.arm, _tool(world)
            if body.held_by != tool:
                raise InputError(f"{field}.held_by is {body.held_by!r}; only {tool!r} can hold")
            if held:
                raise InputError(f"{field}.held_by: the hand already holds {held.body!r}")
            held = Held(body.name, found.world_from_body)
            world_from_tool = link_pose(arm.robot, arm.posture, tool, base_pose(world, arm.name))
            found = replace(found, world_from_body=world_from_tool @ held.tool_from_body)
        bodies[body.name] = found
    return World(world.robots, tuple(bodies.values())), held


def _tool(world: World) -> str:
    roles = world.arm.robot.arm
    return roles.tool if roles else ""


@lru_cache(maxsize=16)
def _description(robot: Robot) -> tuple[str, str, dict[str, msg.Mesh]]:
    """A robot's shipped name, if it has one, its URDF, and its meshes by filename."""
    names = [name for name, path in shipped(URDF_SUFFIXES).items() if path == robot.source]
    urdf, meshes = write_urdf(robot)
    return "".join(names), urdf, {name: mesh_to_message(mesh) for name, mesh in meshes.items()}


def _robot_to_message(placed: PlacedRobot) -> msg.Robot:
    model, urdf, meshes = _description(placed.robot)
    values = [float(value) for value in placed.joints.values()]
    return msg.Robot(
        name=placed.name,
        model=model,
        urdf=urdf,
        mesh_names=list(meshes),
        meshes=list(meshes.values()),
        mount="/".join(placed.mount or ()),
        pose=pose_to_message(placed.parent_from_base),
        joints=JointState(name=list(placed.joints), position=values),
    )


def _robot_from_message(message: msg.Robot, earlier: World, field: str) -> PlacedRobot:
    if not message.name or message.name in [placed.name for placed in earlier.robots]:
        raise InputError(f"{field}.name is {message.name!r}; each robot needs a name of its own")
    pose = pose_from_message(message.pose, f"{field}.pose")
    facts = (message.model, message.urdf, list(message.mesh_names))
    arrays = [array for mesh in message.meshes for array in (mesh.vertices, mesh.faces)]
    names, values = message.joints.name, message.joints.position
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


def _robot(message: msg.Robot) -> Robot:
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
