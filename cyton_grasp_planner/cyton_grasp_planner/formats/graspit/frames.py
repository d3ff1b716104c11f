"""Where a robot's links are, in plain Python, for reading and writing files."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from cyton_grasp_planner.formats.graspit.placement import shift, turn
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import from_rotation, transform_points
from cyton_grasp_planner.model.robot import Inertial, Joint, Link, Robot
from cyton_grasp_planner.model.shapes import Shape
from cyton_grasp_planner.model.traits import VirtualContact


def along_z(origin: Floats, z: Floats) -> Floats:
    """The frame that GraspIt! builds about a direction."""
    z = z / np.linalg.norm(z)
    y = np.cross(z, np.eye(3)[1 if abs(z[0]) > 0.9 else 0])
    y /= np.linalg.norm(y)
    return from_rotation(origin, np.column_stack([np.cross(y, z), y, z]))


def motion(joint: Joint, value: float) -> Floats:
    """How a joint moves its child at a value."""
    if joint.kind == "prismatic":
        return shift(np.multiply(joint.axis, value))
    return turn(*joint.axis, value)


def link_frames(robot: Robot, values: Mapping[str, float] | None = None) -> dict[str, Floats]:
    """Each link's pose in the base's frame. By default, every driven joint is at 0."""
    values = robot.joint_values(np.zeros(len(robot.driven))) if values is None else values
    above, frames = {joint.child: joint for joint in robot.joints}, {robot.base_link: np.eye(4)}
    for joint in (above[name] for name in robot.descendants(robot.base_link)[1:]):
        placed = frames[joint.parent] @ joint.parent_from_joint
        frames[joint.child] = placed @ motion(joint, values.get(joint.name, 0.0))
    return frames


def moved_link(link: Link, new_from_old: Floats, label: str = "") -> Link:
    """The same shapes and mass in another frame, with a label on each shape."""

    def moved(shapes: tuple[Shape, ...]) -> tuple[Shape, ...]:
        return tuple(
            Shape(s.geometry, new_from_old @ s.owner_from_shape, s.color, label) for s in shapes
        )

    inertial, rotation = link.inertial, new_from_old[:3, :3]
    if inertial:
        center = transform_points(new_from_old, inertial.center)
        inertial = Inertial(inertial.mass, center, rotation @ inertial.inertia @ rotation.T)
    collisions, visuals = moved(link.collisions), moved(link.visuals)
    return replace(link, collisions=collisions, visuals=visuals, inertial=inertial)


def moved_contact(contact: VirtualContact, link: str, new_from_old: Floats) -> VirtualContact:
    """The same contact in the frame of another link."""
    return replace(
        contact,
        link=link,
        point=transform_points(new_from_old, contact.point),
        normal=new_from_old[:3, :3] @ contact.normal,
        link_from_contact=new_from_old @ contact.link_from_contact,
    )
