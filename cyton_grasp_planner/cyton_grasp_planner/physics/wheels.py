"""A base with two driven wheels, as a body that slides and turns in its plane.

Stiff servos pull it after the place that its wheels have rolled to, with no more force than the
tyres' grip. So it is steady enough to pick from, and an obstacle stops it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import mujoco
import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats

_BANDWIDTH = 100.0  # rad/s, critically damped.
_GRAVITY = 9.81


@dataclass(frozen=True)
class Wheels:
    """A differential drive, whose axle's middle is the base's origin, with +X forward.

    Attributes:
        track: [m] Between the wheels.
        max_speed: [m/s] Of each wheel's rim.
        max_turn_rate: [rad/s].
        acceleration: [m/s^2].
        turn_acceleration: [rad/s^2].
        traction: The greatest push, over the weight of the base and its load.
    """

    track: float
    max_speed: float
    max_turn_rate: float
    acceleration: float = 1.0
    turn_acceleration: float = 4.0
    traction: float = 0.5


class Drive:
    """One mobile base. Get it from `Physics.drive`."""

    def __init__(self, wheels: Wheels) -> None:
        self.wheels = wheels
        self._wanted, self._rolling = np.zeros((2, 2))

    def bind(self, model: mujoco.MjModel, data: mujoco.MjData, actuators: Sequence[int]) -> None:
        """Take over the x, y and yaw actuators of a newly compiled model."""
        joints = model.actuator_trnid[actuators, 0]
        self._data, self._timestep, self._actuators = data, model.opt.timestep, list(actuators)
        self._positions, self._speeds = model.jnt_qposadr[joints], model.jnt_dofadr[joints]
        inertia = model.dof_M0[self._speeds]
        grip = self.wheels.traction * _GRAVITY * inertia[0]
        limits = grip * np.array([1.0, 1.0, self.wheels.track / 2])
        stiffness = inertia * _BANDWIDTH**2
        model.actuator_gainprm[actuators, 0] = stiffness
        model.actuator_biasprm[actuators, 1] = -stiffness
        model.actuator_biasprm[actuators, 2] = -2 * inertia * _BANDWIDTH
        model.actuator_forcerange[actuators] = np.column_stack([-limits, limits])
        self._slip = limits / stiffness
        self._rolled = data.ctrl[self._actuators] = self.place

    @property
    def place(self) -> Floats:
        """Its x [m], y [m] and yaw [rad], in the frame where the base started."""
        return np.asarray(self._data.qpos[self._positions])

    @property
    def twist(self) -> Floats:
        """Its true speeds: forward [m/s], to the left [m/s], and turning [rad/s]."""
        x, y, turn = self._data.qvel[self._speeds]
        cos, sin = math.cos(self.place[2]), math.sin(self.place[2])
        return np.array([cos * x + sin * y, cos * y - sin * x, turn])

    def command(self, speed: float, turn_rate: float) -> None:
        """Ask for a speed [m/s] and a turn rate [rad/s]. Too much is slowed, on the same curve.

        Raises:
            InputError: One is not finite.
        """
        wheels = self.wheels
        rim = abs(speed) + abs(turn_rate) * wheels.track / 2
        if not math.isfinite(rim):
            raise InputError(f"the speed is {speed} and the turn rate {turn_rate}, not finite")
        excess = max(1.0, rim / wheels.max_speed, abs(turn_rate) / wheels.max_turn_rate)
        self._wanted = np.array([speed, turn_rate]) / excess

    def rest(self) -> None:
        """Forget all motion, after the base has been put somewhere."""
        self._wanted, self._rolling = np.zeros((2, 2))
        self._rolled = self._data.ctrl[self._actuators] = self.place

    def roll(self) -> None:
        """Set the actuators for one step."""
        wheels, step = self.wheels, self._timestep
        speed, turn = change = self._wanted - self._rolling
        needed = max(abs(speed) / wheels.acceleration, abs(turn) / wheels.turn_acceleration)
        self._rolling = self._rolling + change * (step / max(needed, step))
        speed, turn = self._rolling
        heading = self._rolled[2] + turn * step / 2
        velocity = np.array([speed * math.cos(heading), speed * math.sin(heading), turn])
        place = self.place
        held = place + np.minimum(np.maximum(self._rolled - place, -self._slip), self._slip)
        self._data.ctrl[self._actuators] = held + velocity * (2 / _BANDWIDTH)
        self._rolled = held + velocity * step
