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
from cyton_grasp_planner.model.materials import DEFAULT_MATERIAL
from cyton_grasp_planner.model.robot import Robot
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
    shapes, masses, centers = [], [], []
    for link in robot.links:
        origins = (joint.parent_from_joint for joint in robot.path_to(link.name))
        base_from_link = reduce(np.matmul, origins, np.eye(4))
        for shape in link.collisions:
            shapes.append(replace(shape, owner_from_shape=base_from_link @ shape.owner_from_shape))
        if link.inertial:
            masses.append(link.inertial.mass)
            centers.append(transform_points(base_from_link, link.inertial.center))
    if not shapes:
        raise InputError("a body needs a <collision> shape, and it has none")
    material = next((link.material for link in robot.links if link.material), DEFAULT_MATERIAL)
    center = np.average(centers, axis=0, weights=masses) if masses else None
    youngs = next((link.youngs for link in robot.links if link.youngs), None)
    body = Body(name, tuple(shapes), material, sum(masses) or None, center, youngs=youngs)
    if len(robot.links) == 1 and (given := robot.links[0].inertial) and given.inertia.any():
        return replace(body, given_inertia=given.inertia / given.mass)
    return body
