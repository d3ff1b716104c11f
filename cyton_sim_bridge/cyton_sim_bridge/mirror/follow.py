"""A given trajectory, followed by each driven arm and by the target."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_hw_driver.following.backend import ArmState
from cyton_hw_driver.following.goal import Goal, GoalError
from cyton_hw_driver.following.motion import Motion
from cyton_hw_driver.following.validation import Trajectory, check_goal, check_start
from cyton_sim_bridge.mirror.clearance import check_path
from cyton_sim_bridge.mirror.model import ArmModel
from cyton_sim_bridge.mirror.move import Move, Steps
from cyton_sim_bridge.mirror.routes import together, with_load
from cyton_sim_bridge.mirror.scene import Scene
from cyton_sim_bridge.mirror.travel import gripping, travel, with_widest_hand

_USUAL_LATENESS = 3.0  # s that an arm allows a goal that names no `goal_time_tolerance`.
_MOST_LATENESS = 60.0  # s allowed to a goal that asks for no limit.
_CHORD = 0.02  # s of a curve that is checked as a line ...
_MOST_CHORDS = 64  # ... unless one segment would need more.


def follow(move: Move, goal: Goal) -> Steps[str]:
    """Send one goal to each driven arm, after bringing any that is too far off to its start."""
    trajectory, starts_at = check_goal(move.state.model.limits, goal), move.state.now + goal.delay
    yield from move.begin()
    return (yield from run(move, goal, trajectory, starts_at))


def run(move: Move, goal: Goal, trajectory: Trajectory, starts_at: float) -> Steps[str]:
    """The rest of `follow`, for a move that has begun. It sets off no sooner than `starts_at`."""
    state, model, joints = move.state, move.state.model, trajectory.indices
    start = _start(move, trajectory)
    groups = (model.arm_joints, model.hand_joints)
    late = [index for group in groups if _is_late(move, trajectory, group) for index in group]
    # An arm that is apart but has time makes its own way to the first point, which is another path.
    apart = [a.position for a in move.links if not together(model, a.position, start)]
    starts = [start] if set(late) & set(model.arm_joints) else [start, *map(model.clamp, apart)]
    if not set(joints) & set(model.hand_joints):
        starts = [model.with_hand(each, with_widest_hand(move, state.target)) for each in starts]
    yield from check(move, goal, trajectory, starts, gripping(move, state.target))
    if late:
        yield from travel(move, {index: start[index] for index in joints if index in late}, late)
        move.to_target = False

    goal = replace(goal, delay=max(starts_at - state.now, 0.0))
    # Two paths that were each checked alone could collide if they ran side by side.
    taken = {index for group in groups if set(group) & set(joints) for index in group}
    move.send({link: [goal] for link in move.links}, taken)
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


def check(
    move: Move, goal: Goal, trajectory: Trajectory, starts: Sequence[Floats], grip: Floats
) -> Steps[None]:
    """Raise `NoSolutionError` if a trajectory collides, from any of `starts`.

    Fingers alone are meant to run into things. What they close on at the posture `grip` is carried.
    """
    state, model = move.state, move.state.model
    if state.settings.check_collisions and set(trajectory.indices) & set(model.arm_joints):
        scene = move.scene or state.scene
        yield from move.compute(partial(_check, model, scene, goal, trajectory, starts, grip))


def _check(
    model: ArmModel,
    scene: Scene,
    goal: Goal,
    trajectory: Trajectory,
    starts: Sequence[Floats],
    grip: Floats,
) -> None:
    scene, goal = with_load(model, scene, grip), replace(goal, delay=0.0)
    times, before = [], 0.0
    for time in trajectory.times.tolist():
        curved = trajectory.knots.shape[1] > 1
        count = min(max(math.ceil((time - before) / _CHORD), 1), _MOST_CHORDS) if curved else 1
        times += [before + (time - before) * (n + 1) / count for n in range(count)]
        before = time
    for start in starts:
        at_rest = ArmState(start, start), np.zeros_like(start)
        motion = Motion(model.limits, goal, trajectory, *at_rest, now=0.0)
        path = np.tile(start, (len(times) + 1, 1))
        for row, time in zip(path[1:], times, strict=True):
            motion.advance(time)
            row[trajectory.indices] = motion.desired
        check_path(model, scene, path, grasping=True)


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
