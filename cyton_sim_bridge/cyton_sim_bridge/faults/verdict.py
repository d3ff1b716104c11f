"""What one fault showed, and the goals that faults interrupt."""

import functools
from dataclasses import dataclass, field

import numpy as np

from cyton_hw_driver import boards
from cyton_hw_driver.config.arm import Array
from cyton_hw_driver.following.goal import Goal, Waypoint
from cyton_hw_driver.hardware.servo import Calibration

_READ_BACK_STEP = {"ssc32": 9.5, "dynamixel": 0.5}  # Counts that a read-back cannot tell apart.


@dataclass
class Verdict:
    """The outcome of one seeded fault. Every list should be empty.

    Attributes:
        name: The seed, the arm and the kind of fault.
        breaches: Commands outside the limits, and motion where there should be none.
        false_successes: Goals that succeeded although the arm never got there.
        hangs: Goals that never ended, and failures to get going again.
        latched: Whether the driver latched a fault.
        unnoticed: For how long an SSC-32's pulses were wrong with no fault latched [s].
    """

    name: str
    breaches: list[str] = field(default_factory=list)
    false_successes: list[str] = field(default_factory=list)
    hangs: list[str] = field(default_factory=list)
    latched: bool = False
    unnoticed: float = 0.0

    @property
    def problems(self) -> list[str]:
        """Everything that went wrong."""
        return self.breaches + self.false_successes + self.hangs


@functools.cache
def shipped(name: str) -> Calibration:
    """Return a shipped arm's calibration."""
    return boards.load_calibration(boards.arm_file(name))


def random_goal(
    calibration: Calibration, start: Array, seconds: float, rng: np.random.Generator
) -> Goal:
    """Return a line or a cubic for some joints, often at full speed and up against a limit."""
    joints = calibration.arm.joints
    chosen = rng.permutation(len(joints))[: rng.integers(1, len(joints) + 1)]
    cubic = rng.random() < 0.5
    targets = []
    for index in chosen:
        joint = joints[index]
        reach = joint.max_speed * seconds * min(rng.uniform(0.3, 1.3), 1) / (1.5 if cubic else 1)
        ends = np.clip(start[index] + np.array([-reach, reach]), joint.lower, joint.upper)
        ends = ends[np.abs(ends - start[index]) >= np.abs(ends - start[index]).max() / 2]
        targets.append(float(rng.choice(ends)))
    point = Waypoint(seconds, targets, [0.0] * len(targets) * cubic)
    return Goal([joints[index].name for index in chosen], [point])


def arrived(calibration: Calibration, goal: Goal, positions: Array) -> set[str]:
    """Return the goal's joints that are at its end, as nearly as the driver can promise."""
    names = set()
    for name, target in zip(goal.joints, goal.points[-1].positions, strict=True):
        index = calibration.arm.names.index(name)
        servo = calibration.servos[index]
        step = _READ_BACK_STEP[calibration.board] / abs(servo.slope)
        allowed = max(servo.joint.goal_tolerance + 0.5 / abs(servo.slope), step)
        if abs(positions[index] - target) <= allowed:
            names.add(name)
    return names
