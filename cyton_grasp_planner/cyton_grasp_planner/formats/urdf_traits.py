"""A robot's servo gains, collision rules and `Traits`, to and from the <cyton_grasp> element."""

from collections.abc import Iterable
from dataclasses import replace
from typing import cast, get_args
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from numpy.typing import ArrayLike

from cyton_grasp_planner.errors import InputError, UnknownNameError
from cyton_grasp_planner.formats import urdf_elements as xml
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import to_rpy
from cyton_grasp_planner.model.robot import CollisionRules, Gains, Joint, Robot
from cyton_grasp_planner.model.traits import (
    ARM_TYPES,
    HAND_TYPES,
    Chain,
    Dof,
    DofKind,
    EigenSpace,
    Traits,
    VirtualContact,
)

TAGS = ("soft", "drive", "collisions", "graspit")


def words(values: ArrayLike) -> str:
    """Numbers as an attribute, in full precision."""
    return " ".join(repr(float(value) + 0.0) for value in np.ravel(values))


def add_origin(parent: Element, pose: Floats) -> None:
    """Give an element an <origin>."""
    SubElement(parent, "origin", xyz=words(pose[:3, 3]), rpy=words(to_rpy(pose)))


def write_traits(extension: Element, robot: Robot) -> None:
    """Add whatever the robot has of the `TAGS`."""
    for link in robot.links:
        if link.youngs:
            SubElement(extension, "soft", link=link.name, youngs=words(link.youngs))
    for joint in robot.moving:
        values = {key: getattr(joint, key) for key in ("rest", "damping", "friction")}
        values |= {"kp": joint.gains.kp, "kd": joint.gains.kd} if joint.gains else {}
        if given := {key: words(value) for key, value in values.items() if value}:
            SubElement(extension, "drive", {"joint": joint.name, **given})
    if robot.rules != CollisionRules():
        rules = SubElement(extension, "collisions", rest_gap=words(robot.rules.rest_gap))
        for first, second in sorted(robot.rules.pairs):
            SubElement(rules, "ignore", link1=first, link2=second)
    if robot.traits:
        _write_graspit(SubElement(extension, "graspit", type=robot.traits.type), robot.traits)


def _write_graspit(top: Element, traits: Traits) -> None:
    for dof in traits.dofs:
        values = {"velocity": words(dof.velocity), "breakaway_torque": words(dof.breakaway_torque)}
        element = SubElement(top, "dof", {"joint": dof.joint, "kind": dof.kind, **values})
        for joint, ratio in dof.ratios.items():
            spring = {"spring": words(dof.springs[joint])} if joint in dof.springs else {}
            SubElement(element, "moves", {"joint": joint, "ratio": words(ratio), **spring})
    for chain in traits.chains:
        element = SubElement(top, "chain")
        for key, names in (("joint", chain.joints), ("link", chain.links)):
            for name in names:
                SubElement(element, "has", {key: name})
    if traits.palm_from_approach is not None:
        add_origin(SubElement(top, "approach"), traits.palm_from_approach)
    if space := traits.eigengrasps:
        element = SubElement(top, "eigengrasps", origin=words(space.origin))
        for row, limits, value in zip(space.basis, space.limits, space.values, strict=True):
            SubElement(element, "row", change=words(row), limits=words(limits), value=words(value))
    for contact in traits.contacts:
        values = {k: words(getattr(contact, k)) for k in ("point", "normal", "friction", "edges")}
        element = SubElement(top, "contact", {"link": contact.link, **values})
        add_origin(element, contact.link_from_contact)


