"""GraspIt!'s energies, which measure a hand by its virtual contacts. Lower is better."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from cyton_grasp_planner.collision.parts import checked_pose
from cyton_grasp_planner.errors import UnknownNameError
from cyton_grasp_planner.geometry.arrays import Floats, Records
from cyton_grasp_planner.grasping.hand import prepare_hand
from cyton_grasp_planner.grasping.virtual_kernels import (
    CONTACT,
    GUIDED,
    POTENTIAL,
    VIRTUAL,
    Virtuals,
    exact_energy,
)
from cyton_grasp_planner.kinematics.forward import link_poses
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.robot import Robot

ENERGIES = {"contact": CONTACT, "potential": POTENTIAL, "guided": GUIDED}

_PAD_FRICTION = 0.5  # Of a pad that stands in for a virtual contact.


def virtuals_of(hand: Robot, energy: str) -> Virtuals:
    """The contacts in the hand's own file, or else the planner's pads."""
    if energy not in ENERGIES:
        raise UnknownNameError("energy", energy, ENERGIES)
    contacts, edges = _contacts(hand)
    return Virtuals(ENERGIES[energy], contacts.copy(), edges, np.empty((len(edges), 3)))


def graspit_energy(
    hand: Robot,
    body: Body,
    object_from_hand: ArrayLike,
    joints: Mapping[str, float] | Sequence[float] | Floats,
    energy: str = "contact",
) -> float:
    """The number that GraspIt! gives a pregrasp, measured to the object's true triangles.

    Args:
        hand: Any hand.
        body: The object.
        object_from_hand: (4, 4).
        joints: The DOF values in order, or by name.
        energy: "contact" is the mean of each virtual contact's distance [mm] and 50 (1 - cos) of
            its angle. "potential" is minus the epsilon of the forces of those that are near, or 1.
            "guided" is the second where that is negative, and otherwise the first.
    """
    poses = link_poses(
        hand, hand.posture(joints), checked_pose(object_from_hand, "the hand's pose")
    )
    return exact_energy(virtuals_of(hand, energy), poses, body.mesh.vertices[body.mesh.faces])


@lru_cache(maxsize=16)
def _contacts(hand: Robot) -> tuple[Records, Floats]:
    rows = [
        (hand.link_index(c.link), c.point, c.normal, _once(c.friction * c.edges[:, :2]))
        for c in (hand.traits.contacts if hand.traits else ())
    ]
    if not rows:
        turns = np.arange(8) * np.pi / 4
        ring = _PAD_FRICTION * np.column_stack([np.cos(turns), np.sin(turns)])
        rows = [(p["link"], p["point"], p["normal"], ring) for p in prepare_hand(hand).arrays.pads]
    ends = np.cumsum([0, *(len(row[3]) for row in rows)])
    records = [(*row[:3], ends[i : i + 2], 0.0, 0.0) for i, row in enumerate(rows)]
    return np.array(records, dtype=VIRTUAL), np.vstack([row[3] for row in rows])


def _once(edges: Floats) -> Floats:
    """Seen as forces alone, a soft contact's edges come in pairs."""
    return np.unique(edges + 0.0, axis=0)
