"""Checks on the fields that several requests share. Each raises `InputError`, naming the field."""

from collections.abc import Sequence

import numpy as np
from cyton_grasp_msgs import msg
from geometry_msgs.msg import Pose
from sensor_msgs.msg import JointState

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.model.world import PlacedBody
from cyton_grasp_planner.ros.geometry import (
    body_from_mesh_message,
    body_from_message,
    pose_from_message,
)

# One caller must not take the node from the others, nor a slip of units pass unnoticed.
_LIMITS = {"count": 1000, "time_limit": 60.0, "friction": 10.0, "lift": 1.0}
_UNITS = {"time_limit": " s", "lift": " m"}
_MOST_FACES = 1_000_000
_MOST_OBSTACLES = 1000
_LONGEST_OBJECT = 10.0  # [m]
_FARTHEST = 1e7  # [m] Takes in map frames. Far beyond it, a float64 cannot place a finger.


def optional_number(request: object, field: str) -> float | None:
    """A bounded number of a request, or None for the 0 that asks for the default."""
    value, most = getattr(request, field), _LIMITS[field]
    if not 0 <= value <= most:
        raise InputError(
            f"{field} is {value:g}; it must be above 0 and at most {most:g}"
            f"{_UNITS.get(field, '')}, or 0 for the default"
        )
    return value or None


def read_pose(message: Pose, field: str) -> Floats:
    """A 4x4 pose."""
    pose = pose_from_message(message, field)
    _check_near(pose[:3, 3], f"{field}.position")
    return pose


def read_joints(message: JointState, robot: Robot, field: str) -> dict[str, float]:
    """Values by name, each for a moving joint of the robot and inside its limits."""
    names, values = list(message.name), list(message.position)
    if len(names) != len(values):
        raise InputError(f"{field} has {len(names)} names and {len(values)} positions")
    joints: dict[str, float] = {}
    for name, value in zip(names, values, strict=True):
        joint = robot.joint(name, field)
        if name in joints or joint.kind == "fixed":
            cause = "is named twice" if name in joints else "is fixed"
            raise InputError(f"{field}: joint {name!r} {cause}")
        try:
            joint.check(value)
        except InputError as error:
            raise InputError(f"{field}: {error}") from error
        joints[name] = value
    return joints


def read_mesh(message: msg.Mesh) -> Body:
    """The object that a request's `mesh` describes."""
    _check_meshes([message], "mesh")
    body = body_from_mesh_message(message, "mesh")
    if (length := np.ptp(body.mesh.bounds, axis=0).max()) > _LONGEST_OBJECT:
        raise InputError(f"mesh is {length:g} m long, too big to grasp; give it in metres")
    return body


def read_obstacles(messages: Sequence[msg.Body]) -> list[PlacedBody]:
    """A request's `obstacles`, each posed in the request's frame and named by its place."""
    if len(messages) > _MOST_OBSTACLES:
        raise InputError(f"obstacles has {len(messages)} bodies; the limit is {_MOST_OBSTACLES}")
    _check_meshes([shape.mesh for body in messages for shape in body.shapes], "obstacles")
    obstacles = []
    for index, message in enumerate(messages):
        field = f"obstacles[{index}]"
        if message.held_by:
            raise InputError(f"{field}.held_by is {message.held_by!r}; an obstacle stands still")
        body = body_from_message(message, field).body
        _check_near(body.mesh.bounds, f"{field}.shapes")
        obstacles.append(PlacedBody(field, body, read_pose(message.pose, f"{field}.pose"), True))
    return obstacles


def _check_meshes(meshes: Sequence[msg.Mesh], field: str) -> None:
    if (faces := sum(len(mesh.faces) for mesh in meshes) // 3) > _MOST_FACES:
        raise InputError(f"{field}: {faces:,} faces is past the limit of {_MOST_FACES:,}; simplify")
    for mesh in meshes:
        vertices = np.asarray(mesh.vertices)
        _check_near(vertices[np.isfinite(vertices)], f"{field}: a vertex")


def _check_near(coordinates: Floats, field: str) -> None:
    if (farthest := np.abs(coordinates).max(initial=0.0)) > _FARTHEST:
        raise InputError(f"{field} reaches {farthest:g} m; the limit is {_FARTHEST:g} m")
