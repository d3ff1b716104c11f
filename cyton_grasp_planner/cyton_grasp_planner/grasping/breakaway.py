"""A hand whose breakaway and compliant joints are free to go on alone."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.model.robot import Robot


@dataclass(frozen=True, eq=False)
class Released:
    """A robot with those joints driven, and how they follow while nothing blocks them.

    Attributes:
        robot: The same links and joints. It is the original itself if none can break away.
        gains: (its driven joints, the original's).
        offsets: (its driven joints,).
    """

    robot: Robot
    gains: Floats
    offsets: Floats

    def posture(self, coupled: Floats) -> Floats:
        """Its posture, for one of the original's."""
        return np.asarray(coupled @ self.gains.T + self.offsets)

    def limits(self, coupled: Floats) -> Floats:
        """(2, driven): how far its joints go, given the finite limits of the original's."""
        return np.sort(self.posture(coupled), axis=0)


@lru_cache(maxsize=32)
def released(hand: Robot) -> Released:
    """The hand as it behaves while it closes."""
    free = hand.released()
    free = hand if len(free.driven) == len(hand.driven) else free
    names = [joint.name for joint in hand.moving]
    rows = [names.index(joint.name) for joint in free.driven]
    return Released(free, hand.coupling[0][rows], hand.coupling[1][rows])
