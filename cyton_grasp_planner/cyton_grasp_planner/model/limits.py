"""What an arm's joints may do, beyond what its URDF says."""

from dataclasses import dataclass

from cyton_grasp_planner.geometry.arrays import Floats

RESERVE = 0.2
"""The share of each torque limit that is left for feedback, friction and the rotors."""


@dataclass(frozen=True, eq=False)
class Limits:
    """Limits for the driven joints, each of shape (driven,). NaN leaves one to the URDF.

    Units are for a revolute joint; a prismatic one has m and N.

    Attributes:
        velocity: [rad/s].
        acceleration: [rad/s^2].
        effort: [N m].
        reserve: See `RESERVE`.
        source: Where they come from, for messages.
    """

    velocity: Floats
    acceleration: Floats
    effort: Floats
    reserve: float = RESERVE
    source: str = "the limits"
