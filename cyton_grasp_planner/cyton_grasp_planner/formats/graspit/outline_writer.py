"""Writes the <cyton_grasp> element of a GraspIt! robot; see `outline`."""

import math
from xml.etree.ElementTree import Element, SubElement

from cyton_grasp_planner.formats.graspit.elements import MM
from cyton_grasp_planner.formats.graspit.layout import Layout
from cyton_grasp_planner.formats.graspit.markup import add, add_transform, digits
from cyton_grasp_planner.formats.graspit.outline import TAG, VERSION
from cyton_grasp_planner.geometry.pose import invert
from cyton_grasp_planner.model.robot import CollisionRules, Joint, Link, Robot


def add_outline(root: Element, layout: Layout) -> None:
    """Name the robot's own links and joints, and say where they lie on the chains."""
    robot = layout.robot
    rules = "none" if robot.rules == CollisionRules() else "graspit"
    top = SubElement(root, TAG, version=VERSION, name=robot.name, rules=rules)
    steps = [step for chain in layout.chains for step in chain]
    numbers = {step.joint: number for number, step in enumerate(steps) if step.own}
    named = {name for c in robot.traits.chains for name in c.links} if robot.traits else set()
    for link in robot.links:
        _add_part(top, layout, link, named)
    for joint in robot.joints:
        names = {"name": joint.name, "parent": joint.parent, "child": joint.child}
        element = SubElement(top, "hinge", names)
        if joint in numbers:
            element.set("joint", str(numbers[joint]))
            add_transform(
                element, invert(steps[numbers[joint]].before) @ layout.frames[joint.child]
            )
        else:
            add_transform(element, joint.parent_from_joint)
        if joint.kind != "fixed":
            _add_drive(element, robot, joint, joint in numbers)
    for chain in range(len(layout.chains)):
        last = layout.end(chain)
        ends = [name for name in layout.group(last) if name in named]
        SubElement(top, "end", part=ends[-1] if ends else last.child if last else robot.base_link)
    if robot.arm:
        SubElement(top, "arm", hand_base=robot.arm.hand_base, tool=robot.arm.tool)


def _add_part(top: Element, layout: Layout, link: Link, named: set[str]) -> None:
    """One link of each rigid group holds GraspIt!'s. The others claim their shapes and mass."""
    robot, carrier = layout.robot, layout.carriers[link.name]
    element, (chain, number, _) = SubElement(top, "part", name=link.name), layout.home(link.name)
    group = [robot.link(name) for name in layout.group(carrier)]
    holder = max(group, key=lambda k: (bool(k.collisions), bool(k.visuals), k.name in named))
    filled = bool(link.collisions or link.visuals or link.inertial)
    if (chain >= 0 or carrier is None) and (link is holder or filled):
        element.attrib |= {"chain": str(chain), "link": str(number)}
        element.attrib |= {"holder": "yes"} if link is holder else {}
        _unstated(element, material=not link.material, mass=not link.inertial)
        if link.material and len({k.material for k in group if k.material}) > 1:
            element.set("material", link.material)
        if link.inertial and sum(bool(k.inertial) for k in group) > 1:
            total = sum(k.inertial.mass for k in group if k.inertial)
            add(element, "share", link.inertial.mass / total)
            add(element, "cog", link.inertial.center / MM)
            add(element, "inertia_matrix", link.inertial.inertia / link.inertial.mass / MM**2)
    elif link.auxiliary or (named and _is_joint_frame(robot, link, named)):
        element.set("auxiliary", "yes")


def _is_joint_frame(robot: Robot, link: Link, named: set[str]) -> bool:
    """Whether a link is one that reading a GraspIt! robot added, even if URDF has come between."""
    moved = next((joint.name for joint in robot.moving if joint.child == link.name), None)
    return link.name not in named and link.name == f"{moved}_frame"


def _unstated(element: Element, **flags: bool) -> None:
    if words := " ".join(name for name, flag in flags.items() if flag):
        element.set("unstated", words)


def _add_drive(element: Element, robot: Robot, joint: Joint, on_chain: bool) -> None:
    if not on_chain:
        add(element, "axis", joint.axis)
    if math.isfinite(joint.velocity):
        element.set("velocity", digits(joint.velocity))
    if joint.mimic:
        element.set("offset", digits(robot.coupling[1][robot.moving.index(joint)]))
        if math.isfinite(joint.effort):
            element.set("effort", digits(joint.effort))
        return
    element.set("dof", str(robot.driven.index(joint)))
    lower, upper, effort = (math.isinf(v) for v in (joint.lower, joint.upper, joint.effort))
    _unstated(element, lower=lower, upper=upper, effort=effort, gains=not joint.gains)
