"""A world as one file to download."""

import io
import zipfile
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.catalog import BODY_SUFFIXES, URDF_SUFFIXES, shipped
from cyton_grasp_planner.formats.load import load_body, load_robot
from cyton_grasp_planner.formats.world_writer import world_files
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.model.world import World

_NAME = Path("world.yaml")


def world_download(world: World) -> tuple[str, bytes]:
    """A file's name and content: a world file, or a zip of one with the models that it names."""
    robots = tuple(replace(each, robot=_shipped_robot(each.robot)) for each in world.robots)
    bodies = tuple(replace(each, body=_shipped_body(each.body)) for each in world.bodies)
    files = world_files(replace(world, robots=robots, bodies=bodies), _NAME)
    if len(files) == 1:
        content = files[_NAME]
        return _NAME.name, content.encode() if isinstance(content, str) else content
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path.as_posix(), content)
    return "world.zip", packed.getvalue()


def _shipped_robot(robot: Robot) -> Robot:
    """The shipped robot that it is a copy of, if any. One from a message has forgotten its file."""
    if robot.source or robot.name not in shipped(URDF_SUFFIXES):
        return robot
    original = load_robot(robot.name)
    return original if _outline(original) == _outline(robot) else robot


def _outline(robot: Robot) -> tuple[list[str], list[float]]:
    numbers = [np.ravel(robot.limits), *(np.ravel(j.parent_from_joint) for j in robot.joints)]
    numbers += [np.ravel(shape.mesh.bounds) for link in robot.links for shape in link.collisions]
    names = [link.name for link in robot.links] + [joint.name for joint in robot.joints]
    return names, np.concatenate(numbers).round(6).tolist()


def _shipped_body(body: Body) -> Body:
    """Likewise, under the shipped body's name."""
    return replace(body, name=_shipped_names().get(body.mesh.digest, body.name))


@cache
def _shipped_names() -> dict[str, str]:
    names = {}
    for name in shipped(BODY_SUFFIXES):
        with suppress(InputError):  # It is a robot.
            names[load_body(name).mesh.digest] = name
    return names
