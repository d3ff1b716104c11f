"""Eigengrasps and virtual contacts as GraspIt! files, and a hand's guesses as `Traits`."""

from collections.abc import Mapping
from typing import Any
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from cyton_grasp_planner.formats.graspit.elements import MM
from cyton_grasp_planner.formats.graspit.frames import along_z, moved_contact
from cyton_grasp_planner.formats.graspit.joints import VALUE_UNITS
from cyton_grasp_planner.formats.graspit.layout import Layout
from cyton_grasp_planner.formats.graspit.markup import add, digits, document, wxyz
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import invert
from cyton_grasp_planner.model.materials import (
    DEFAULT_HAND_MATERIAL,
    DEFAULT_MATERIAL,
    friction_between,
)
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.model.traits import Dof, EigenSpace, Traits, VirtualContact


def traits_from_guesses(robot: Robot, guesses: Mapping[str, Any]) -> Traits:
    """What GraspIt! needs to grasp with a robot, from the keys of a hand file for its hand.

    The quickest DOF closes in about a second. With no guesses, or with an arm before the hand, the
    robot is not of a hand's type.
    """
    opened, closed = guesses.get("open", {}), guesses.get("closed", {})
    closure = {name: value - opened[name] for name, value in closed.items()}
    dofs = tuple(Dof(joint.name, velocity=closure.get(joint.name, 0.0)) for joint in robot.driven)
    if not guesses or robot.arm:
        return Traits("Robot", dofs, ())
    rows = [closure, *guesses["eigengrasps"]]
    basis = np.array([[row.get(dof.joint, 0.0) for dof in dofs] for row in rows])
    limits = np.array([(0.0, 1.0)] + [(-1.0, 1.0)] * (len(rows) - 1))
    origin = np.array([opened.get(d.joint, v) for d, v in zip(dofs, robot.rest, strict=True)])
    angles = np.arange(8) * np.pi / 4
    edges = np.column_stack([np.cos(angles), np.sin(angles), np.zeros((8, 4))])
    contacts = []
    for pad in guesses["pads"]:
        point, normal = np.array(pad["point"]), pad["normal"] / np.linalg.norm(pad["normal"])
        material = robot.link(pad["link"]).material or DEFAULT_HAND_MATERIAL
        friction = friction_between(material, DEFAULT_MATERIAL)
        frame = along_z(point, normal)
        contacts.append(VirtualContact(pad["link"], point, normal, frame, friction, edges))
    approach = along_z(np.array(guesses["center"]), np.array(guesses["approach"]))
    space = EigenSpace(origin, basis, limits, np.zeros(len(rows)))
    return Traits("Hand", dofs, (), approach, space, tuple(contacts))


def eigengrasp_text(space: EigenSpace, robot: Robot) -> str:
    """An eigengrasp file. Rows there have unit length, so the limits are scaled to suit."""
    units = np.array([VALUE_UNITS[joint.kind] for joint in robot.driven])
    root = Element("EigenGrasps", dimensions=str(len(units)))

    def add_row(parent: Element, row: Floats, value: float) -> None:
        SubElement(parent, "EigenValue", value=digits(value))
        SubElement(parent, "DimVals", {f"d{i}": digits(entry) for i, entry in enumerate(row)})

    for row, limits, value in zip(space.basis / units, space.limits, space.values, strict=True):
        if length := np.linalg.norm(row):
            add_row(element := SubElement(root, "EG"), row / length, value)
            low, high = map(digits, limits * length)
            SubElement(element, "Limits", min=low, max=high)
    add_row(SubElement(root, "ORIGIN"), space.origin / units, 0.0)
    return document(root)


def contact_text(contacts: tuple[VirtualContact, ...], layout: Layout, name: str) -> str:
    """A file of virtual contacts."""
    root = Element("virtual_contacts")
    add(root, "robot_name", name)
    add(root, "num_contacts", len(contacts))
    for given in contacts:
        chain, link, frame = layout.home(given.link)
        contact = moved_contact(given, "", invert(frame) @ layout.frames[given.link])
        element = SubElement(root, "virtual_contact")
        add(element, "finger_number", chain)
        add(element, "link_number", link)
        add(element, "num_friction_edges", len(contact.edges))
        edges = SubElement(element, "friction_edges")
        for edge in contact.edges / [1, 1, 1, MM, MM, MM]:
            add(edges, "friction_edge", edge)
        add(element, "location", contact.point / MM)
        add(element, "rotation", wxyz(contact.link_from_contact))
        add(element, "translation", contact.link_from_contact[:3, 3] / MM)
        add(element, "normal", contact.normal)
        add(element, "sCof", contact.friction)
    return document(root)
