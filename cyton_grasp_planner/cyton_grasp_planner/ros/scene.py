"""A world, and what its arm holds, to and from the `Scene` message."""

from functools import lru_cache

from cyton_grasp_msgs import msg
from sensor_msgs.msg import JointState
from std_msgs.msg import Header

from cyton_grasp_planner.dataset.scene import scene_from_message as scene_from_message
from cyton_grasp_planner.dataset.scene import tool_of
from cyton_grasp_planner.formats.catalog import URDF_SUFFIXES, shipped
from cyton_grasp_planner.formats.urdf_writer import write_urdf
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.model.world import PlacedRobot, World
from cyton_grasp_planner.motion.scene import Held
from cyton_grasp_planner.ros.geometry import (
    body_to_message,
    mesh_to_message,
    pose_to_message,
)


def scene_to_message(world: World, held: Held | None, header: Header) -> msg.Scene:
    """The message for a scene. It carries all of the geometry, and names no file."""
    bodies = [body_to_message(placed) for placed in world.bodies]
    for body in bodies:
        if held and body.name == held.body:
            body.pose, body.held_by = pose_to_message(held.tool_from_body), tool_of(world)
    robots = [_robot_to_message(placed) for placed in world.robots]
    return msg.Scene(header=header, robots=robots, bodies=bodies)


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
