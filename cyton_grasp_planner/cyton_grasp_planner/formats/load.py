"""Load a robot, a body or a world by the name of a shipped one, or by path.

Each function raises `InputError`, with a message that names the file and the cause.
"""

from pathlib import Path

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.bodies import read_body
from cyton_grasp_planner.formats.catalog import (
    BODY_SUFFIXES,
    HAND_SUFFIXES,
    URDF_SUFFIXES,
    WORLD_SUFFIXES,
    locate,
    shipped,
)
from cyton_grasp_planner.formats.graspit.body import read_graspit_body
from cyton_grasp_planner.formats.graspit.detect import graspit_kind, is_graspit
from cyton_grasp_planner.formats.hand_file import is_hand_file, read_hand
from cyton_grasp_planner.formats.robots import read_robot
from cyton_grasp_planner.formats.urdf import read_urdf
from cyton_grasp_planner.formats.world_file import read_world
from cyton_grasp_planner.formats.xacro_file import split_arguments
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.hand import hand_base_of
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.model.world import World


def shipped_models() -> list[str]:
    """The names of the shipped robots and bodies."""
    return list(shipped(BODY_SUFFIXES))


def load_robot(model: str | Path, *, visuals: bool = True) -> Robot:
    """A robot from URDF, xacro or GraspIt! XML, or a hand from a hand file.

    Args:
        model: A name or a path. A xacro's arguments follow it: "hand.xacro side:=left".
        visuals: Planning needs none, and their meshes can be slow to read.
    """
    name, arguments = split_arguments(model)
    if Path(name).suffix.lower() not in HAND_SUFFIXES:
        path = locate(name, "robot", URDF_SUFFIXES)
        return read_robot(path, visuals=visuals, arguments=arguments)
    if arguments:
        raise InputError(f"{name}: give xacro arguments inside it, after the path in `model`")
    return read_hand(locate(name, "hand", HAND_SUFFIXES), visuals=visuals)


def load_hand(model: str | Path, base_link: str | None = None, *, visuals: bool = False) -> Robot:
    """As `load_robot`, but only from `base_link` down; by default, from where its hand begins."""
    robot = load_robot(model, visuals=visuals)
    if base_link:
        robot.link(base_link, f"{model}: the base link")
    return robot.subtree(base_link or hand_base_of(robot))


def load_body(model: str | Path, units: str | None = None) -> Body:
    """A body from a mesh, from GraspIt! XML, or from a URDF in which nothing moves.

    Args:
        model: A name or a path.
        units: Those of the mesh file: "m", "cm", "mm" or "in". Without them the file's own apply,
            or else metres, in which case a mesh over a metre long is refused.
    """
    return read_body(locate(model, "body", BODY_SUFFIXES), str(model), units)


def load_world(model: str | Path, *, visuals: bool = True) -> World:
    """A world from YAML or GraspIt! XML. For `visuals`, see `load_robot`."""
    path = locate(model, "world", (*WORLD_SUFFIXES, ".xml"))
    if path.suffix.lower() in WORLD_SUFFIXES:
        return read_world(path, visuals=visuals)
    from cyton_grasp_planner.formats.graspit.world import read_graspit_world

    is_graspit(path, "world")  # Raises if it is a GraspIt! robot or body, and says which.
    return read_graspit_world(path)


def load_model(
    model: str | Path, units: str | None = None, *, visuals: bool = True
) -> Robot | Body | World:
    """Whichever the file holds. A URDF of one link that has a shape is a body.

    A GraspIt! body may have no shapes, which `load_body` refuses.
    """
    if split_arguments(model)[1]:
        return load_robot(model, visuals=visuals)
    path = locate(model, "model", BODY_SUFFIXES + WORLD_SUFFIXES)
    if path.suffix.lower() in WORLD_SUFFIXES:
        return (read_hand if is_hand_file(path) else read_world)(path, visuals=visuals)
    if (kind := graspit_kind(path)) == "body" and units is None:
        return read_graspit_body(path, str(model))
    if kind == "world":
        return load_world(path, visuals=visuals)
    if kind not in (None, "body"):
        return read_robot(path, visuals=visuals)
    if kind is None and path.suffix.lower() in URDF_SUFFIXES:
        robot = read_urdf(path, visuals=visuals)
        if robot.joints or not robot.links[0].collisions:
            return robot
    return read_body(path, str(model), units)
