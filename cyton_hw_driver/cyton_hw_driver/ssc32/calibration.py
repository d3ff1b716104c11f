"""Between joint positions and servo pulses, for one particular arm."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cyton_hw_driver.config.arm import DEFAULT_ARM_FILE, Arm, Joint, read_arm
from cyton_hw_driver.config.fields import Fields
from cyton_hw_driver.errors import LimitError
from cyton_hw_driver.ssc32 import protocol

_ROUNDING = 0.01  # µs by which a limit may miss a whole pulse because the file's digits run out.
_LEAST_SLOPE = 50  # µs per unit. Servos take about 550 µs/rad, which is about 10 µs/degree.


@dataclass(frozen=True)
class Servo:
    """The servo on a joint: pulse = zero + slope * position.

    Attributes:
        joint: The joint that it drives.
        channel: Its output on the board.
        zero: The pulse at position zero [µs].
        slope: Microseconds per unit of position.
    """

    joint: Joint
    channel: int
    zero: float
    slope: float

    @cached_property
    def pulse_limits(self) -> tuple[int, int]:
        """The shortest and longest whole pulses within the joint's limits [µs]."""
        low, high = sorted(self.zero + self.slope * x for x in (self.joint.lower, self.joint.upper))
        return math.ceil(low - _ROUNDING), math.floor(high + _ROUNDING)

    @property
    def max_pulse_speed(self) -> int:
        """The joint's speed limit [µs/s]. Never 0, which the board takes for no limit."""
        return max(math.floor(min(abs(self.slope) * self.joint.max_speed, 65535)), 1)

    def pulse(self, position: float) -> int:
        """Return the whole pulse [µs] nearest to a position, among those within the limits.

        Raises:
            LimitError: If the position is outside the limits, or NaN.
        """
        if problem := self.joint.position_problem(position):
            raise LimitError(problem)
        low, high = self.pulse_limits
        return min(max(round(self.zero + self.slope * position), low), high)

    def position(self, pulse: int) -> float:
        """Return the position that a pulse [µs] asks for."""
        position = (pulse - self.zero) / self.slope
        low, high = self.pulse_limits
        if low <= pulse <= high:
            return min(max(position, self.joint.lower), self.joint.upper)
        return position


@dataclass(frozen=True)
class Calibration:
    """An arm on an SSC-32: its joints, the board's baud rate, and each joint's servo in order."""

    arm: Arm
    baud: int
    servos: tuple[Servo, ...]


def load_calibration(path: Path | str = DEFAULT_ARM_FILE) -> Calibration:
    """Read a whole arm file; by default, the Cyton Alpha's.

    Raises:
        ConfigError: If the file cannot be read, or a field is missing, unknown or out of range.
    """
    file = Fields.load(Path(path).expanduser())
    arm = read_arm(file)
    board = file.section("board")
    board.allow_only("type", "baud")
    board.choice("type", ("ssc32",))
    if (baud := board.integer("baud")) not in protocol.BAUD_RATES:
        board.fail("baud", f"the board takes one of {protocol.BAUD_RATES}, not {baud}")
    servos: dict[int, Servo] = {}
    for joint, joint_fields in zip(arm.joints, file.sections("joints"), strict=True):
        fields = joint_fields.section("servo")
        servo = _read_servo(joint, fields)
        if other := servos.get(servo.channel):
            fields.fail("channel", f"{other.joint.name} is on channel {servo.channel} too")
        servos[servo.channel] = servo
    return Calibration(arm, baud, tuple(servos.values()))


def _read_servo(joint: Joint, fields: Fields) -> Servo:
    fields.allow_only("channel", "zero", "slope", "pulses")
    servo = Servo(joint, fields.integer("channel"), fields.number("zero"), fields.number("slope"))
    if servo.channel not in protocol.CHANNELS:
        fields.fail("channel", f"the board has channels 0 to 31, not {servo.channel}")
    if abs(servo.slope) < _LEAST_SLOPE:
        fields.fail("slope", f"{servo.slope:g} is too small. It is in µs/{joint.unit}")
    shortest, longest = fields.interval("pulses")
    if shortest < protocol.SHORTEST_PULSE or longest > protocol.LONGEST_PULSE:
        fields.fail("pulses", f"[{shortest:g}, {longest:g}] is beyond the board's 500 to 2500 µs")
    for limit in (joint.lower, joint.upper):
        pulse = servo.zero + servo.slope * limit
        if not shortest - _ROUNDING <= pulse <= longest + _ROUNDING:
            fields.fail(
                "pulses",
                f"the limit {limit:g} {joint.unit} needs {pulse:.0f} µs, outside [{shortest:g}, "
                f"{longest:g}]. Check zero and slope, or narrow the joint's limits",
            )
    return servo
