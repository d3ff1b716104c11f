"""What a GraspIt! robot states about how it grasps, beyond its links and joints.

Links and joints are named as in the `Robot`. Everything is in SI units unless it says otherwise.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats

ARM_TYPES = ("Robot", "Puma560")
HAND_TYPES = (
    *("Hand", "Barrett", "HumanHand", "Robonaut", "Shadow", "RobotIQ"),
    *("Pr2Gripper", "Pr2Gripper2010", "McGrip", "M7", "M7Tool"),
)

SNAP = 1e-3
"""[rad] GraspIt! takes a smaller Denavit-Hartenberg theta or alpha as 0."""

DofKind = Literal["rigid", "breakaway", "compliant"]


@dataclass(frozen=True, eq=False)
class Dof:
    """One motor, and the joints that it moves.

    Attributes:
        joint: The driven joint whose value is the DOF's. It has the range, gains and effort.
        kind: One blocked joint stops a rigid DOF. In the other kinds the rest go on.
        velocity: [rad/s or m/s] The direction and speed of closing; 0 leaves it alone.
        ratios: Each joint's value for a DOF value of 1, in the order of their numbers.
        breakaway_torque: As written in the file, which gives it no unit.
        springs: For each joint that has one, its stiffness and rest value, both as written.
    """

    joint: str
    kind: DofKind = "rigid"
    velocity: float = 0.0
    ratios: Mapping[str, float] = field(default_factory=dict)
    breakaway_torque: float = 0.0
    springs: Mapping[str, tuple[float, float]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Chain:
    """A finger or an arm: its links and its joints, each from the palm outward."""

    links: tuple[str, ...]
    joints: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class VirtualContact:
    """A point of a link that is meant to touch the object.

    Attributes:
        link: Whose frame the rest are in.
        point: [m].
        normal: A unit vector out of the link.
        link_from_contact: The frame of the `edges`.
        friction: The static coefficient.
        edges: (n, 6) The friction edges: a force, and a torque in metres for each unit of force.
    """

    link: str
    point: Floats
    normal: Floats
    link_from_contact: Floats
    friction: float
    edges: Floats


@dataclass(frozen=True, eq=False)
class EigenSpace:
    """DOF values `origin + amplitudes @ basis`, to be clamped to their ranges.

    Attributes:
        origin: (dofs,).
        basis: (k, dofs), scaled so that amplitudes are the same numbers as in GraspIt!.
        limits: (k, 2) The range of each amplitude.
        values: (k,) Each one's share of the variance, or 0.
    """

    origin: Floats
    basis: Floats
    limits: Floats
    values: Floats


@dataclass(frozen=True, eq=False)
class Traits:
    """The DOFs, chains and grasping hints of a robot. Positions in the tuples are their numbers.

    Attributes:
        type: One of `ARM_TYPES` or `HAND_TYPES`.
        dofs: The motors.
        chains: The palm, which is the base link, counts as chain -1.
        palm_from_approach: The hand approaches along this frame's +Z. None stands for the palm's.
        eigengrasps: None stands for one along each DOF, from the middle of its range.
        contacts: The virtual contacts.
        thetas: [rad] For each revolute joint, its Denavit-Hartenberg theta at a value of 0.
    """

    type: str
    dofs: tuple[Dof, ...]
    chains: tuple[Chain, ...]
    palm_from_approach: Floats | None = None
    eigengrasps: EigenSpace | None = None
    contacts: tuple[VirtualContact, ...] = ()
    thetas: Mapping[str, float] = field(default_factory=dict)

    @property
    def is_hand(self) -> bool:
        """Whether its type is that of a hand."""
        return self.type in HAND_TYPES

    @property
    def joints(self) -> tuple[str, ...]:
        """The joints, by their numbers across all chains."""
        return tuple(joint for chain in self.chains for joint in chain.joints)

    @property
    def amplitude_limit(self) -> float:
        """How far an eigengrasp that has no limits of its own goes each way."""
        return {"Pr2Gripper": 0.6, "Pr2Gripper2010": 0.45}.get(self.type, 4.0)

    def snapped(self, values: Mapping[str, float]) -> dict[str, float]:
        """Those joints whose theta GraspIt! would take as 0, with the values that make it so."""
        return {
            joint: -theta + 0.0
            for joint, theta in self.thetas.items()
            if joint in values and 1e-5 < abs(values[joint] + theta) < SNAP
        }

    def joint_values(
        self, dof_values: Floats, stops: Mapping[str, float] | None = None
    ) -> dict[str, float]:
        """Every moving joint's value, as `Robot.released` takes them.

        Args:
            dof_values: (dofs,).
            stops: For each joint that stayed behind, the DOF value at which it stopped.
        """
        values = {}
        for dof, value in zip(self.dofs, np.asarray(dof_values).tolist(), strict=True):
            values[dof.joint] = value
            for joint, ratio in dof.ratios.items():
                values[joint] = ratio * min(value, (stops or {}).get(joint, value))
        return values