def read_traits(extension: Element, robot: Robot) -> Robot:
    """The robot with what the `TAGS` say of it; raises `InputError`."""
    if not any(child.tag in TAGS for child in extension):
        return robot
    soft = {_link(robot, e): _amount(e, "youngs") for e in extension.findall("soft")}
    drives = {_joint(robot, element): element for element in extension.findall("drive")}
    robot = replace(
        robot,
        links=tuple(replace(link, youngs=soft.get(link.name) or None) for link in robot.links),
        joints=tuple(_driven(j, drives[j.name]) if j.name in drives else j for j in robot.joints),
    )
    if (rules := xml.optional(extension, "collisions")) is not None:
        pairs = [[_link(robot, e, key) for key in ("link1", "link2")] for e in rules]
        ordered = frozenset((min(pair), max(pair)) for pair in pairs)
        robot = replace(robot, rules=CollisionRules(ordered, _amount(rules, "rest_gap")))
    top = xml.optional(extension, "graspit")
    return robot if top is None else replace(robot, traits=_read_graspit(top, robot))


def _link(robot: Robot, element: Element, key: str = "link") -> str:
    return robot.link(xml.text(element, key), f"<{element.tag}>").name


def _joint(robot: Robot, element: Element) -> str:
    if (joint := robot.joint(xml.text(element, "joint"), f"<{element.tag}>")).kind == "fixed":
        raise InputError(f"<{element.tag}>: joint {joint.name!r} is fixed")
    return joint.name


def _amount(element: Element, key: str) -> float:
    if (value := xml.number(element, key, "0")) < 0:
        raise InputError(f"<{element.tag} {key}> must not be negative, not {value:g}")
    return value


def _choice(element: Element, key: str, options: Iterable[str]) -> str:
    if (word := xml.text(element, key)) not in options:
        raise UnknownNameError(key, word, options, f"<{element.tag}>")
    return word


def _driven(joint: Joint, element: Element) -> Joint:
    kp, kd, damping, friction = (_amount(element, k) for k in ("kp", "kd", "damping", "friction"))
    gains, rest = Gains(kp, kd) if kp else None, xml.number(element, "rest", "0")
    return replace(joint, gains=gains, rest=rest, damping=damping, friction=friction)


def _read_graspit(top: Element, robot: Robot) -> Traits:
    dofs = tuple(_dof(element, robot) for element in top.findall("dof"))
    chains = tuple(
        Chain(
            tuple(_link(robot, part) for part in element if "link" in part.attrib),
            tuple(_joint(robot, part) for part in element if "link" not in part.attrib),
        )
        for element in top.findall("chain")
    )
    if not all(chain.links for chain in chains):
        raise InputError("a <chain> has no link")
    space = None
    if (element := xml.optional(top, "eigengrasps")) is not None:
        basis, limits, values = (
            np.reshape([xml.numbers(row, key, count) for row in element], (len(element), count))
            for key, count in (("change", len(dofs)), ("limits", 2), ("value", 1))
        )
        origin = np.array(xml.numbers(element, "origin", len(dofs)))
        space = EigenSpace(origin, basis, limits, values.ravel())
    approach = xml.optional(top, "approach")
    return Traits(
        _choice(top, "type", ARM_TYPES + HAND_TYPES),
        dofs,
        chains,
        None if approach is None else xml.origin(approach),
        space,
        tuple(_contact(element, robot) for element in top.findall("contact")),
    )


def _dof(element: Element, robot: Robot) -> Dof:
    springs = {
        _joint(robot, e): xml.numbers(e, "spring", 2) for e in element if "spring" in e.attrib
    }
    return Dof(
        _joint(robot, element),
        cast(DofKind, _choice(element, "kind", get_args(DofKind))),
        xml.number(element, "velocity", "0"),
        {_joint(robot, moved): xml.number(moved, "ratio") for moved in element},
        xml.number(element, "breakaway_torque", "0"),
        {joint: (stiffness, rest) for joint, (stiffness, rest) in springs.items()},
    )


def _contact(element: Element, robot: Robot) -> VirtualContact:
    count, normal = len(element.get("edges", "").split()), xml.triple(element, "normal")
    if not (length := np.linalg.norm(normal)):
        raise InputError("<contact normal> is zero")
    return VirtualContact(
        _link(robot, element),
        np.array(xml.triple(element, "point")),
        np.divide(normal, length),
        xml.origin(element),
        _amount(element, "friction"),
        np.reshape(xml.numbers(element, "edges", count // 6 * 6) if count else [], (-1, 6)),
    )
