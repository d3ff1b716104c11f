"""What the driver knows about one servo: its settings, its latest reading and its troubles."""

import math
import struct
from dataclasses import dataclass

from cyton_hw_driver.errors import PortError
from cyton_hw_driver.hardware.backend import Health
from cyton_hw_driver.hardware.servo import Servo

# Parts of the control table: where each starts, and its layout.
SETTINGS_ADDRESS, SETTINGS = 0, struct.Struct("<H4x2HxB2xH")
STATE_ADDRESS, STATE = 24, struct.Struct("<B5x6H2B")
TORQUE_ON_ADDRESS, GOAL_ADDRESS = 24, 30

_ALARMS = {1: "its supply voltage is out of range", 4: "it has overheated", 32: "it is overloaded"}
_CLOCKWISE = 1024  # The sign bit of a speed or load.
_FULL = 1023  # The greatest speed or load.
_WARM = 10  # °C below a servo's limit at which to warn.
_STALL_ERROR = 10  # Goal tolerances from its goal, ...
_STALL_TIME = 0.3  # ... and seconds without moving, that make a stall.
_STILL = 2  # Ticks of jitter in a shaft that stands still.
_CATCH_UP = 0.02  # s in which to reach each goal: a little longer than the next takes to come.
_SLOWEST = 0.1  # Of the speed limit.
_STOPPING = 0.02  # s for which a shaft runs on between a reading and a new goal.


@dataclass(frozen=True)
class _Model:
    name: str
    ticks: int
    degrees: int
    speed_unit: float  # rpm
    stall_torque: float  # N·m at 12 V


_MODELS = {
    12: _Model("AX-12", 1024, 300, 0.111, 1.5),
    18: _Model("AX-18", 1024, 300, 0.111, 1.8),
    29: _Model("MX-28", 4096, 360, 0.114, 2.5),
    310: _Model("MX-64", 4096, 360, 0.114, 6.0),
    320: _Model("MX-106", 4096, 360, 0.114, 8.4),
}


