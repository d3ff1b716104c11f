"""One servo: its control table, and a shaft that obeys it."""

import math
from collections import deque
from dataclasses import dataclass
from enum import IntFlag


class Error(IntFlag):
    """The bits of a status packet's error byte."""

    VOLTAGE = 1
    ANGLE_LIMIT = 2
    OVERHEATING = 4
    RANGE = 8
    CHECKSUM = 16
    OVERLOAD = 32
    INSTRUCTION = 64


@dataclass(frozen=True)
class Model:
    """A kind of servo: its number, its ticks and the degrees they span, and speeds in rpm."""

    number: int
    ticks: int
    degrees: int
    speed_unit: float
    free_speed: float

    @property
    def is_mx(self) -> bool:
        """Whether it has the longer table, and answers a bulk read."""
        return self.degrees == 360


AX_12 = Model(12, 1024, 300, 0.111, 59)
MX_28 = Model(29, 4096, 360, 0.114, 55)
MX_64 = Model(310, 4096, 360, 0.114, 63)
MX_106 = Model(320, 4096, 360, 0.114, 45)

ID, DELAY, CW_LIMIT, CCW_LIMIT, HOTTEST, LOWEST_VOLTS, HIGHEST_VOLTS = 3, 5, 6, 8, 11, 12, 13
MAX_TORQUE, RETURN_LEVEL, SHUTDOWN, TORQUE_ON, GOAL, SPEED, TORQUE = 14, 16, 18, 24, 30, 32, 34
POSITION, VELOCITY, LOAD, VOLTS, TEMPERATURE, REGISTERED, MOVING = 36, 38, 40, 42, 43, 44, 46
_BAUD, _ALARM_LED, _LOCK = 4, 17, 47

# What may be written: the highest value at each address. Those above 255 take two bytes.
_WRITABLE = {3: 253, 4: 254, 5: 254, 6: 4095, 8: 4095, 11: 150, 12: 250, 13: 250, 14: 1023, 16: 2}
_WRITABLE |= {17: 127, 18: 127, 24: 1, 25: 1, 26: 254, 27: 254, 28: 254, 29: 254, 30: 4095}
_WRITABLE |= {32: 1023, 34: 1023, 47: 1, 48: 1023, 73: 254}
_CLOCKWISE = 1024  # The sign bit of a speed or load.
_FULL_LOAD_DEGREES = 10  # The error at which the motor gives all that it has.
_OVERLOAD, _OVERLOAD_TIME = 900, 1.0  # A load, and for how many seconds it is borne.
_LOG_LENGTH = 20_000


@dataclass(frozen=True)
class Order:
    """A goal that a servo was sent at `time` [s], and the top speed then in force [ticks/s]."""

    time: float
    goal: int
    speed: float


