"""Slow moves of one servo at a time, in its own counts, over its whole range."""

import math
import time
from dataclasses import replace
from typing import Self

from cyton_hw_driver import boards
from cyton_hw_driver.errors import PortError
from cyton_hw_driver.following.backend import ArmState, Mode
from cyton_hw_driver.hardware.servo import Calibration, Servo

_SPEED = 0.5  # Of each joint's limit.
_POLL = 0.01  # s
_SETTLED = 0.15  # s for which a servo must stand still to have arrived.
_STILL = 2  # Counts of jitter.
_PATIENCE = 5.0  # s beyond a move's own time.


class Jogger:
    """An arm whose joint limits are not trusted yet. Leaving its `with` block stops the arm.

    Attributes:
        warning: What the user must know before `enable`.
    """

    def __init__(self, calibration: Calibration, port: str) -> None:
        """Open the port, sending nothing. Raises `PortError` if that fails."""
        self._servos = tuple(map(_unlimited, calibration.servos))
        arm = replace(calibration.arm, joints=tuple(servo.joint for servo in self._servos))
        wide = replace(calibration, arm=arm, servos=self._servos)
        self._backend = boards.backend_class(calibration.board)(wide, port)
        self.warning = self._backend.WARNING

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._backend.halt(range(len(self._servos)))
        self._backend.close()

    def enable(self) -> None:
        """Power the servos. Like every method, it raises `PortError` on a fault."""
        self._backend.set_enabled(True)
        self._poll()

    def move(self, index: int, count: float) -> float:
        """Move a servo toward a count, and return the count at which it comes to rest."""
        servo, state = self._servos[index], self._poll()
        setpoint = state.setpoint
        setpoint[index] = servo.position(min(max(count, servo.limits[0]), servo.limits[1]))
        self._backend.write(setpoint)
        seconds = abs(setpoint[index] - state.position[index]) / servo.joint.max_speed
        still_at, still_since = math.inf, self._backend.now()
        deadline = still_since + 2 * seconds + _PATIENCE
        while (now := self._backend.now()) - still_since < _SETTLED:
            state = self._poll()
            reached = servo.zero + servo.slope * float(state.position[index])
            pending = state.pending is not None and state.pending[index]
            if pending or abs(reached - still_at) > _STILL:
                still_at, still_since = reached, now
            if now > deadline:
                raise PortError(f"{servo.joint.name} does not come to rest")
        return reached if self._backend.MEASURED else servo.count(setpoint[index])

    def _poll(self) -> ArmState:
        while True:
            time.sleep(_POLL)
            if (state := self._backend.read()) is not None:
                return state
            if (status := self._backend.status()).mode is not Mode.STARTING:
                raise PortError(status.message)


def _unlimited(servo: Servo) -> Servo:
    lower, upper = sorted((count - servo.zero) / servo.slope for count in servo.span)
    joint = replace(servo.joint, lower=lower, upper=upper, max_speed=servo.joint.max_speed * _SPEED)
    return replace(servo, joint=joint)
