"""GraspIt! body XML to `Body`."""

from pathlib import Path

import numpy as np

from cyton_grasp_planner.formats.files import located, read_bytes
from cyton_grasp_planner.formats.graspit.elements import MM, Element, read_element
from cyton_grasp_planner.formats.graspit.inventor import parse_shapes
from cyton_grasp_planner.formats.meshes import (
    INVENTOR_SUFFIXES,
    MAX_MESH_BYTES,
    MESH_SUFFIXES,
    parse_mesh,
)
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.materials import check_material
from cyton_grasp_planner.model.shapes import Shape, Surface

GRAM = 1e-3
OUR_MATERIAL = "cyton_grasp"
"""The attribute of <material> that names one which GraspIt! lacks."""

_TAGS = """geometryFile material mass cog inertia_matrix youngs geometryScaling geometryScalingX
geometryScalingY geometryScalingZ geometryOffset useFlockOfBirds"""


def read_graspit_body(path: Path, name: str) -> Body:
    """Read a body and call it `name`. It has no shapes if its geometry file has none."""
    return body_from(read_element(path, "root"), path.parent, name)


def body_from(root: Element, folder: Path, name: str) -> Body:
    """The body in an element, whose geometry file is named from `folder`."""
    root.expect(_TAGS)
    shapes, material = _shapes(root, folder), "wood"
    if element := root.optional("material"):
        word = element.attributes.get(OUR_MATERIAL, element.text)
        material = check_material(word, str(element.place))
    if (mass := root.number("mass", 300.0)) < 0:
        raise root.one("mass").place.error(f"<mass> must not be negative, not {mass:g}")
    if mass == 0:
        root.one("mass").place.warn("the mass is 0, so it is taken from the volume")
    center = inertia = None
    if element := root.optional("cog"):
        center = element.numbers(3) * MM
    elif shapes:
        mesh = Mesh.join([shape.mesh for shape in shapes])
        center = np.average(mesh.vertices[mesh.faces].mean(axis=1), axis=0, weights=mesh.areas)
    if element := root.optional("inertia_matrix"):
        inertia = element.numbers(9).reshape(3, 3) * MM**2
        inertia = (inertia + inertia.T) / 2
    if (youngs := root.number("youngs", 0.0)) < 0 and youngs != -1:
        raise root.one("youngs").place.error(f"<youngs> must not be negative, not {youngs:g}")
    soft = youngs if youngs > 0 else None
    return Body(name, shapes, material, mass * GRAM or None, center, inertia, soft, MM)


def _shapes(root: Element, folder: Path) -> tuple[Shape, ...]:
    element = root.one("geometryFile")
    kind = element.choice("type", ("Inventor", "off", "ply"), "Inventor")
    path, body_from_file = element.place.find(element.text, folder), _placement(root)
    suffix = path.suffix.lower() if kind == "Inventor" else f".{kind}"
    with located(element.place):
        data = read_bytes(path, MAX_MESH_BYTES)
    if suffix in INVENTOR_SUFFIXES or suffix not in MESH_SUFFIXES:
        return parse_shapes(data, path, body_from_file)
    name = str(path) if path.suffix.lower() == suffix else f"{path} as {kind}{suffix}"
    return (Shape(Surface(parse_mesh(data, name, "m")[0].transformed(body_from_file))),)


def _placement(root: Element) -> Floats:
    uniform = root.number("geometryScaling", 1.0)
    scale = [root.number(f"geometryScaling{axis}", uniform) for axis in "XYZ"]
    if not all(1e-9 <= abs(factor) <= 1e9 for factor in scale):
        raise root.place.error(f"the geometry's scaling is {scale}; it must be from 1e-9 to 1e9")
    offset = root.optional("geometryOffset")
    if offset:
        offset.one("transform")
    pose = offset.transform() if offset else np.eye(4)
    return np.asarray(pose @ np.diag([*np.multiply(scale, MM), 1.0]))
