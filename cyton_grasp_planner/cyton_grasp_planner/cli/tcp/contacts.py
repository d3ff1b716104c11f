"""Contacts, as the protocol gives them."""

from dataclasses import dataclass, field

import numpy as np

from cyton_grasp_planner.cli.tcp.stage import Stage
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import invert
from cyton_grasp_planner.model.contact import Contact


@dataclass(frozen=True, eq=False)
class Touch:
    """A contact on one thing, in that thing's frame.

    Attributes:
        contact: Where it is, its normal into the thing, and its friction.
        other: The number of what it touches, or None for the floor.
        force: (3,) On the thing [N].
        torque: (3,) About its centre of mass [N m].
        depth: How far the dynamics have let the two overlap [m].
    """

    contact: Contact
    other: int | None
    force: Floats = field(default_factory=lambda: np.zeros(3))
    torque: Floats = field(default_factory=lambda: np.zeros(3))
    depth: float = 0.0


def still_touches(stage: Stage, numbers: list[int]) -> dict[int, list[Touch]]:
    """The contacts of these things by GraspIt!'s rule, which is geometric and gives no forces."""
    from cyton_grasp_planner.grasping.near_contacts import CONTACT_GAP, contacts_between

    poses, things = stage.poses()[0], stage.things
    low, high = stage.boxes(poses)
    found: dict[int, list[Touch]] = {number: [] for number in numbers}
    for number, touches in found.items():
        near = (low <= high[number] + CONTACT_GAP) & (high >= low[number] - CONTACT_GAP)
        for other in np.flatnonzero(near.all(axis=1) & stage.pairs[number]).tolist():
            pose = invert(poses[number]) @ poses[other]
            contacts = contacts_between(things[other].body, pose, things[number].body)
            touches += [Touch(contact, other) for contact in contacts]
    return found
