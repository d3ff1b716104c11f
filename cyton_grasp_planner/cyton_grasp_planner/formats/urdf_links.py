"""A URDF's <link> elements: shapes, colours and inertias."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from xml.etree.ElementTree import Element

import numpy as np

from cyton_grasp_planner.errors import InputError, UnknownNameError
from cyton_grasp_planner.formats import urdf_elements as xml
from cyton_grasp_planner.formats.files import located
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.model.robot import Inertial, Link
from cyton_grasp_planner.model.shapes import (
    GREY,
    Box,
    Color,
    Cylinder,
    Geometry,
    Shape,
    Sphere,
    Surface,
)

MeshResolver = Callable[[str], Mesh | Surface]
"""Gives the mesh, in metres, for a filename in a URDF; raises `InputError` if it cannot."""


class LinkReader:
    """Reads the links of one <robot>, loading each mesh file once."""

    def __init__(self, robot: Element, resolve_mesh: MeshResolver, visuals: bool) -> None:
        self._resolve_mesh, self._visuals = resolve_mesh, visuals
        self._surfaces: dict[str, Surface] = {}
        named = [*robot.findall("link/visual/material"), *robot.findall("material")]
        self._palette = {m.get("name"): m for m in named if m.find("color") is not None}

    def read(self, element: Element, material: str | None) -> Link:
        """One link. Its collision shapes take the colour of its first visual."""
        drawn = element.findall("visual")
        color = self._color(drawn[0]) if drawn else GREY
        with located("<collision>"):
            shapes = [self._shape(part, color) for part in element.findall("collision")]
        collisions = tuple(shape for shape in shapes if shape)
        visuals: list[Shape | None] = []
        for part in drawn if self._visuals else ():
            with suppress(InputError):  # Looks never stop planning.
                visuals.append(self._shape(part, self._color(part)))
        shown = tuple(shape for shape in visuals if shape)
        if self._visuals and drawn and not shown:
            shown = collisions
        return Link(xml.text(element, "name"), collisions, shown, _inertial(element), material)

    def _color(self, visual: Element) -> Color:
        material = visual.find("material")
        if material is not None and material.find("color") is None:
            material = self._palette.get(material.get("name"))
        if material is not None:
            with suppress(InputError):
                rgba = xml.numbers(xml.required(material, "color"), "rgba", 4)
                red, green, blue, alpha = np.clip(rgba, 0, 1).tolist()
                return red, green, blue, alpha
        return GREY

    def _shape(self, part: Element, color: Color) -> Shape | None:
        kinds = list(xml.required(part, "geometry"))
        if len(kinds) != 1:
            raise InputError(f"<geometry> must hold one shape, not {len(kinds)}")
        geometry = self._surface(kinds[0]) if kinds[0].tag == "mesh" else _primitive(kinds[0])
        return Shape(geometry, xml.origin(part), color) if geometry else None

    def _surface(self, element: Element) -> Surface:
        filename = xml.text(element, "filename")
        if filename not in self._surfaces:
            found = self._resolve_mesh(filename)
            self._surfaces[filename] = Surface(found) if isinstance(found, Mesh) else found
        surface = self._surfaces[filename]
        uniform = len(element.get("scale", "").split()) == 1
        scale = xml.numbers(element, "scale", 1 if uniform else 3, "1 1 1")
        if 0 in scale:
            raise InputError(f"<mesh scale> of {filename!r} has a zero")
        if set(scale) == {1}:
            return surface
        x, y, z = np.multiply(surface.scale, scale).tolist()
        return replace(surface, mesh=surface.mesh.scaled(scale), scale=(x, y, z))


def _primitive(element: Element) -> Geometry | None:
    """None for a shape of no size at all, which some files use as a placeholder."""
    match element.tag:
        case "box":
            sides = xml.triple(element, "size")
            return Box(sides) if _has_size(element, *sides) else None
        case "sphere":
            radius = xml.number(element, "radius")
            return Sphere(radius) if _has_size(element, radius) else None
        case "cylinder":
            sizes = xml.number(element, "radius"), xml.number(element, "length")
            return Cylinder(*sizes) if _has_size(element, *sizes) else None
    raise UnknownNameError("shape", element.tag, ("box", "cylinder", "sphere", "mesh"))


def _has_size(element: Element, *sizes: float) -> bool:
    if any(sizes) and min(sizes) <= 0:
        raise InputError(f"the sizes of a <{element.tag}> must be above zero, not {min(sizes):g}")
    return any(sizes)


def _inertial(link: Element) -> Inertial | None:
    element = xml.optional(link, "inertial")
    if element is None or not len(element):
        return None
    if (mass := xml.number(xml.required(element, "mass"), "value")) < 0:
        raise InputError(f"<mass value> must not be negative, not {mass:g}")
    if mass == 0:
        return None
    inertia = np.zeros((3, 3))
    if (moments := xml.optional(element, "inertia")) is not None:
        for i, j in zip(*np.triu_indices(3), strict=True):
            inertia[i, j] = inertia[j, i] = xml.number(moments, f"i{'xyz'[i]}{'xyz'[j]}", "0")
    link_from_center = xml.origin(element)
    rotation = link_from_center[:3, :3]
    return Inertial(mass, link_from_center[:3, 3].copy(), rotation @ inertia @ rotation.T)
