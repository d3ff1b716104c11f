"""A hand whose user has overridden some of what the planner would guess about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.model.robot import Robot

PAD_KINDS = ("tip", "phalanx", "palm")

MOST_EIGENGRASPS = 16
"""The closure included."""


@dataclass(frozen=True, eq=False)
class Pad:
    """A point [m] and its outward unit normal, in a link's frame. `kind` is one of `PAD_KINDS`."""

    link: str
    kind: str
    point: Floats
    normal: Floats


@dataclass(frozen=True, eq=False)
class Overrides:
    """What is given rather than guessed. Whatever is empty or None is left to the planner.

    Points [m] and unit directions are in the base link's frame. Joints are driven ones, by name.

    Attributes:
        fingers: A link at the tip of each finger that meets the object.
        closing: +1 or -1 for the way that a joint closes; 0 for one that only shapes the hand.
        open: Joint values of the open posture.
        closed: Joint values at a closure of 1, which set each joint's share of the closing.
        approach: From the palm toward the object.
        across: Along which the fingers oppose.
        center: The point between the fingertips.
        pads: The points that the search draws toward the object.
        eigengrasps: The changes of posture, beside the closure, at an amplitude of 1.
        keys: Those that the hand file gave, for reports.
    """

    fingers: tuple[str, ...] = ()
    closing: Mapping[str, float] = field(default_factory=dict)
    open: Mapping[str, float] = field(default_factory=dict)
    closed: Mapping[str, float] = field(default_factory=dict)
    approach: Floats | None = None
    across: Floats | None = None
    center: Floats | None = None
    pads: tuple[Pad, ...] = ()
    eigengrasps: tuple[Mapping[str, float], ...] | None = None
    keys: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class DescribedHand(Robot):
    """A hand from a hand file. Its locks, couplings and materials are in its joints and links.

    Attributes:
        overrides: The rest of what the file says.
        file: The hand file; `source` is its URDF.
    """

    overrides: Overrides = field(default_factory=Overrides)
    file: Path | None = None

    def subtree(self, base_link: str) -> Robot:
        """Only the hand itself, since the overrides are in its base link's frame."""
        if self.link(base_link).name != self.base_link:
            raise InputError(
                f"{self.file}: its base link is {self.base_link!r}; to begin at {base_link!r}, "
                "change base_link in the file"
            )
        return self


def overrides_of(robot: Robot) -> Overrides:
    """Those of a hand from a hand file, and none for any other."""
    return robot.overrides if isinstance(robot, DescribedHand) else Overrides()
