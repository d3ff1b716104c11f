"""Emulated arms that can be made to fail, and that keep the evidence."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cyton_hw_driver.config.arm import Array
from cyton_hw_driver.dynamixel.emulator.bus import Bus
from cyton_hw_driver.dynamixel.emulator.server import servos_at_rest
from cyton_hw_driver.dynamixel.emulator.servo import RETURN_LEVEL
from cyton_hw_driver.emulation.terminal import Line
from cyton_hw_driver.hardware.governor import LEAD
from cyton_hw_driver.hardware.servo import Calibration
from cyton_hw_driver.ssc32.emulator.board import Board
from cyton_hw_driver.ssc32.emulator.wire import Wire

_ROUNDING = 1e-4  # Of a limit: what is lost to an arm file's digits.
_LATELY = 5  # Ticks, which span two of the SSC-32's frames.
_STRIDE = 3  # Commands between the samples of an acceleration, which rounding would swamp.


@dataclass(frozen=True)
class Command:
    """One entry of an emulator's log: a time [s], a joint's index, a target and its speed."""

    time: float
    joint: int
    count: float
    speed: float


class EmulatedArm(ABC):
    """Two emulators: one suffers the faults, and a witness logs the bytes as they were sent.

    Attributes:
        calibration: The arm.
        line: The emulator that the driver talks to.
        witness: The other.
        zero, slope: Of each joint's servo.
    """

    line: Line
    witness: Line

    def __init__(self, calibration: Calibration) -> None:
        self.calibration = calibration
        self.zero, self.slope = np.array([(s.zero, s.slope) for s in calibration.servos]).T

    @abstractmethod
    def counts(self, now: float) -> Array:
        """Return each servo's true pulse or tick."""

    @abstractmethod
    def commands(self) -> list[Command]:
        """Return the witness's log."""

    @abstractmethod
    def reset(self, now: float) -> None:
        """Cut the power for an instant."""

    def positions(self, now: float) -> Array:
        """Return each joint's true position."""
        return (self.counts(now) - self.zero) / self.slope

    def breaches(self, goals: list[tuple[float, float]]) -> Iterator[str]:
        """Describe each command outside a limit.

        A stop may be as sudden as it likes, so acceleration is judged only where a joint gathers
        speed, during `goals`: pairs of start and end times.
        """
        commands = self.commands()
        for index, joint in enumerate(self.calibration.arm.joints):
            scale = abs(self.slope[index])
            log = [(c.time, c.count, c.speed) for c in commands if c.joint == index]
            times, counts, speeds = np.reshape(log, (-1, 3)).T
            positions = (counts - self.zero[index]) / self.slope[index]
            slack = _ROUNDING * (joint.upper - joint.lower)
            if ((positions < joint.lower - slack) | (positions > joint.upper + slack)).any():
                yield f"{joint.name} was sent past a limit"
            if (speeds > scale * joint.max_speed * (1 + _ROUNDING)).any():
                yield f"{joint.name} was sent at {speeds.max() / scale:.3g} {joint.unit}/s"
            for number, (start, end) in enumerate(goals):
                during = (times >= start) & (times < end)
                when, where = times[during][::_STRIDE], counts[during][::_STRIDE]
                if number == 0:  # It sets off from rest, at the last command before it.
                    when = np.append(start - np.array([2, 1]) * LEAD, when)
                    where = np.append([counts[times < start][-1]] * 2, where)
                spans = np.diff(when)
                means = np.abs(np.diff(where)) / spans
                allowed = scale * joint.max_acceleration * (spans[1:] + spans[:-1]) / 2
                if (np.diff(means) > allowed + 1 / spans[1:] + 1 / spans[:-1]).any():
                    yield f"{joint.name} gathered speed too quickly"


class Ssc32Arm(EmulatedArm):
    """An arm on an SSC-32."""

    def __init__(self, calibration: Calibration) -> None:
        super().__init__(calibration)
        self._board, self._witness = Board(calibration.baud), Board(calibration.baud)
        self.line, self.witness = Wire(self._board), Wire(self._witness)
        self._proper: deque[list[int]] = deque(maxlen=_LATELY)
        self._channels = [servo.address for servo in calibration.servos]

    def counts(self, now: float) -> Array:
        """Return each pulse, or 0 for a limp servo."""
        return np.array([self._board.outputs.pulse(c, now) for c in self._channels], dtype=float)

    def deviation(self, now: float) -> float:
        """Return how far any pulse is from where an undamaged line would lately have had it [µs].

        Call it at each tick. A lost move that the next one replaces only makes the arm late.
        """
        self._proper.append([self._witness.outputs.pulse(c, now) for c in self._channels])
        counts = self.counts(now)
        low, high = np.min(self._proper, axis=0), np.max(self._proper, axis=0)
        return float(np.abs(counts - np.clip(counts, low, high)).max())

    def commands(self) -> list[Command]:
        """Return the ramps. A jump is infinitely fast, unless it starts a servo at rest."""
        commands = []
        for ramp in list(self._witness.outputs.log):
            index = self._channels.index(ramp.channel)
            servo = self.calibration.servos[index]
            starts = abs(ramp.target - servo.zero - servo.slope * servo.joint.rest) <= 1
            jump = 0.0 if starts else np.inf
            speed = abs(ramp.target - ramp.start) / ramp.duration if ramp.duration else jump
            commands.append(Command(ramp.time, index, ramp.target, speed))
        return commands

    def reset(self, now: float) -> None:
        """Leave every servo limp."""
        self._board.reset(now)


class DynamixelArm(EmulatedArm):
    """An arm of Dynamixel servos.

    Attributes:
        servos: Those that the driver talks to.
    """

    def __init__(self, calibration: Calibration) -> None:
        super().__init__(calibration)
        self.servos, self._witnesses = servos_at_rest(calibration), servos_at_rest(calibration)
        for servo in self._witnesses:  # Silent, so that no command is lost in a collision.
            servo.write(RETURN_LEVEL, b"\0", 0.0)
        self.line = Bus(self.servos, calibration.baud)
        self.witness = Bus(self._witnesses, calibration.baud)

    def counts(self, now: float) -> Array:
        """Return each shaft's position."""
        for servo in self.servos:
            servo.advance(now)
        return np.array([servo.position for servo in self.servos], dtype=float)

    def commands(self) -> list[Command]:
        """Return the goals."""
        return [
            Command(order.time, index, order.goal, order.speed)
            for index, servo in enumerate(self._witnesses)
            for order in list(servo.log)
        ]

    def reset(self, now: float) -> None:
        """Restart every servo."""
        for servo in self.servos:
            servo.advance(now)
            servo.restart()


def emulated_arm(calibration: Calibration) -> EmulatedArm:
    """Return the arm that a calibration describes, just powered on."""
    return {"ssc32": Ssc32Arm, "dynamixel": DynamixelArm}[calibration.board](calibration)
