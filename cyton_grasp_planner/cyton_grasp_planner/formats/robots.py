"""A `Robot` from a file of any kind that holds one."""

from collections.abc import Mapping
from pathlib import Path

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.graspit.detect import is_graspit
from cyton_grasp_planner.formats.urdf import read_urdf
from cyton_grasp_planner.model.robot import Robot


def read_robot(
    path: Path, *, visuals: bool = True, arguments: Mapping[str, str] | None = None
) -> Robot:
    """Read a URDF, a xacro with its `arguments`, or a GraspIt! robot; raises `InputError`."""
    if not is_graspit(path, "robot"):
        return read_urdf(path, visuals=visuals, arguments=arguments)
    if arguments:
        raise InputError(f"{path}: a GraspIt! robot takes no xacro arguments")
    from cyton_grasp_planner.formats.graspit.robot import read_graspit_robot

    return read_graspit_robot(path).robot
