"""One goal on its way: where its joints should be, and whether it has succeeded or failed."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from cyton_hw_driver.config.arm import Arm, Array
from cyton_hw_driver.following.backend import ArmState
from cyton_hw_driver.following.goal import Code, Goal, Outcome, Tolerance
from cyton_hw_driver.following.spline import Spline
from cyton_hw_driver.following.validation import Trajectory

_STALL_TIME = 0.2  # s for which a gripper must stand still to count as stalled.
_STALL_SPEED = 0.0125  # Of its speed limit: creeping this slowly is standing still.
_COAST = 0.5  # s at full speed. A curve that starts in motion swings out by a fifth of this.
_INSTANT = 1e-6  # s. The length of the lead-in to a first waypoint at time zero.


class Motion:
    """A goal that the follower has taken.

    Attributes:
        names: The goal's joints, in its own order.
        indices: The arm's index of each.
        elapsed: Time since the trajectory's start [s].
        desired: Where the trajectory has the joints now, shape (the goal's joints,).
        desired_velocity: How fast it has them move, same shape.
        actual: Where the arm has them, same shape.
        outcome: None until the goal ends.
    """

    def __init__(
        self,
        arm: Arm,
        goal: Goal,
        trajectory: Trajectory,
        state: ArmState,
        velocity: Array,
        now: float,
    ) -> None:
        """Lead into `trajectory` from the setpoint in `state`, moving at `velocity`, at `now`."""
        self.names = list(goal.joints)
        self.indices = trajectory.indices
        self._joints = [arm.joints[index] for index in self.indices]
        self._start = now + max(goal.delay, 0.0)
        self._duration = float(trajectory.times[-1])
        lateness = _resolve(goal.goal_time_tolerance, arm.goal_time_tolerance)
        self._deadline = self._duration + lateness
        self._path_tolerance = self._tolerances(goal.path_tolerance, at_end=False)
        self._goal_tolerance = self._tolerances(goal.goal_tolerance, at_end=True)
        self._may_stall = np.array([joint.allow_stalling for joint in self._joints])
        self._max_speed = np.array([joint.max_speed for joint in self._joints])

        self.elapsed = now - self._start
        self.desired = state.setpoint[self.indices]
        self.desired_velocity = velocity[self.indices] * (goal.delay <= 0)
        self.actual = state.position[self.indices]
        self.outcome: Outcome | None = None

        self._still_at = self.actual
        self._still_since = np.full(len(self.indices), self._duration)
        self._spline = self._lead_in(trajectory)

    def advance(self, now: float) -> None:
        """Bring `elapsed` and `desired` up to the back end's time `now`."""
        self.elapsed = now - self._start
        self.desired, self.desired_velocity = self._spline.sample(self.elapsed)

    def ahead(self, seconds: float) -> Array:
        """Return where the trajectory will have the joints so long from now."""
        return self._spline.sample(self.elapsed + seconds)[0]

    def judge(self, state: ArmState, *, commanded: bool, measured: bool) -> Outcome | None:
        """Return the goal's outcome if it has one by now.

        Args:
            state: The arm's state.
            commanded: Whether the setpoint has caught up with `desired`.
            measured: Whether the state is measured. If not, it cannot show a stall.
        """
        self.actual = state.position[self.indices]
        if self.elapsed < 0:
            return None
        errors = np.zeros((2, len(self.indices)))
        errors[0] = self.actual - self.desired
        if state.velocity is not None:
            errors[1] = state.velocity[self.indices] - self.desired_velocity
        pressing = self._may_stall & (errors[0] > 0) & measured

        if self.elapsed < self._duration:
            beyond = ~(np.abs(errors) <= self._path_tolerance) & ~pressing
            if beyond.any():
                message = self._describe(errors, beyond, self._path_tolerance)
                return Outcome(Code.PATH_TOLERANCE_VIOLATED, message)
            return None

        beyond = ~(np.abs(errors) <= self._goal_tolerance)
        stalled = self._standing(commanded) & pressing & beyond[0]
        beyond &= ~stalled
        if beyond.any():
            if self.elapsed <= self._deadline:
                return None
            message = self._describe(errors, beyond, self._goal_tolerance)
            return Outcome(Code.GOAL_TOLERANCE_VIOLATED, message)
        if not commanded:
            return None
        stalls = (
            f"{self.names[i]} stalled at {self.actual[i]:.4g} {self._joints[i].unit}"
            for i in np.flatnonzero(stalled)
        )
        return Outcome(Code.SUCCESSFUL, "; ".join(stalls))

    def _lead_in(self, trajectory: Trajectory) -> Spline:
        """Return the trajectory with a segment before it, from the present setpoint and speed."""
        times, knots = trajectory.times, trajectory.knots
        span = max(times[0], _INSTANT)
        # Over a long segment, keeping all of the present speed would carry a joint far off course.
        ahead = np.maximum((knots[0, 0] - self.desired) * np.sign(self.desired_velocity), 0.0)
        fastest = np.minimum((2 * ahead + _COAST * self._max_speed) / span, self._max_speed)
        velocity = np.clip(self.desired_velocity, -fastest, fastest)
        present = np.array([self.desired, velocity, np.zeros_like(velocity)])[: knots.shape[1]]
        return Spline(np.insert(times, 0, times[0] - span), np.concatenate([[present], knots]))

    def _standing(self, commanded: bool) -> NDArray[np.bool_]:
        """Return, for each joint, whether it has stood still since it was given its last target."""
        moved = np.abs(self.actual - self._still_at) > self._max_speed * _STALL_TIME * _STALL_SPEED
        moved |= not commanded
        self._still_at = np.where(moved, self.actual, self._still_at)
        self._still_since[moved] = self.elapsed
        return self.elapsed - self._still_since >= _STALL_TIME

    def _tolerances(self, given: Mapping[str, Tolerance], *, at_end: bool) -> Array:
        """Return position and velocity tolerances, shape (2, the goal's joints)."""
        columns = []
        for joint in self._joints:
            tolerance = given.get(joint.name, Tolerance())
            position = _resolve(tolerance.position, joint.goal_tolerance if at_end else math.inf)
            columns.append((position, _resolve(tolerance.velocity, math.inf)))
        return np.array(columns).T

    def _describe(self, errors: Array, beyond: NDArray[np.bool_], tolerance: Array) -> str:
        row, column = np.argwhere(beyond)[0]
        joint = self._joints[column]
        unit = joint.unit + ("/s" if row else "")
        desired = (self.desired_velocity if row else self.desired)[column]
        return (
            f"{joint.name} is at {desired + errors[row, column]:.4g} {unit} instead of "
            f"{desired:.4g} after {self.elapsed:.2f} s, beyond the tolerance of "
            f"{tolerance[row, column]:g} {unit}"
        )


def _resolve(tolerance: float, default: float) -> float:
    return math.inf if tolerance < 0 else tolerance or default
