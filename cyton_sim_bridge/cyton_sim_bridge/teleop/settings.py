"""What a user can set about teleoperation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from cyton_grasp_planner.errors import InputError

_GREATEST = {
    "timeout": 1.0,
    "joint_speed": 1.0,
    "linear_speed": 0.5,
    "angular_speed": 2.0,
    "tracker_scale": 10.0,
}


@dataclass(frozen=True)
class Settings:
    """Each is a parameter of the node.

    Attributes:
        timeout: [s] An input that is not renewed within this time has stopped.
        joint_speed: The share of each joint's speed limit that may be used.
        linear_speed: [m/s] The tool's greatest.
        angular_speed: [rad/s] The tool's greatest.
        tracker_scale: How far the tool goes for each metre of the tracker. Turns are not scaled.
        tracker_rpy: [rad] How the axes of the tracker's fixed frame lie in the world.
        joy_axes: The gamepad's axes for x, y, z, roll, pitch and yaw, or for joints 1 to 6.
        joy_buttons: Its buttons for tool mode, joint mode, close, open, and joint 7 down and up.
    """

    timeout: float = 0.25
    joint_speed: float = 0.5
    linear_speed: float = 0.05
    angular_speed: float = 0.5
    tracker_scale: float = 0.5
    tracker_rpy: Sequence[float] = (0.0, 0.0, 0.0)
    joy_axes: Sequence[int] = (1, 0, 4, 6, 7, 3)
    joy_buttons: Sequence[int] = (4, 5, 0, 1, 2, 3)

    def __post_init__(self) -> None:
        for name, greatest in _GREATEST.items():
            if not 0 < (value := getattr(self, name)) <= greatest:
                raise InputError(f"{name} is {value}, but must be above 0 and at most {greatest}")
        if len(self.tracker_rpy) != 3 or not all(map(math.isfinite, self.tracker_rpy)):
            raise InputError(f"tracker_rpy is {list(self.tracker_rpy)}, not 3 finite numbers")
        for name, indices in (("joy_axes", self.joy_axes), ("joy_buttons", self.joy_buttons)):
            if len(indices) != 6 or min(indices) < 0:
                raise InputError(f"{name} is {list(indices)}, not 6 indices from 0 up")
