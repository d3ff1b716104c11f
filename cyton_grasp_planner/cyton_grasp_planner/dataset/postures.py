"""An arm's postures, from joint states that may come in parts and name other joints too."""

import math
from collections.abc import Sequence

import numpy as np

from cyton_grasp_planner.dataset.series import Series
from cyton_grasp_planner.model.world import PlacedRobot
from cyton_grasp_planner.motion.scene import roles_of


class Postures:
    """One stream of an arm's joint states.

    Attributes:
        series: Its postures, from when every joint that moves the hand had been heard.
        unheard: The indices of those driven joints that have not been.
    """

    def __init__(self, placed: PlacedRobot) -> None:
        robot, hand_base = placed.robot, roles_of(placed.robot).hand_base
        needed = {joint.name for joint in robot.path_to(hand_base)}
        needed |= {
            joint.name for joint in robot.joints if joint.parent in robot.descendants(hand_base)
        }
        self._sources: dict[str, tuple[int, float, float, bool]] = {}
        self.unheard: set[int] = set()
        for joint, row, offset in zip(robot.moving, *robot.coupling, strict=True):
            if gain := float(row[index := int(np.abs(row).argmax())]):
                self._sources[joint.name] = index, gain, float(offset), joint in robot.driven
                self.unheard |= {index} if joint.name in needed else set()
        self._posture: list[float] = placed.posture.tolist()
        self._direct: set[int] = set()
        self.series = Series()

    def hear(self, time: float, names: Sequence[str], positions: Sequence[float]) -> bool:
        """Take a report, and say whether `series` has grown.

        A mimic joint stands in for a leader that is never reported.
        """
        if len(names) != len(positions):
            return False
        known = False
        for name, value in zip(names, positions, strict=True):
            if (source := self._sources.get(name)) and math.isfinite(value):
                index, gain, offset, driven = source
                if driven:
                    self._direct.add(index)
                if driven or index not in self._direct:
                    self._posture[index], known = (value - offset) / gain, True
                    self.unheard.discard(index)
        return known and not self.unheard and self.series.add(time, self._posture)
