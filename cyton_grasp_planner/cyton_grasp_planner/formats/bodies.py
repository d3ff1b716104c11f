"""A `Body` from a mesh file, a GraspIt! body file, or a URDF in which nothing moves."""

from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.catalog import URDF_SUFFIXES
from cyton_grasp_planner.formats.files import located
from cyton_grasp_planner.formats.graspit.body import read_graspit_body
from cyton_grasp_planner.formats.graspit.detect import is_graspit
from cyton_grasp_planner.formats.meshes import MAX_OBJECT_SIZE, read_mesh
from cyton_grasp_planner.formats.urdf import read_urdf
from cyton_grasp_planner.geometry.pose import transform_points
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.inertia import joined
from cyton_grasp_planner.model.materials import DEFAULT_MATERIAL
from cyton_grasp_planner.model.robot import Inertial, Robot
from cyton_grasp_planner.model.shapes import Shape


def read_body(
    path: Path, name: str, units: str | None = None, max_size: float = MAX_OBJECT_SIZE
) -> Body:
    """Read a body and call it `name`. For `units` and `max_size`, see `read_mesh`."""
    if path.suffix.lower() not in URDF_SUFFIXES:
        return Body(name, (Shape(read_mesh(path, units, max_size)),))
    if is_graspit(path, "body"):
        if units not in (None, "mm"):
            raise InputError(
                f"{path}: a GraspIt! body is always in millimetres, so units of {units!r} do not "
                "apply; to resize it, give it a <geometryScaling>"
            )
        if not (body := read_graspit_body(path, name)).shapes:
            raise InputError(f"{path}: its geometry file has no shapes")
        return body
    robot = read_urdf(path, visuals=False)
    with located(path):
        if units not in (None, "m"):
            raise InputError(f"a URDF is always in metres, so units of {units!r} do not apply")
        return _fuse(robot, name)


def _fuse(robot: Robot, name: str) -> Body:
    """All the links' collision shapes and masses, in the base link's frame."""
    if robot.moving:
        raise InputError(f"it is a robot, not a rigid body: joint {robot.moving[0].name!r} moves")
    shapes, parts = [], []
    for link in robot.links:
        origins = (joint.parent_from_joint for joint in robot.path_to(link.name))
        base_from_link = reduce(np.matmul, origins, np.eye(4))
        for shape in link.collisions:
            shapes.append(replace(shape, owner_from_shape=base_from_link @ shape.owner_from_shape))
        if given := link.inertial:
            turn, center = base_from_link[:3, :3], transform_points(base_from_link, given.center)
            parts.append(Inertial(given.mass, center, turn @ given.inertia @ turn.T))
    if not shapes:
        raise InputError("a body needs a <collision> shape, and it has none")
    material = next((link.material for link in robot.links if link.material), DEFAULT_MATERIAL)
    youngs = next((link.youngs for link in robot.links if link.youngs), None)
    if not parts:
        return Body(name, tuple(shapes), material, youngs=youngs)
    whole = joined(parts)
    stated = all(part.inertia.any() for part in parts)
    inertia = whole.inertia / whole.mass if stated else None
    return Body(name, tuple(shapes), material, whole.mass, whole.center, inertia, youngs)
