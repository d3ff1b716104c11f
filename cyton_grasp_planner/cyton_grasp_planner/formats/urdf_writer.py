"""`Robot` to URDF."""

import math
from collections.abc import Iterable
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from cyton_grasp_planner.formats.meshes import declared_unit
from cyton_grasp_planner.formats.urdf import EXTENSION_TAG, EXTENSION_VERSION
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import from_position, to_rpy
from cyton_grasp_planner.model.robot import Joint, Link, Robot
from cyton_grasp_planner.model.shapes import Box, Cylinder, Shape, Sphere, Surface

_FAR = 1e9  # [m or rad] URDF has no spelling for an endless slide or a one-sided limit.


def write_urdf(robot: Robot) -> tuple[str, dict[str, Mesh]]:
    """URDF text, and its meshes by filename, from which `parse_urdf` gives the robot back.

    A mesh that came from a file is named by its `file://` address, which RViz can open.
    """
    root = Element("robot", name=robot.name)
    meshes: dict[str, Mesh] = {}
    for link in robot.links:
        _add_link(root, link, meshes)
    for joint in robot.joints:
        _add_joint(root, joint)
    _add_extension(root, robot)
    ElementTree.indent(root)
    return f'<?xml version="1.0"?>\n{ElementTree.tostring(root, encoding="unicode")}\n', meshes


def _words(*values: float | Iterable[float]) -> str:
    return " ".join(repr(float(value) + 0.0) for value in np.ravel(np.array(values)))


def _add_origin(parent: Element, pose: Floats) -> None:
    SubElement(parent, "origin", xyz=_words(pose[:3, 3]), rpy=_words(to_rpy(pose)))


def _add_link(root: Element, link: Link, meshes: dict[str, Mesh]) -> None:
    element = SubElement(root, "link", name=link.name)
    if link.inertial:
        inertial = SubElement(element, "inertial")
        _add_origin(inertial, from_position(link.inertial.center))
        SubElement(inertial, "mass", value=_words(link.inertial.mass))
        moments = {
            f"i{'xyz'[i]}{'xyz'[j]}": _words(link.inertial.inertia[i, j])
            for i, j in zip(*np.triu_indices(3), strict=True)
        }
        SubElement(inertial, "inertia", moments)
    for shape in link.visuals:
        visual = _add_shape(element, "visual", shape, meshes)
        material = SubElement(visual, "material", name=f"rgba {_words(shape.color)}")
        SubElement(material, "color", rgba=_words(shape.color))
    for shape in link.collisions:
        _add_shape(element, "collision", shape, meshes)


def _add_shape(link: Element, tag: str, shape: Shape, meshes: dict[str, Mesh]) -> Element:
    element = SubElement(link, tag)
    _add_origin(element, shape.owner_from_shape)
    geometry = SubElement(element, "geometry")
    match shape.geometry:
        case Box(size):
            SubElement(geometry, "box", size=_words(size))
        case Sphere(radius):
            SubElement(geometry, "sphere", radius=_words(radius))
        case Cylinder(radius, length):
            SubElement(geometry, "cylinder", radius=_words(radius), length=_words(length))
        case Surface(mesh, source, scale):
            filename, factors = f"{mesh.digest}.stl", np.ones(3)
            if source and source.is_file():
                filename = source.absolute().as_uri()
                factors = np.divide(scale, declared_unit(source))
            meshes.setdefault(filename, mesh.scaled(1 / factors))
            SubElement(geometry, "mesh", filename=filename, scale=_words(factors))
    return element


def _add_joint(root: Element, joint: Joint) -> None:
    endless = joint.lower == -math.inf and joint.upper == math.inf
    kind = "continuous" if joint.kind == "revolute" and endless else joint.kind
    element = SubElement(root, "joint", name=joint.name, type=kind)
    SubElement(element, "parent", link=joint.parent)
    SubElement(element, "child", link=joint.child)
    _add_origin(element, joint.parent_from_joint)
    if kind == "fixed":
        return
    SubElement(element, "axis", xyz=_words(joint.axis))
    limits = {"effort": joint.effort, "velocity": joint.velocity}
    limits = {key: value if math.isfinite(value) else 0.0 for key, value in limits.items()}
    if kind != "continuous":
        limits |= {"lower": max(joint.lower, -_FAR), "upper": min(joint.upper, _FAR)}
    SubElement(element, "limit", {key: _words(value) for key, value in limits.items()})
    if mimic := joint.mimic:
        gains = {"multiplier": _words(mimic.multiplier), "offset": _words(mimic.offset)}
        SubElement(element, "mimic", {"joint": mimic.leader, **gains})


def _add_extension(root: Element, robot: Robot) -> None:
    extension = Element(EXTENSION_TAG, version=EXTENSION_VERSION)
    if robot.arm:
        arm = SubElement(extension, "arm", hand_base=robot.arm.hand_base, tool=robot.arm.tool)
        for name, value in robot.arm.rest.items():
            SubElement(arm, "rest", joint=name, value=_words(value))
    for link in robot.links:
        if link.material:
            SubElement(extension, "surface", link=link.name, material=link.material)
    if len(extension):
        root.append(extension)
