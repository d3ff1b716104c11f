"""`Robot` to URDF."""

import math
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from cyton_grasp_planner.formats.meshes import declared_unit
from cyton_grasp_planner.formats.urdf import EXTENSION_TAG, EXTENSION_VERSION
from cyton_grasp_planner.formats.urdf_traits import add_origin, words, write_traits
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import from_position
from cyton_grasp_planner.model.robot import Joint, Link, Robot
from cyton_grasp_planner.model.shapes import Box, Cylinder, Shape, Sphere, Surface

_FAR = 1e9  # [m or rad] URDF has no spelling for an endless slide or a one-sided limit.


def write_urdf(robot: Robot, mesh_folder: str = "") -> tuple[str, dict[str, Mesh]]:
    """URDF text, and its meshes by filename, from which `parse_urdf` gives the robot back.

    A mesh that came from a file is named by its `file://` address, which RViz can open. With a
    `mesh_folder`, every mesh is instead named as an STL file there, for the caller to write.
    """
    root = Element("robot", name=robot.name)
    meshes: dict[str, Mesh] = {}
    for link in robot.links:
        _add_link(root, link, meshes, mesh_folder)
    for joint in robot.joints:
        _add_joint(root, joint)
    _add_extension(root, robot)
    ElementTree.indent(root)
    return f'<?xml version="1.0"?>\n{ElementTree.tostring(root, encoding="unicode")}\n', meshes


def _add_link(root: Element, link: Link, meshes: dict[str, Mesh], folder: str) -> None:
    element = SubElement(root, "link", name=link.name)
    if link.inertial:
        inertial = SubElement(element, "inertial")
        add_origin(inertial, from_position(link.inertial.center))
        SubElement(inertial, "mass", value=words(link.inertial.mass))
        moments = {
            f"i{'xyz'[i]}{'xyz'[j]}": words(link.inertial.inertia[i, j])
            for i, j in zip(*np.triu_indices(3), strict=True)
        }
        SubElement(inertial, "inertia", moments)
    for shape in link.visuals:
        visual = _add_shape(element, "visual", shape, meshes, folder)
        material = SubElement(visual, "material", name=f"rgba {words(shape.color)}")
        SubElement(material, "color", rgba=words(shape.color))
    for shape in link.collisions:
        _add_shape(element, "collision", shape, meshes, folder)


def _add_shape(
    link: Element, tag: str, shape: Shape, meshes: dict[str, Mesh], folder: str
) -> Element:
    element = SubElement(link, tag)
    add_origin(element, shape.owner_from_shape)
    geometry = SubElement(element, "geometry")
    match shape.geometry:
        case Box(size):
            SubElement(geometry, "box", size=words(size))
        case Sphere(radius):
            SubElement(geometry, "sphere", radius=words(radius))
        case Cylinder(radius, length):
            SubElement(geometry, "cylinder", radius=words(radius), length=words(length))
        case Surface(mesh, source, scale):
            filename, factors = f"{mesh.digest}.stl", np.ones(3)
            if folder:
                filename = f"{folder}/{filename}"
            elif source and source.is_file():
                filename = source.absolute().as_uri()
                factors = np.divide(scale, declared_unit(source))
            meshes.setdefault(filename, mesh.scaled(1 / factors))
            SubElement(geometry, "mesh", filename=filename, scale=words(factors))
    return element


def _add_joint(root: Element, joint: Joint) -> None:
    endless = joint.lower == -math.inf and joint.upper == math.inf
    kind = "continuous" if joint.kind == "revolute" and endless else joint.kind
    element = SubElement(root, "joint", name=joint.name, type=kind)
    SubElement(element, "parent", link=joint.parent)
    SubElement(element, "child", link=joint.child)
    add_origin(element, joint.parent_from_joint)
    if kind == "fixed":
        return
    SubElement(element, "axis", xyz=words(joint.axis))
    limits = {"effort": joint.effort, "velocity": joint.velocity}
    limits = {key: value if math.isfinite(value) else 0.0 for key, value in limits.items()}
    if kind != "continuous":
        limits |= {"lower": max(joint.lower, -_FAR), "upper": min(joint.upper, _FAR)}
    SubElement(element, "limit", {key: words(value) for key, value in limits.items()})
    if joint.damping or joint.friction:
        SubElement(
            element, "dynamics", damping=words(joint.damping), friction=words(joint.friction)
        )
    if mimic := joint.mimic:
        gains = {"multiplier": words(mimic.multiplier), "offset": words(mimic.offset)}
        SubElement(element, "mimic", {"joint": mimic.leader, **gains})


def _add_extension(root: Element, robot: Robot) -> None:
    extension = Element(EXTENSION_TAG, version=EXTENSION_VERSION)
    if robot.arm:
        arm = SubElement(extension, "arm", hand_base=robot.arm.hand_base, tool=robot.arm.tool)
        for name, value in robot.arm.rest.items():
            SubElement(arm, "rest", joint=name, value=words(value))
    for link in robot.links:
        if link.material:
            SubElement(extension, "surface", link=link.name, material=link.material)
    write_traits(extension, robot)
    if len(extension):
        root.append(extension)
