"""The trajectory follower."""

from collections.abc import Collection

import numpy as np

from cyton_hw_driver.config.arm import Arm
from cyton_hw_driver.following.backend import ArmState, Backend, GovernedBackend, Mode
from cyton_hw_driver.following.goal import Code, Goal, GoalError, Outcome
from cyton_hw_driver.following.motion import Motion
from cyton_hw_driver.following.validation import check_goal, check_start


class Follower:
    """Leads an arm along goals, within its position and speed limits.

    Goals for different joints run side by side. It keeps no clock and starts no thread: call
    `update` often, and everything from one thread.
    """

    def __init__(self, arm: Arm, backend: Backend) -> None:
        """Follow goals for `arm` on `backend`."""
        self.arm = arm
        self.backend = backend
        self._lower = np.array([joint.lower for joint in arm.joints])
        self._upper = np.array([joint.upper for joint in arm.joints])
        self._max_speed = np.array([joint.max_speed for joint in arm.joints])
        self._tolerance = np.array([joint.goal_tolerance for joint in arm.joints])
        self._governed = backend if isinstance(backend, GovernedBackend) else None
        self._braking_time = max(joint.max_speed / joint.max_acceleration for joint in arm.joints)
        self._motions: list[Motion] = []
        self._updated = backend.now()

    @property
    def moving(self) -> bool:
        """Whether any goal is under way."""
        return bool(self._motions)

    def submit(self, goal: Goal) -> Motion:
        """Start a goal, preempting those that share a joint with it.

        Returns:
            Its progress, which `update` keeps current until it has an `outcome`.

        Raises:
            GoalError: If it is refused. Goals under way then carry on.
        """
        trajectory = check_goal(self.arm, goal)
        state = self.backend.read()
        if (problem := self._not_ready()) or state is None:
            raise GoalError(problem or "the arm's position is unknown")
        check_start(self.arm, trajectory, state)

        now = self.backend.now()
        if not self._motions:
            if self._governed and goal.delay <= 0:  # So that the first step can go out at once.
                now -= self._governed.lead
            self._updated = now
        velocity = np.zeros(len(self.arm.joints))
        for motion in list(self._motions):
            if set(motion.indices) & set(trajectory.indices):
                velocity[motion.indices] = motion.desired_velocity
                outcome = Outcome(Code.INVALID_GOAL, "preempted by a newer goal")
                self._end(motion, outcome, keep_going=trajectory.indices)
        motion = Motion(self.arm, goal, trajectory, state, velocity, now)
        self._motions.append(motion)
        return motion

    def cancel(self, motion: Motion) -> None:
        """End one goal and hold its joints. Nothing happens if it has ended already."""
        if motion.outcome is None:
            self._end(motion, Outcome(Code.INVALID_GOAL, "cancelled"))

    def stop(self, reason: str = "stopped") -> None:
        """End every goal and hold the arm. A gripper keeps its grip, and new goals are taken."""
        moving = set()
        for motion in list(self._motions):
            self._end(motion, Outcome(Code.INVALID_GOAL, reason), keep_going=motion.indices)
            moving.update(motion.indices)
        if (state := self.backend.read()) is not None:  # A goal may end before its joints do.
            lagging = np.abs(state.setpoint - state.position) > self._tolerance
            moving.update(np.flatnonzero(lagging).tolist())
        self._halt(sorted(moving))

    def set_enabled(self, enabled: bool) -> None:
        """Enable the arm, or stop and disable it."""
        if not enabled:
            self.stop("the arm was disabled")
        self.backend.set_enabled(enabled)

    def update(self) -> ArmState | None:
        """Send the next setpoint and end the goals that are over. Return the state that it read."""
        state = self.backend.read()
        if not self._motions:
            return state
        if (problem := self._not_ready()) or state is None:
            self.stop(problem or "the arm's position is unknown")
            return state

        now = self.backend.now()
        reach = self._max_speed * max(now - self._updated, 0.0)
        self._updated = now
        wanted = state.setpoint.copy()
        for motion in self._motions:
            motion.advance(now)
            wanted[motion.indices] = motion.desired
        wanted = np.clip(wanted, self._lower, self._upper)
        setpoint = np.clip(wanted, state.setpoint - reach, state.setpoint + reach)
        self._preview()
        self.backend.write(setpoint)

        delivered = setpoint == wanted
        if state.pending is not None:
            delivered &= (state.setpoint == wanted) & ~state.pending
        measured = self.backend.status().measured
        for motion in list(self._motions):
            commanded = bool(delivered[motion.indices].all())
            if outcome := motion.judge(state, commanded=commanded, measured=measured):
                succeeded = outcome.code is Code.SUCCESSFUL
                self._end(motion, outcome, keep_going=motion.indices if succeeded else ())
        return state

    def _preview(self) -> None:
        if self._governed:
            velocity, travel = np.zeros((2, len(self.arm.joints)))
            for motion in self._motions:
                if motion.elapsed >= 0:
                    velocity[motion.indices] = motion.desired_velocity
                    ahead = motion.ahead(self._braking_time)
                    travel[motion.indices] = ahead - motion.desired
            self._governed.preview(velocity, travel)

    def _not_ready(self) -> str:
        status = self.backend.status()
        if status.mode is Mode.ENABLED:
            return ""
        condition = "has a fault" if status.mode is Mode.FAULT else f"is {status.mode.value}"
        return f"the arm {condition}" + (f": {status.message}" if status.message else "")

    def _end(self, motion: Motion, outcome: Outcome, keep_going: Collection[int] = ()) -> None:
        motion.outcome = outcome
        self._motions.remove(motion)
        self._halt([index for index in motion.indices if index not in keep_going])

    def _halt(self, joints: list[int]) -> None:
        # Holding a gripper where it is would take the pressure off whatever it holds.
        grippers = [index for index in joints if self.arm.joints[index].allow_stalling]
        if grippers and self._governed:
            self._governed.freeze(grippers)
        if halted := [index for index in joints if index not in grippers]:
            self.backend.halt(halted)
