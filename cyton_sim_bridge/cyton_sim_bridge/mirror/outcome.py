"""How a request to the mirror ends."""

from dataclasses import dataclass
from enum import IntEnum

from cyton_grasp_planner.errors import CytonGraspError
from cyton_hw_driver.following.goal import Code


class Ending(IntEnum):
    """The codes of the `Status` message."""

    OK = 0
    INVALID_REQUEST = 1
    NO_SOLUTION = 2
    BUSY = 3
    UNAVAILABLE = 4
    FAILED = 5
    CANCELED = 6


@dataclass(frozen=True)
class Result:
    """How a move ended and why, with the code that `FollowJointTrajectory` has for that."""

    ending: Ending
    message: str = ""
    trajectory_code: Code = Code.INVALID_GOAL


class MoveError(CytonGraspError):
    """Ends a move with `result`."""

    def __init__(self, ending: Ending, message: str, code: Code = Code.INVALID_GOAL) -> None:
        super().__init__(message)
        self.result = Result(ending, message, code)
