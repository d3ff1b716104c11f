"""Carrying upright: whatever direction on the tool points up at the start must stay near up."""

import math
from dataclasses import dataclass

import numpy as np

from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.kinematics.forward import link_pose
from cyton_grasp_planner.model.robot import Robot

_MOST = math.radians(80)
_SEARCHED, _NODES = 0.8, 0.25  # Of the limit: for a searched edge's samples, and for its ends.


@dataclass(frozen=True, eq=False)
class Upright:
    """A limit on how far a link may lean.

    Attributes:
        robot: The arm.
        link: The link's name.
        axis: (3,) The direction on it that is to stay up.
        base: (4, 4) The arm's base in the world.
        limit: [rad].
    """

    robot: Robot
    link: str
    axis: Floats
    base: Floats
    limit: float

    @classmethod
    def at(cls, robot: Robot, link: str, base: Floats, start: Floats, limit: float) -> "Upright":
        """Keeps a link as level as it is in the posture `start`."""
        if not 0 < limit <= _MOST:
            raise InputError(
                f"max_tilt must be above 0 and at most {_MOST:.2f} rad (80 degrees), not {limit:g}"
            )
        return cls(robot, link, link_pose(robot, start, link, base)[2, :3], base, limit)

    def tilts(self, postures: Floats) -> Floats:
        """[rad] At one posture or at several."""
        axes = link_pose(self.robot, postures, self.link, self.base)[..., :3, :3] @ self.axis
        return np.asarray(np.arctan2(np.hypot(axes[..., 0], axes[..., 1]), axes[..., 2]))

    def holds(self, postures: Floats) -> bool:
        """Whether the limit is kept at close postures (n, driven), and so between them."""
        steps = np.abs(np.diff(postures, axis=0) @ self.robot.coupling[0].T).sum(axis=1)
        # No direction bends away from its chord by more than the square of the joints' turning.
        return bool(self.tilts(postures).max() + steps.max(initial=0.0) ** 2 / 4 <= self.limit)

    def for_search(self, goal: Floats) -> Floats:
        """`Rules.upright`; raises `NoSolutionError` if the goal itself leans too far."""
        if (tilt := float(self.tilts(goal))) > 0.98 * self.limit:
            raise NoSolutionError(
                f"At the goal {self.link} leans {math.degrees(tilt):.1f} degrees from how it "
                f"starts, and the limit is {math.degrees(self.limit):.1f}."
            )
        angles = max(_SEARCHED * self.limit, 1.005 * tilt), _NODES * self.limit
        index = self.robot.link_index(self.link)
        return np.array([self.axis, self.base[2, :3], [index, *np.cos(angles)]])
