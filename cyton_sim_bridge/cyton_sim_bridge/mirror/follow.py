"""A given trajectory, followed by each driven arm and by the target."""

from dataclasses import replace

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_hw_driver.following.backend import ArmState
from cyton_hw_driver.following.goal import Goal, GoalError
from cyton_hw_driver.following.motion import Motion
from cyton_hw_driver.following.validation import Trajectory, check_goal, check_start
from cyton_sim_bridge.mirror.move import Move, Steps
from cyton_sim_bridge.mirror.travel import travel

_USUAL_LATENESS = 3.0  # s that an arm allows a goal that names no `goal_time_tolerance`.
_MOST_LATENESS = 60.0  # s allowed to a goal that asks for no limit.


def follow(move: Move, goal: Goal) -> Steps[str]:
    """Send one goal to each driven arm, after bringing any that is too far off to its start."""
    state, model = move.state, move.state.model
    trajectory = check_goal(model.limits, goal)
    joints, starts_at = trajectory.indices, state.now + goal.delay
    yield from move.begin()
    start = _start(move, trajectory)
    groups = (model.arm_joints, model.hand_joints)
    if late := [i for group in groups if _is_late(move, trajectory, group) for i in group]:
        yield from travel(move, {index: start[index] for index in joints if index in late}, late)
        move.to_target = False

    goal = replace(goal, delay=max(starts_at - state.now, 0.0))
    move.send({link: [goal] for link in move.links}, joints)
    lateness = goal.goal_time_tolerance or _USUAL_LATENESS
    move.allow(lateness if lateness > 0 else _MOST_LATENESS)
    at_rest = np.zeros_like(start)
    reference = Motion(model.limits, goal, trajectory, ArmState(start, start), at_rest, now=0.0)
    lower, upper = model.robot.limits[:, joints]
    arrival = move.arrive()
    while True:
        reference.advance(move.clock)
        state.set_target(joints, np.clip(reference.desired, lower, upper))
        yield
        try:
            next(arrival)
        except StopIteration as end:
            state.set_target(joints, np.clip(trajectory.knots[-1, 0], lower, upper))
            return "; ".join(end.value)


def _start(move: Move, trajectory: Trajectory) -> Floats:
    """The posture that the sender had in mind: the target, or else an arm's.

    Raises:
        GoalError: The first point cannot be reached in time from any of them.
    """
    state = move.state
    links = sorted(move.links, key=lambda link: link is not state.lead)
    postures = [state.model.clamp(link.position) for link in links]
    if not any(other.joints.intersection(trajectory.indices) for other in move.others):
        postures.insert(0, state.target)
    errors = []
    for posture in postures:
        try:
            check_start(state.model.limits, trajectory, ArmState(posture, posture))
        except GoalError as error:
            errors.append(error)
        else:
            return posture
    raise errors[0]


def _is_late(move: Move, trajectory: Trajectory, group: list[int]) -> bool:
    """Whether any arm would have to pass a speed limit, in that group of joints, to set off."""
    columns = [column for column, index in enumerate(trajectory.indices) if index in group]
    indices = [trajectory.indices[column] for column in columns]
    part = Trajectory(indices, trajectory.times, trajectory.knots[:, :, columns])
    for link in move.links:
        setpoint, stalled = link.position.copy(), list(link.stalls)
        setpoint[stalled] = move.state.target[stalled]
        try:
            check_start(move.state.model.limits, part, ArmState(link.position, setpoint))
        except GoalError:
            return True
    return False
