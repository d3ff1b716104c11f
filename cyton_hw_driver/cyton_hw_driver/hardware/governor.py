"""The last step before the wire: position, speed and acceleration limits."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cyton_hw_driver.config.arm import Arm, Array, Joint
from cyton_hw_driver.errors import LimitError

LEAD = 0.02
"""[s] How long a command takes to become a position, and so the first step from rest."""

_ARRIVED = 1e-6  # Of a joint's speed limit times a second: far less than any servo resolves.


class Governor:
    """Turns any setpoints into commands that keep the limits. Arrays have shape (joints,).

    The command can always brake before the farthest place that the setpoint is known to be going.
    So it follows a previewed, feasible trajectory exactly, and trails anything else.

    Attributes:
        setpoint: Where the joints are asked to be.
        command: Where the servos are told to be.
    """

    def __init__(self, arm: Arm) -> None:
        self._joints = arm.joints
        self._lower, self._upper, self._speed, self._acceleration = np.array(
            [(j.lower, j.upper, j.max_speed, j.max_acceleration) for j in arm.joints]
        ).T
        self.setpoint, self.command = arm.rest, arm.rest
        self._velocity, self._feed, self._travel = np.zeros((3, len(arm.joints)))
        self._aimed = self._stepped = -math.inf

    @property
    def moving(self) -> NDArray[np.bool_]:
        """For each joint, whether its command has yet to come to rest at its setpoint."""
        return (self.command != self.setpoint) | (self._velocity != 0)

    def check(self, setpoint: Array) -> None:
        """Raise `LimitError` if any position is NaN or outside its limits."""
        if not ((self._lower <= setpoint) & (setpoint <= self._upper)).all():
            problems = map(Joint.position_problem, self._joints, setpoint)
            raise LimitError("; ".join(filter(None, problems)))

    def aim(self, setpoint: Array, now: float) -> None:
        """Take a setpoint that has passed `check`."""
        self.setpoint, self._aimed = np.array(setpoint, dtype=float), now

    def preview(self, velocity: Array, travel: Array) -> None:
        """Learn how fast the setpoint moves, and how much farther it is sure to go."""
        self._feed, self._travel = velocity.copy(), travel.copy()

    def hold(self, joints: Sequence[int], positions: Array | Sequence[float]) -> None:
        """Stop these joints dead at `positions`, or at the nearest limit."""
        index = list(joints)
        inside = np.clip(positions, self._lower[index], self._upper[index])
        self.setpoint[index] = self.command[index] = inside
        self._velocity[index] = self._feed[index] = self._travel[index] = 0.0

    def note_pause(self) -> None:
        """Learn that the servos have run out of commands, and so must set off from rest."""
        self._velocity[:] = 0.0

    def step(self, now: float, longest_gap: float) -> None:
        """Advance the command. After more than `longest_gap` [s], the servos have stopped."""
        span = now - self._stepped
        if span <= 0 or not (self.moving.any() or self._travel.any()):
            return
        if span > longest_gap or not self._velocity.any():
            self._velocity[:], span = 0.0, min(span, LEAD)
        self._stepped = now

        ahead = np.clip(self.setpoint + self._travel, self._lower, self._upper)
        low, high = np.minimum(self.setpoint, ahead), np.maximum(self.setpoint, ahead)
        target = np.clip(self.setpoint + self._feed * min(now - self._aimed, 1.0), low, high)
        error = target - self._feed * span - self.command
        gain = self._acceleration * span
        # The speeds from which one more step, and then full braking, covers each distance.
        distances = np.maximum([np.abs(error), self.command - low, high - self.command], 0.0)
        closing, down, up = np.sqrt(gain**2 + 2 * self._acceleration * distances) - gain
        wanted = np.clip(self._feed + np.sign(error) * closing, -down, up)
        wanted = np.clip(wanted, -self._speed, self._speed)
        velocity = np.clip(wanted, self._velocity - gain, self._velocity + gain)
        command = np.clip(self.command + velocity * span, self._lower, self._upper)

        arrived = (np.abs(command - self.setpoint) < _ARRIVED * self._speed) & (low == high)
        arrived &= np.abs(velocity) < gain / 2
        self.command = np.where(arrived, self.setpoint, command)
        self._velocity = np.where(arrived, 0.0, velocity)
