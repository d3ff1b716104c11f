"""How an arm tells the search what it can do."""

from typing import Protocol

from cyton_grasp_planner.geometry.arrays import Bools, Floats
from cyton_grasp_planner.grasping.grasp import Grasp


class Reach(Protocol):
    """Limits a search to the grasps that some arm can carry out."""

    def attains(self, object_from_hand: Floats) -> Bools:
        """For each pose (n, 4, 4), whether the arm might put its hand there.

        It chooses where chains start, so it must be quick. Several threads call it at once.
        """

    def refusal(self, grasp: Grasp) -> str | None:
        """Why the arm cannot carry out a finished grasp, as a short fixed phrase, or None."""