class Motor:
    """One servo on the bus. Positions are in ticks, but for those of `joint_state`.

    Attributes:
        servo: Its calibration.
        label: Its joint and ID, for messages.
        is_mx: Whether it answers a bulk read.
        goal: Where it should be told to go.
        heard_goal: Where it says that it has been told to go.
        position: Where it is.
        powered: Whether it is driving its shaft.
    """

    def __init__(self, servo: Servo, settings: bytes) -> None:
        """Take the servo's settings, or raise `PortError` if they do not fit its calibration."""
        self.servo = servo
        self.label = f"{servo.joint.name} (servo {servo.address})"
        number, lowest, highest, self._hottest, max_torque = SETTINGS.unpack(settings)
        if number not in _MODELS:
            known = ", ".join(model.name for model in _MODELS.values())
            raise PortError(f"{self.label} is of model {number}. Known: {known}")
        self._model = model = _MODELS[number]
        if (servo.span[1] < 1024) != (model.ticks == 1024):
            raise PortError(
                f"{self.label} is an {model.name}, so its `servo` in the arm file needs "
                f"`ticks: [0, {model.ticks - 1}]`, and a zero and slope to match"
            )
        if (lowest, highest) in ((0, 0), (4095, 4095)):
            raise PortError(f"{self.label} is in wheel or multi-turn mode; it must be a joint")
        self._range = max(lowest, servo.limits[0]), min(highest, servo.limits[1])
        if self._range[0] > self._range[1]:
            raise PortError(f"{self.label} has its own angle limits outside the joint's")
        self.is_mx = model.ticks == 4096
        self._speed_unit = model.speed_unit * 6 * model.ticks / model.degrees  # ticks/s
        # Never 0, which means flat out.
        self._speed = min(max(math.floor(servo.max_speed / self._speed_unit), 1), _FULL)
        # Never the value that a restart restores, so that a restart shows.
        self._torque = max(min(round(servo.torque * _FULL), max_torque - 1), 1)
        self.goal = self.heard_goal = self.position = self._still_at = 0
        self.powered = False
        self._still_since = math.inf
        self._error = self._heard_torque = self._velocity = self._load = 0
        self._decivolts = self._temperature = 0

    @property
    def joint_state(self) -> tuple[float, float, float]:
        """The joint's position, velocity and effort, in its own unit."""
        slope, model = self.servo.slope, self._model
        torque = self._load / _FULL * model.stall_torque
        effort = torque * slope * math.radians(model.degrees) / model.ticks
        return self.servo.position(self.position), self._velocity * self._speed_unit / slope, effort

    @property
    def alarm(self) -> str:
        """What the servo complains of, if anything."""
        alarms = [text for bit, text in _ALARMS.items() if self._error & bit]
        if not alarms:
            return ""
        return f"{' and '.join(alarms)} ({self._temperature} °C, {self._decivolts / 10:g} V)"

    @property
    def is_set_up(self) -> bool:
        """Whether it is still as `start_packet` left it."""
        return self.powered and self._heard_torque == self._torque

    def aim(self, ticks: int) -> None:
        """Set the goal, within both the joint's limits and the servo's own."""
        self.goal = min(max(ticks, self._range[0]), self._range[1])

    def stop(self) -> None:
        """Aim where it is about to be. A goal that is near already stays, lest the arm sag."""
        slack = abs(self._velocity) * self._speed_unit * _STOPPING + self._tolerance / 2
        self.aim(round(min(max(self.goal, self.position - slack), self.position + slack)))

    def move_packet(self) -> bytes:
        """Return the goal, and a speed within the limit that makes a stream of goals smooth."""
        needed = abs(self.goal - self.position) / _CATCH_UP / self._speed_unit
        speed = min(math.ceil(max(needed, _SLOWEST * self._speed)), self._speed)
        return struct.pack("<2H", self.goal, speed)

    def start_packet(self) -> bytes:
        """Return those and the torque limit, which also ends a shutdown."""
        return self.move_packet() + struct.pack("<H", self._torque)

    def note_state(self, error: int, state: bytes) -> None:
        """Take a reading."""
        on, self.heard_goal, _, self._heard_torque, self.position, *rest = STATE.unpack(state)
        self._velocity, self._load = (-(v & _FULL) if v & _CLOCKWISE else v for v in rest[:2])
        self._decivolts, self._temperature = rest[2:]
        self._error, self.powered = error, bool(on and self._heard_torque)

    def check(self, now: float) -> None:
        """Raise `PortError` if the latest reading shows that it cannot go on."""
        if self.alarm:
            limp = "" if self.powered else ", and has gone limp"
            raise PortError(f"{self.label} reports that {self.alarm}{limp}")
        if not self.is_set_up:
            raise PortError(f"{self.label} was reset, perhaps by a dip in its supply")
        error = abs(self.heard_goal - self.position)
        if error < _STALL_ERROR * self._tolerance or abs(self.position - self._still_at) > _STILL:
            self._still_at, self._still_since = self.position, math.inf
        elif not self.servo.joint.allow_stalling:
            self._still_since = min(self._still_since, now)
            if now - self._still_since > _STALL_TIME:
                raise PortError(f"{self.label} has stalled: something is in its way")

    def health(self) -> Health:
        """Describe the latest reading."""
        warning = ""
        if self._temperature >= self._hottest - _WARM:
            warning = f"it is hot, and shuts down above {self._hottest} °C"
        elif self._range != self.servo.limits:
            warning = "its own angle limits are narrower than the joint's"
        readings = {
            "model": self._model.name,
            "position [ticks]": str(self.position),
            "load [%]": f"{100 * self._load / _FULL:.0f}",
            "temperature [°C]": str(self._temperature),
            "supply [V]": f"{self._decivolts / 10:g}",
            "error bits": f"{self._error:07b}",
        }
        return Health(self.servo.joint.name, readings, warning, self.alarm)

    @property
    def _tolerance(self) -> float:
        return abs(self.servo.slope) * self.servo.joint.goal_tolerance
