"""A simulated world whose arm is a back end of the driver's trajectory follower."""

from collections.abc import Sequence

import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.physics.builder import TIMESTEP
from cyton_grasp_planner.physics.engine import BlowUpError, Physics
from cyton_hw_driver.following.backend import ArmState, Mode, Status
from cyton_hw_driver.following.follower import Follower
from cyton_sim_bridge.simulation.arm import describe_arm

_STEPS = 5
PERIOD = _STEPS * TIMESTEP
"""[s] Of simulated time between setpoints."""

_MAX_DEPTH = 0.002  # m. A body that is put further than this into another is flung out.
_MAX_RANGE = 100.0  # m from the origin. Past this, a position is surely in the wrong unit.


class Simulator:
    """Implements the driver's `Backend` in simulated time, which passes only in `advance`.

    Robots other than the world's arm hold their starting postures.

    Attributes:
        physics: The world in motion.
        arm: The arm's joints and limits, for a `Follower`.
    """

    def __init__(self, physics: Physics) -> None:
        """Take over a world; raises `InputError` if it has no arm."""
        placed = physics.world.arm
        self.physics = physics
        self.arm = describe_arm(placed.robot)
        self._servos = physics.servos(placed.name)
        self._limits = placed.robot.limits
        self._setpoint = self._servos.target
        self._depth_at_start = max((contact.depth for contact in physics.contacts()), default=0.0)
        self._periods = 0
        self._owed = 0.0
        self._enabled = True
        self._fault = ""

    def advance(self, seconds: float, follower: Follower) -> None:
        """Simulate the nearest whole number of periods, and carry the rest over to the next call.

        After a blow-up, time stands still until `reset`, and `status` says why.
        """
        periods = round((self._owed + seconds) / PERIOD)
        self._owed += seconds - periods * PERIOD
        for _ in range(periods):
            if self._fault:
                return
            # The clock goes first, so that the servos ramp to the setpoint for the period's end.
            self._periods += 1
            if follower.moving:
                follower.update()
            try:
                self.physics.step(_STEPS, {self._servos: self._setpoint})
            except BlowUpError as error:
                self._fault = f"{error}; it is paused until it is reset"
                follower.stop(self._fault)

    def set_body_pose(self, name: str, world_from_body: Floats) -> None:
        """Put a body somewhere, at rest.

        Raises:
            InputError: It is unknown or fixed, or the place is taken or absurdly far away.
        """
        if not (distance := np.abs(world_from_body[:3, 3]).max()) <= _MAX_RANGE:
            raise InputError(
                f"body {name!r} would be {distance:g} m from the origin, and the limit is "
                f"{_MAX_RANGE:g} m. Is its position in millimetres?"
            )
        self.physics.place_bodies({name: world_from_body}, _MAX_DEPTH)

    def reset(self) -> str:
        """Put the bodies back where they started, and say what was done.

        The arm stays, because a real arm that it mirrors cannot jump. Only after a blow-up, when
        the arm cannot be moved out of the way, does it start afresh too.

        Raises:
            InputError: The arm is in a body's place. Nothing has moved.
        """
        if self._fault:
            self.physics.reset()
            self._setpoint, self._fault = self._servos.target, ""
            return "the bodies and the arm are back where they started"
        starts = {b.name: b.world_from_body for b in self.physics.world.bodies if not b.fixed}
        self.physics.place_bodies(starts, self._depth_at_start + _MAX_DEPTH)
        return "the bodies are back where they started"

    def now(self) -> float:
        """Simulated time [s]. A reset does not turn it back."""
        return self._periods * PERIOD

    def read(self) -> ArmState:
        """The arm's state."""
        servos = self._servos
        return ArmState(servos.position, self._setpoint.copy(), servos.velocity, servos.effort)

    def write(self, setpoint: Floats) -> None:
        """Have the servos reach `setpoint`, shape (joints,), over the next period."""
        self._setpoint = np.array(setpoint, dtype=float)

    def halt(self, joints: Sequence[int]) -> None:
        """Hold the joints with these indices where they are."""
        indices = list(joints)
        self._setpoint[indices] = np.clip(self._servos.position, *self._limits)[indices]

    def set_enabled(self, enabled: bool) -> None:
        """Begin or cease to take commands. The servos hold either way."""
        self._enabled = enabled

    def status(self) -> Status:
        """The arm's condition."""
        mode = Mode.FAULT if self._fault else Mode.ENABLED if self._enabled else Mode.DISABLED
        return Status(mode, True, "simulator", self._fault, paused=bool(self._fault))