class Servo:
    """A servo in joint mode. Callers supply the time [s].

    Attributes:
        model: Its kind.
        position: Its shaft's angle [ticks], as of the last `advance`.
        stops: The lowest and highest positions that obstacles leave it.
        temperature: [°C]
        volts: Its supply.
        deferred: A write that waits for the action instruction.
        log: The latest goals, oldest first.
    """

    def __init__(self, number: int, model: Model = MX_28, position: float | None = None) -> None:
        self.model = model
        self.position = model.ticks / 2 if position is None else position
        self.stops = (-math.inf, math.inf)
        self.temperature, self.volts = 32, 12.0
        self.deferred: tuple[int, bytes] | None = None
        self.log: deque[Order] = deque(maxlen=_LOG_LENGTH)
        self._ticks_per_rpm = model.ticks / model.degrees * 6
        self._time: float | None = None
        self.factory_reset()
        self._table[ID] = number

    def __getitem__(self, address: int) -> int:
        """Return the value at an address that can be written."""
        return int.from_bytes(self._table[address : address + _width(address)], "little")

    @property
    def alarms(self) -> Error:
        """The errors that last as long as their cause."""
        table = self._table
        supplied = table[LOWEST_VOLTS] <= self.volts * 10 <= table[HIGHEST_VOLTS]
        return Error(
            (not supplied)
            + Error.OVERHEATING.value * (self.temperature > table[HOTTEST])
            + Error.OVERLOAD.value * self._overloaded
        )

    def factory_reset(self) -> None:
        """Restore every setting, the ID included."""
        mx = self.model.is_mx
        self._table = bytearray(74 if mx else 50)
        self._table[:2] = self.model.number.to_bytes(2, "little")
        defaults = {ID: 1, _BAUD: 1, DELAY: 250, CCW_LIMIT: self.model.ticks - 1, MAX_TORQUE: 1023}
        defaults |= {HOTTEST: 80 if mx else 70, LOWEST_VOLTS: 60, HIGHEST_VOLTS: 160 if mx else 140}
        for address, value in (defaults | {RETURN_LEVEL: 2, _ALARM_LED: 36, SHUTDOWN: 36}).items():
            self._store(address, value)
        self.restart()

    def restart(self) -> None:
        """Power off and on: the shaft goes limp, and the next move would be flat out."""
        self._table[TORQUE_ON:] = bytes(len(self._table) - TORQUE_ON)
        self._store(GOAL, round(self.position))
        self._store(TORQUE, self[MAX_TORQUE])
        self.deferred, self._overloaded = None, False
        self._velocity = self._load = self._strained = 0.0

    def advance(self, now: float) -> None:
        """Turn the shaft until `now`."""
        span = 0.0 if self._time is None else now - self._time
        if span < 0:
            return
        self._time = now
        self._trip(self.alarms)
        error = self[GOAL] - self.position
        if not (error and self._table[TORQUE_ON] and self[TORQUE]):
            self._velocity = self._load = self._strained = 0.0
        elif span:
            reach = self._top_speed() * span
            free = self.position + min(max(error, -reach), reach)
            position = min(max(free, self.stops[0]), self.stops[1])
            self._velocity, self.position = (position - self.position) / span, position
            degrees = abs(self[GOAL] - position) * self.model.degrees / self.model.ticks
            push = min(1023 * degrees / _FULL_LOAD_DEGREES, self[TORQUE]) * (position != free)
            self._load = math.copysign(push, error)
            self._strained = self._strained + span if push >= _OVERLOAD else 0.0
            self._overloaded |= self._strained > _OVERLOAD_TIME

    def read(self, address: int, count: int) -> bytes | None:
        """Return part of the table, or None if it has no such part."""
        table = self._table
        speed = self._velocity / self._ticks_per_rpm / self.model.speed_unit
        values = (round(self.position), _signed(speed), _signed(self._load))
        table[POSITION:VOLTS] = b"".join(value.to_bytes(2, "little") for value in values)
        table[VOLTS], table[TEMPERATURE] = round(self.volts * 10), self.temperature
        table[REGISTERED], table[MOVING] = self.deferred is not None, self._velocity != 0
        return bytes(table[address : address + count]) if address + count <= len(table) else None

    def write(self, address: int, data: bytes, now: float) -> Error:
        """Write all of `data` or, returning why not, none of it."""
        values = {}
        while data:
            width = _width(address)
            values[address], whole = int.from_bytes(data[:width], "little"), len(data) >= width
            locked = self._table[_LOCK] and not TORQUE_ON <= address < POSITION
            known = whole and address < len(self._table) and not locked
            if not known or values[address] > _WRITABLE.get(address, -1):
                return self._trip(Error.RANGE)
            address, data = address + width, data[width:]
        if GOAL in values and not self[CW_LIMIT] <= values[GOAL] <= self[CCW_LIMIT]:
            self.log.append(Order(now, values[GOAL], self._top_speed()))
            return self._trip(Error.ANGLE_LIMIT)
        if GOAL in values:
            self._table[TORQUE_ON] = 1
        for address, value in values.items():
            self._store(address, value)
        if GOAL in values:
            self.log.append(Order(now, values[GOAL], self._top_speed()))
        if values.get(TORQUE):
            self._overloaded = False
        self._trip(self.alarms)
        return Error(0)

    def _trip(self, errors: Error) -> Error:
        if errors.value & self._table[SHUTDOWN]:
            self._store(TORQUE, 0)
        return errors

    def _top_speed(self) -> float:
        rpm = min(self[SPEED] * self.model.speed_unit or math.inf, self.model.free_speed)
        return rpm * self._ticks_per_rpm

    def _store(self, address: int, value: int) -> None:
        width = _width(address)
        self._table[address : address + width] = value.to_bytes(width, "little")


def _width(address: int) -> int:
    return 2 if _WRITABLE.get(address, 0) > 255 else 1


def _signed(value: float) -> int:
    return min(round(abs(value)), 1023) | _CLOCKWISE * (value < 0)
