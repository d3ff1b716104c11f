"""The checks that a goal must pass before anything moves."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from cyton_hw_driver.config.arm import Arm, Array, Joint
from cyton_hw_driver.errors import suggest
from cyton_hw_driver.following.backend import ArmState
from cyton_hw_driver.following.goal import Code, Goal, GoalError, Waypoint
from cyton_hw_driver.following.spline import Spline

# Each slack below lets a goal in; the follower still holds its output to the true limits.
_MAX_AGE = 1.0  # s. A stamp taken at sending is always a little old on arrival.
_POSITION_SLACK = 1e-4  # Of a joint's range: limits get rounded in URDF files.
_OVERSHOOT_SLACK = 2e-3  # Of a joint's range: a spline bulges between waypoints on a limit.
_SPEED_SLACK = 1.02  # A spline through samples of a full-speed move ripples.
_START_SLACK = 0.1  # s at full speed: the sender saw the arm a moment ago.
_REST_SPEED = 1e-3  # Of a joint's speed limit: what counts as zero at the last waypoint.
_LARGEST_DERIVATIVE = 1e6  # Far past any arm, and small enough that no spline overflows.
_SWEEP = 17  # Samples per segment, which find a quintic's peak speed to about 1%.


@dataclass(frozen=True)
class Trajectory:
    """A goal that has passed its checks.

    Attributes:
        indices: The arm's index of each of the goal's joints.
        times: Of the waypoints, shape (points,) [s].
        knots: Their positions and any derivatives, shape (points, 1 to 3, the goal's joints).
    """

    indices: list[int]
    times: Array
    knots: Array


def check_goal(arm: Arm, goal: Goal) -> Trajectory:
    """Check everything about a goal that does not depend on where the arm is.

    Raises:
        GoalError: Naming the joint, the value and its bounds.
    """
    indices = _joint_indices(arm, goal.joints)
    joints = [arm.joints[index] for index in indices]
    if not goal.points:
        raise GoalError("the trajectory has no points")
    if not goal.delay >= -_MAX_AGE:
        raise GoalError(
            f"the stamp is {-goal.delay:.1f} s old, and {_MAX_AGE:g} s is the most allowed. "
            "A zero stamp means now",
            Code.OLD_HEADER_TIMESTAMP,
        )
    _check_tolerances(arm, goal)
    times = _times(goal.points)
    knots = _knots(joints, goal.points)
    _check_waypoints(joints, knots)
    if len(times) > 1:
        _check_segments(joints, Spline(times, knots))
    return Trajectory(indices, times, knots)


def check_start(arm: Arm, trajectory: Trajectory, state: ArmState) -> None:
    """Check that each joint can reach the first waypoint in time, from its setpoint or position.

    Raises:
        GoalError: Naming the joint and the time that it needs.
    """
    time = trajectory.times[0]
    for index, first in zip(trajectory.indices, trajectory.knots[0, 0], strict=True):
        joint, position = arm.joints[index], state.position[index]
        low, high = sorted((position, state.setpoint[index]))
        needed = max(low - first, first - high) / joint.max_speed
        if needed > time + _START_SLACK:
            raise GoalError(
                f"point 0: {joint.name} cannot go from {position:.4g} to {first:.4g} {joint.unit} "
                f"in {time:.3g} s. At its speed limit of {joint.max_speed:g} {joint.unit}/s, "
                f"time_from_start must be at least {needed:.2f} s"
            )


def _joint_indices(arm: Arm, names: Sequence[str]) -> list[int]:
    if not names:
        raise GoalError(f"no joint is named. Known: {', '.join(arm.names)}", Code.INVALID_JOINTS)
    _check_known(arm, names, "")
    for name in names:
        if names.count(name) > 1:
            raise GoalError(f"{name} is named twice", Code.INVALID_JOINTS)
    return [arm.names.index(name) for name in names]


def _check_known(arm: Arm, names: Iterable[str], place: str) -> None:
    for name in names:
        if name not in arm.names:
            raise GoalError(
                f"{place}unknown joint {name!r}. {suggest(name, arm.names)}", Code.INVALID_JOINTS
            )


def _check_tolerances(arm: Arm, goal: Goal) -> None:
    for kind, given in (("path", goal.path_tolerance), ("goal", goal.goal_tolerance)):
        _check_known(arm, given, f"{kind}_tolerance: ")
        for name, tolerance in given.items():
            if math.isnan(tolerance.position) or math.isnan(tolerance.velocity):
                raise GoalError(f"{kind}_tolerance: the tolerance of {name} is nan")


def _times(points: Sequence[Waypoint]) -> Array:
    previous = -math.inf
    for number, point in enumerate(points):
        if not 0 <= point.time < math.inf:
            raise GoalError(f"point {number}: time_from_start is {point.time:g} s, not 0 or more")
        if point.time <= previous:
            raise GoalError(
                f"point {number}: time_from_start is {point.time:g} s, which is not after the "
                f"previous point's {previous:g} s"
            )
        previous = point.time
    return np.array([point.time for point in points], dtype=float)


def _knots(joints: Sequence[Joint], points: Sequence[Waypoint]) -> Array:
    """Stack positions with the derivatives that every point gives."""
    layers = []
    complete = True
    for kind in ("positions", "velocities", "accelerations"):
        rows = [getattr(point, kind) for point in points]
        for number, row in enumerate(rows):
            if len(row) != len(joints) and (len(row) or kind == "positions"):
                raise GoalError(f"point {number}: {len(row)} {kind} for {len(joints)} joints")
            if kind != "positions":
                _check_derivative(joints, kind, row, number, is_last=number == len(rows) - 1)
        complete = complete and all(len(row) for row in rows)
        if complete:
            layers.append(rows)
    return np.array(layers, dtype=float).swapaxes(0, 1)


def _check_derivative(
    joints: Sequence[Joint], kind: str, row: Sequence[float], number: int, *, is_last: bool
) -> None:
    for joint, value in zip(joints, row, strict=False):
        if not abs(value) <= _LARGEST_DERIVATIVE:
            raise GoalError(f"point {number}: {kind} has {value:g} for {joint.name}")
        if is_last and kind == "velocities" and abs(value) > _REST_SPEED * joint.max_speed:
            raise GoalError(
                f"point {number}: {joint.name} ends at {value:.4g} {joint.unit}/s; "
                "the last point's velocity must be 0"
            )


def _check_waypoints(joints: Sequence[Joint], knots: Array) -> None:
    for joint, column in zip(joints, knots[:, 0].T, strict=True):
        slack = _POSITION_SLACK * (joint.upper - joint.lower)
        for number in (column.argmax(), column.argmin()):  # Either finds a NaN.
            if problem := joint.position_problem(column[number], slack):
                raise GoalError(f"point {number}: {problem}")
    if knots.shape[1] > 1:
        _check_speeds(joints, np.abs(knots[:, 1]), "point {}")


def _check_segments(joints: Sequence[Joint], spline: Spline) -> None:
    positions, velocities = spline.sweep(_SWEEP)
    _check_speeds(joints, np.abs(velocities).max(axis=1), "after point {}")
    for joint, values in zip(joints, positions.transpose(2, 0, 1), strict=True):
        slack = _OVERSHOOT_SLACK * (joint.upper - joint.lower)
        for flat in (values.argmax(), values.argmin()):
            if problem := joint.position_problem(values.flat[flat], slack):
                raise GoalError(f"after point {flat // _SWEEP} the curve overshoots: {problem}")


def _check_speeds(joints: Sequence[Joint], speeds: Array, place: str) -> None:
    for joint, column in zip(joints, speeds.T, strict=True):
        number = column.argmax()
        if not column[number] <= joint.max_speed * _SPEED_SLACK:
            raise GoalError(
                f"{place.format(number)}: {joint.name} would move at {column[number]:.4g} "
                f"{joint.unit}/s, over its speed limit of {joint.max_speed:g} {joint.unit}/s"
            )
