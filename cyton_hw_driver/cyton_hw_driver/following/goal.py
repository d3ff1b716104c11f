"""Goals and their outcomes: `FollowJointTrajectory` as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from cyton_hw_driver.errors import DriverError


class Code(IntEnum):
    """`FollowJointTrajectory`'s result codes."""

    SUCCESSFUL = 0
    INVALID_GOAL = -1
    INVALID_JOINTS = -2
    OLD_HEADER_TIMESTAMP = -3
    PATH_TOLERANCE_VIOLATED = -4
    GOAL_TOLERANCE_VIOLATED = -5


class GoalError(DriverError):
    """A goal is refused, with the result code `code`."""

    def __init__(self, message: str, code: Code = Code.INVALID_GOAL) -> None:
        """Say why."""
        super().__init__(message)
        self.code = code


@dataclass(frozen=True)
class Waypoint:
    """Where the goal's joints must be, `time` seconds after its start."""

    time: float
    positions: Sequence[float]
    velocities: Sequence[float] = ()
    accelerations: Sequence[float] = ()


@dataclass(frozen=True)
class Tolerance:
    """The error allowed to one joint. Zero means the default, and a negative value no limit."""

    position: float = 0.0
    velocity: float = 0.0


@dataclass(frozen=True)
class Goal:
    """A trajectory for some of an arm's joints.

    Attributes:
        joints: Their names, in the order of each waypoint's values.
        points: The waypoints. The joints go to the first from wherever they are.
        delay: From now to the trajectory's start [s]. Negative for a stamp in the past.
        path_tolerance: By joint name, while moving. The default is no limit.
        goal_tolerance: By joint name, at the end. The default is the joint's own.
        goal_time_tolerance: How late it may end [s]. Zero means the arm's default, and a negative
            value no limit.
    """

    joints: Sequence[str]
    points: Sequence[Waypoint]
    delay: float = 0.0
    path_tolerance: Mapping[str, Tolerance] = field(default_factory=dict)
    goal_tolerance: Mapping[str, Tolerance] = field(default_factory=dict)
    goal_time_tolerance: float = 0.0


@dataclass(frozen=True)
class Outcome:
    """How a goal ended. One that was cut short has the code `INVALID_GOAL`."""

    code: Code
    message: str = ""
