"""A stack of tasks on joint torques, through inverse dynamics."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.ik.hierarchy import Constraints, feasible, solve_levels
from cyton_grasp_planner.ik.stack import DAMPING, TaskStack
from cyton_grasp_planner.ik.state import State
from cyton_grasp_planner.ik.tasks import Task
from cyton_grasp_planner.kinematics.dynamics import Dynamics

_INSTANT = 1e-4  # [s] Over which the change of a Jacobian is taken.
_FARTHEST = 0.5  # [rad] A larger error pulls no harder.
_CURVATURE = 0.25
_CUSHION = 0.01  # [rad, or lengths] Kept from limits and margins, for what the model gets wrong.
_SPEED = 0.97  # Likewise, the share of the speed limits that is used.


class TorqueStack:
    """Makes each task, in order, a critically damped spring, and finds the torques for that.

    The unknown x is where the joints are pulled to: their acceleration is w^2 x - 2 w v. So x = 0
    brakes, and limits on x slow a joint or a gap in time to stop at its bound. Torque limits come
    first, then those on position, speed and distance, then the tasks.

    Args:
        stack: The arm, its world, and its limits.
        frequency: [rad/s] w. Keep it below about a tenth of the rate of calls.
        armature: (driven,) [kg m^2 or kg] The inertia of the motors, as the joints feel it.
        dynamics: By default the robot's, with no payload.

    Attributes:
        joints: The indices, in a posture, of the joints that the torques are for.
    """

    def __init__(
        self,
        stack: TaskStack,
        *,
        frequency: float = 20.0,
        armature: ArrayLike = 0.0,
        dynamics: Dynamics | None = None,
    ) -> None:
        if not 0 < frequency < math.inf:
            raise InputError(f"frequency must be a positive number, not {frequency}")
        robot, self.joints = stack.linkage.robot, stack.linkage.free
        self._stack, self._frequency = stack, frequency
        self._armature = self._each(armature, "armature")[self.joints]
        self._dynamics = dynamics or Dynamics(robot, stack.linkage.base)
        self._efforts = np.array([robot.driven[i].effort or math.inf for i in self.joints])

    def torques(self, tasks: Sequence[Task], posture: ArrayLike, velocity: ArrayLike) -> Floats:
        """[N m or N] For each of `joints`, given the measured posture and velocity (driven,).

        Raises:
            InputError: A value is malformed, or a task names what is not there.
        """
        stack, w, free, units = self._stack, self._frequency, self.joints, self._stack.linkage.units
        state, velocity = stack.state(posture), self._each(velocity, "velocity")
        rates, soon = velocity[free] / units, stack.state(state.posture + _INSTANT * velocity)
        levels = []
        for task in tasks:
            now = task.equations(state)
            drift = (task.equations(soon).jacobian - now.jacobian) @ rates / _INSTANT
            error = now.error / max(math.hypot(*now.error) / _FARTHEST, 1.0)
            levels.append((now.jacobian, error + 2 * now.rate / w - drift / w**2))

        mass = self._dynamics.mass_matrix(state.posture)[np.ix_(free, free)]
        mass = (mass + np.diag(self._armature)) * units
        braking = self._dynamics.torques(state.posture, velocity)[free] - 2 * w * mass @ rates
        stiffness = w**2 * mass
        efforts, sizes = self._efforts, np.linalg.norm(stiffness, axis=1) + 1e-12
        strength = Constraints.between(
            stiffness / sizes[:, None], (-efforts - braking) / sizes, (efforts - braking) / sizes
        )
        start, excess = np.zeros(len(free)), np.clip(braking, -efforts, efforts) - braking
        if excess.any():
            start[:] = np.linalg.lstsq(stiffness, excess, rcond=None)[0]
        constraints, start = feasible(strength.joined(self._bounds(state, rates)), start)
        caps = 2 * _SPEED * stack.speeds / w
        pull = solve_levels(levels, constraints, start, caps, DAMPING, _CURVATURE)[-1]
        return np.asarray(np.clip(braking + stiffness @ pull, -efforts, efforts))

    def _bounds(self, state: State, rates: Floats) -> Constraints:
        stack, w, length = self._stack, self._frequency, state.linkage.length
        lower, upper = stack.room(state)
        cushion, speeds = np.minimum(_CUSHION, (upper - lower) / 2), _SPEED * stack.speeds
        lower, upper = np.clip(
            [lower + cushion, upper - cushion], (rates - speeds) / w, (rates + speeds) / w
        )
        bounds = Constraints.between(np.eye(len(rates)), lower, upper)
        if clearance := stack.clearance:
            horizon = clearance.margins.max() + length
            gaps, slopes = clearance.measure(state, horizon)
            # A pair that is built close is not pushed apart by more than its margin.
            aims = clearance.margins + np.minimum(_CUSHION * length, clearance.margins)
            floors, near = np.minimum((aims - gaps) / length, _CUSHION), gaps < horizon
            bounds = bounds.joined(Constraints(slopes[near] / length, floors[near]))
        return bounds

    def _each(self, values: ArrayLike, name: str) -> Floats:
        array, size = np.asarray(values, dtype=float), len(self._stack.linkage.robot.driven)
        if array.shape not in ((), (size,)) or not np.isfinite(array).all():
            raise InputError(f"{name} must be a finite number for each of the {size} driven joints")
        return np.array(np.broadcast_to(array, size))
