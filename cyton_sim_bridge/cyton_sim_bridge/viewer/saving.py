"""A world as a file to download. It needs no file of this machine to be opened again."""

import io
import re
import zipfile
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import yaml

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.catalog import BODY_SUFFIXES, URDF_SUFFIXES, shipped
from cyton_grasp_planner.formats.load import load_body, load_robot
from cyton_grasp_planner.formats.urdf_writer import write_urdf
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import IDENTITY, to_quaternion
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.robot import Link, Robot
from cyton_grasp_planner.model.shapes import Box, Cylinder, Shape, Sphere, Surface
from cyton_grasp_planner.model.world import PlacedBody, PlacedRobot, World

_Files = dict[str, bytes]
_DIGITS = 9


def world_download(world: World) -> tuple[str, bytes]:
    """A file's name and content: a world file, or a zip of one with the models that it names."""
    files: _Files = {}
    data = {
        "version": 1,
        "robots": [_robot(placed, files) for placed in world.robots],
        "bodies": [_body(placed, files) for placed in world.bodies],
    }
    text = yaml.safe_dump(data, sort_keys=False, default_flow_style=None, allow_unicode=True)
    if not files:
        return "world.yaml", text.encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in {"world.yaml": text.encode(), **files}.items():
            archive.writestr(name, content)
    return "world.zip", packed.getvalue()


def _robot(placed: PlacedRobot, files: _Files) -> dict[str, Any]:
    robot, known = placed.robot, shipped(URDF_SUFFIXES)
    same = robot.name in known and _outline(load_robot(robot.name)) == _outline(robot)
    model = robot.name if same else _write_urdf(robot, files)
    entry: dict[str, Any] = {"name": placed.name, "model": model}
    if placed.mount:
        entry["mount"] = "/".join(placed.mount)
    if placed.joints:
        entry["joints"] = {name: float(value) for name, value in placed.joints.items()}
    return entry | _pose(placed.parent_from_base)


def _outline(robot: Robot) -> tuple[list[str], list[float]]:
    """Its names and figures, rounded so that a trip through ROS leaves them the same."""
    numbers = [np.ravel(robot.limits), *(np.ravel(j.parent_from_joint) for j in robot.joints)]
    numbers += [np.ravel(shape.mesh.bounds) for link in robot.links for shape in link.collisions]
    names = [link.name for link in robot.links] + [joint.name for joint in robot.joints]
    return names, np.concatenate(numbers).round(6).tolist()


def _body(placed: PlacedBody, files: _Files) -> dict[str, Any]:
    body = placed.body
    entry = {"name": placed.name, **_shape(body, files), "material": body.material}
    if placed.fixed:
        entry["fixed"] = True
    if body.given_mass:
        entry["mass"] = float(body.given_mass)
    if body.given_center is not None:
        entry["center_of_mass"] = _numbers(body.given_center)
    if len({shape.color for shape in body.shapes}) == 1:
        entry["color"] = np.round(body.shapes[0].color, 4).tolist()
    return entry | _pose(placed.world_from_body)


def _shape(body: Body, files: _Files) -> dict[str, Any]:
    first = body.shapes[0]
    plain = len(body.shapes) == 1 and np.array_equal(first.owner_from_shape, IDENTITY)
    match first.geometry if plain else None:
        case Box(size):
            return {"box": _numbers(size)}
        case Sphere(radius):
            return {"sphere": float(radius)}
        case Cylinder(radius, length):
            return {"cylinder": {"radius": float(radius), "length": float(length)}}
    for name, mesh in _shipped_bodies().items():
        if np.array_equal(mesh.faces, body.mesh.faces) and np.allclose(
            mesh.vertices, body.mesh.vertices, rtol=0, atol=1e-9
        ):
            return {"model": name}
    if plain:
        return {"model": _write_mesh(body.mesh, files), "units": "m"}
    link = Link("body", body.shapes, body.shapes)
    return {"model": _write_urdf(Robot("body", (link,), ()), files)}


@cache
def _shipped_bodies() -> dict[str, Mesh]:
    meshes = {}
    for name in shipped(BODY_SUFFIXES):
        try:
            meshes[name] = load_body(name).mesh
        except InputError:  # It is a robot.
            continue
    return meshes


def _write_urdf(robot: Robot, files: _Files) -> str:
    def unsourced(shapes: tuple[Shape, ...]) -> tuple[Shape, ...]:
        return tuple(
            replace(s, geometry=Surface(s.geometry.mesh)) if isinstance(s.geometry, Surface) else s
            for s in shapes
        )

    links = tuple(
        replace(link, collisions=unsourced(link.collisions), visuals=unsourced(link.visuals))
        for link in robot.links
    )
    urdf, meshes = write_urdf(replace(robot, links=links))
    for name, mesh in meshes.items():
        urdf = urdf.replace(f'"{name}"', f'"{_write_mesh(mesh, files)}"')
    name = f"{re.sub(r'[^A-Za-z0-9_]', '_', robot.name)[:40]}_{len(files)}.urdf"
    files[name] = urdf.encode()
    return name


def _write_mesh(mesh: Mesh, files: _Files) -> str:
    text = io.BytesIO()
    np.savetxt(text, mesh.vertices, "v %.10g %.10g %.10g")
    np.savetxt(text, mesh.faces + 1, "f %d %d %d")
    files[name := f"meshes/{mesh.digest[:16]}.obj"] = text.getvalue()
    return name


def _pose(pose: Floats) -> dict[str, Any]:
    entry = {"position": _numbers(pose[:3, 3])}
    if (quaternion := _numbers(to_quaternion(pose))) != [0, 0, 0, 1]:
        entry["quaternion_xyzw"] = quaternion
    return entry


def _numbers(values: Any) -> list[float]:
    return list((np.round(values, _DIGITS) + 0.0).tolist())
