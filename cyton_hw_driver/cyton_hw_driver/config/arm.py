"""An arm's joints and limits, and the half of an arm file that no servo board cares about."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cyton_hw_driver.config.fields import Fields

Array = NDArray[np.float64]

DEFAULT_ARM_FILE = Path(__file__).with_name("cyton_alpha.yaml")
_VERSION = 1
_JOINT_KEYS = (
    "name",
    "unit",
    "limits",
    "max_speed",
    "max_acceleration",
    "rest",
    "goal_tolerance",
    "allow_stalling",
    "positive",
    "servo",
)
_RAMP = 0.1  # s to reach full speed, where a file gives no acceleration limit.


@dataclass(frozen=True)
class Joint:
    """One driven joint. Positions are in `unit`.

    Attributes:
        name: Its name in messages.
        unit: "rad" or "m".
        lower: Lowest position.
        upper: Highest position.
        max_speed: Highest speed [unit/s].
        rest: Position in the rest pose.
        goal_tolerance: How near its target it must end, unless the goal says otherwise.
        allow_stalling: True for a gripper's gap: coming to rest above the target is a success.
        max_acceleration: Highest acceleration [unit/s²].
        positive: Which way it moves as its position grows, in words, for calibration.
    """

    name: str
    unit: str
    lower: float
    upper: float
    max_speed: float
    rest: float
    goal_tolerance: float
    allow_stalling: bool = False
    max_acceleration: float = math.inf
    positive: str = ""

    def position_problem(self, value: float, slack: float = 0.0) -> str:
        """Say why `value` is not within `slack` of the limits, or return "" if it is."""
        if self.lower - slack <= value <= self.upper + slack:
            return ""
        bounds = f"[{self.lower:.5g}, {self.upper:.5g}] {self.unit}"
        if not math.isfinite(value):
            return f"{self.name} is {value}; it must be a finite number in {bounds}"
        problem = f"{self.name} is {value:.6g} {self.unit}, outside its limits {bounds}"
        if self.unit == "rad" and math.pi < abs(value) <= 360:
            return (
                f"{problem}. Is it in degrees? {value:g} degrees is {math.radians(value):.4f} rad"
            )
        if self.unit == "m" and abs(value) >= 1 and self.lower <= value / 1000 <= self.upper:
            return f"{problem}. Is it in millimetres? {value:g} mm is {value / 1000:g} m"
        return problem


@dataclass(frozen=True)
class Arm:
    """An arm as the follower sees it. Every array of joint values is in the order of `joints`.

    Attributes:
        name: The arm's model.
        joints: Its driven joints.
        goal_time_tolerance: How late a goal may end, unless it says otherwise [s].
    """

    name: str
    joints: tuple[Joint, ...]
    goal_time_tolerance: float

    @property
    def names(self) -> list[str]:
        """The joints' names."""
        return [joint.name for joint in self.joints]

    @property
    def rest(self) -> Array:
        """The rest pose, shape (joints,)."""
        return np.array([joint.rest for joint in self.joints])


def load_arm(path: Path | str = DEFAULT_ARM_FILE) -> Arm:
    """Read the joints of an arm file; by default, the Cyton Alpha's.

    Raises:
        ConfigError: If the file cannot be read, or a field is missing, unknown or out of range.
    """
    return read_arm(Fields.load(Path(path)))


def read_arm(file: Fields) -> Arm:
    """Read all of an arm file but `board` and each joint's `servo`, which back ends read."""
    file.allow_only("version", "name", "board", "goal_time_tolerance", "joints")
    if (version := file.integer("version")) != _VERSION:
        file.fail("version", f"this driver reads version {_VERSION}, not {version}")
    joints: dict[str, Joint] = {}
    for fields in file.sections("joints"):
        joint = _read_joint(fields)
        if joint.name in joints:
            fields.fail("name", "another joint has this name")
        joints[joint.name] = joint
    return Arm(file.text("name"), tuple(joints.values()), file.positive("goal_time_tolerance"))


def _read_joint(fields: Fields) -> Joint:
    fields.allow_only(*_JOINT_KEYS)
    lower, upper = fields.interval("limits")
    speed = fields.positive("max_speed")
    joint = Joint(
        name=fields.text("name"),
        unit=fields.choice("unit", ("rad", "m")),
        lower=lower,
        upper=upper,
        max_speed=speed,
        rest=fields.number("rest"),
        goal_tolerance=fields.positive("goal_tolerance"),
        allow_stalling=fields.flag("allow_stalling"),
        max_acceleration=fields.positive("max_acceleration", default=speed / _RAMP),
        positive=fields.text("positive") if "positive" in fields else "",
    )
    if joint.unit == "rad" and max(-lower, upper) > math.tau:
        fields.fail("limits", f"[{lower:g}, {upper:g}] rad is over a full turn. Is it in degrees?")
    if problem := joint.position_problem(joint.rest):
        fields.fail("rest", problem)
    return joint
