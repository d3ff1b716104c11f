"""Between joint positions and the numbers that servos take, for one particular arm."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from cyton_hw_driver.config.arm import Arm, Joint
from cyton_hw_driver.config.fields import Fields
from cyton_hw_driver.errors import LimitError

_ROUNDING = 0.01  # Counts by which a limit may miss a whole one because the file's digits run out.
_LEAST_SLOPE = 50  # Counts per unit. Servos take 200 to 650 a radian, but at most 12 a degree.


@dataclass(frozen=True)
class Servo:
    """The servo on a joint: count = zero + slope * position. A count is a µs of pulse, or a tick.

    Attributes:
        joint: The joint that it drives.
        address: Its channel on a board, or its ID on a bus.
        zero: The count at position zero.
        slope: Counts per unit of position.
        span: The lowest and highest counts that the servo itself can take.
        torque: The share of its torque that it may use, if it can be told.
    """

    joint: Joint
    address: int
    zero: float
    slope: float
    span: tuple[float, float]
    torque: float = 1.0

    @cached_property
    def limits(self) -> tuple[int, int]:
        """The lowest and highest whole counts within the joint's limits."""
        low, high = sorted(self.zero + self.slope * x for x in (self.joint.lower, self.joint.upper))
        return math.ceil(low - _ROUNDING), math.floor(high + _ROUNDING)

    @property
    def max_speed(self) -> float:
        """The joint's speed limit [counts/s]."""
        return abs(self.slope) * self.joint.max_speed

    def count(self, position: float) -> int:
        """Return the whole count nearest to a position, among those within the limits.

        Raises:
            LimitError: If the position is outside the limits, or NaN.
        """
        if problem := self.joint.position_problem(position):
            raise LimitError(problem)
        low, high = self.limits
        return min(max(round(self.zero + self.slope * position), low), high)

    def position(self, count: float) -> float:
        """Return the position that a count stands for."""
        position = (count - self.zero) / self.slope
        low, high = self.limits
        if low <= count <= high:
            return min(max(position, self.joint.lower), self.joint.upper)
        return position

    def check(self, fields: Fields, span_key: str, unit: str) -> None:
        """Refuse a slope in the wrong unit, or joint limits that the servo cannot reach."""
        joint, (low, high) = self.joint, self.span
        if abs(self.slope) < _LEAST_SLOPE:
            fields.fail("slope", f"{self.slope:g} is too small. It is in {unit}/{joint.unit}")
        for limit in (joint.lower, joint.upper):
            count = self.zero + self.slope * limit
            if not low - _ROUNDING <= count <= high + _ROUNDING:
                fields.fail(
                    span_key,
                    f"the limit {limit:g} {joint.unit} needs {count:.0f} {unit}, outside [{low:g}, "
                    f"{high:g}]. Check zero and slope, or narrow the joint's limits",
                )


@dataclass(frozen=True)
class Calibration:
    """A whole arm file.

    Attributes:
        arm: The joints.
        board: The kind of board or bus, which selects the back end.
        baud: The serial line's rate.
        servos: Each joint's servo, in the joints' order.
    """

    arm: Arm
    board: str
    baud: int
    servos: tuple[Servo, ...]


def read_servos(
    file: Fields, arm: Arm, read_servo: Callable[[Joint, Fields], Servo], address_key: str
) -> tuple[Servo, ...]:
    """Read each joint's `servo` section, and refuse two at one address."""
    servos: dict[int, Servo] = {}
    for joint, joint_fields in zip(arm.joints, file.sections("joints"), strict=True):
        fields = joint_fields.section("servo")
        servo = read_servo(joint, fields)
        if other := servos.get(servo.address):
            fields.fail(address_key, f"{other.joint.name} is on {address_key} {servo.address} too")
        servos[servo.address] = servo
    return tuple(servos.values())
