"""Point-to-point moves: each driven arm goes from wherever it is to one posture."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_hw_driver.following.goal import Goal, Tolerance, Waypoint
from cyton_sim_bridge.mirror.link import ArmLink
from cyton_sim_bridge.mirror.move import Move, Steps
from cyton_sim_bridge.mirror.outcome import Ending, MoveError
from cyton_sim_bridge.mirror.routes import (
    Route,
    find_routes,
    straight_routes,
    together,
    with_load,
)
from cyton_sim_bridge.mirror.scene import Scene
from cyton_sim_bridge.mirror.state import MirrorState

_SAME = 1e-6  # rad or m between two targets that are one.
_SHORTEST = 0.02  # s for any move.
_DRIFT = 0.08  # s at full speed that an arm may be from its route's start, having moved meanwhile.
_HALTING = 0.2  # s for a halted arm to stand still and say so.
_NO_HURRY = 3600.0  # s of lateness allowed to an arm: the mirror keeps the time itself.


def go_to_target(move: Move, values: Mapping[int, float]) -> Steps[str]:
    """Set some joints' targets, and end when each driven arm is within tolerance on all joints."""
    yield from move.begin()
    joints = free_joints(move, {*values, *move.state.model.arm_joints})
    remarks = yield from travel(move, values, joints)
    every = range(len(move.state.target))
    yield from move.rest(move.state.coasting_time(every))  # Or any arm would be at its target.
    yield from move.settle(every)
    return "; ".join(remarks)


def grip(move: Move, gap: float) -> Steps[str]:
    """Move the gripper alone, unplanned: it is meant to run into things."""
    model = move.state.model
    if len(model.hand_joints) != 1:
        raise InputError(f"this hand has {len(model.hand_joints)} driven joints, not one gap")
    values = model.check([model.names[model.hand_joints[0]]], [gap])
    yield from move.begin()
    remarks = yield from travel(move, values, model.hand_joints)
    yield from move.settle(model.hand_joints)
    return "; ".join(remarks)


def free_joints(move: Move, named: set[int]) -> list[int]:
    """The joints of the arm and of the hand, but for a group that is unnamed and otherwise busy."""
    groups = (move.state.model.arm_joints, move.state.model.hand_joints)
    claimed = {index for group in groups if named.intersection(group) for index in group}
    busy = {index for other in move.others if not other.joints & claimed for index in other.joints}
    return [index for group in groups if not busy.intersection(group) for index in group]


def movers(move: Move, goal: Floats, group: list[int], joints: Sequence[int]) -> list[ArmLink]:
    """The arms that must move a group of joints to reach `goal`, if it is among `joints`."""
    state = move.state
    if not group or not set(group) <= set(joints):
        return []
    changed = not same(state.target, {index: goal[index] for index in group})
    if changed or any(other.joints.intersection(group) for other in move.others):
        return list(move.links)
    return [link for link in move.links if link.shortfall(goal, state.settings, group)]


def travel(move: Move, values: Mapping[int, float], joints: Sequence[int]) -> Steps[list[str]]:
    """Change the target by `values`, and bring those of `joints` there that are not there yet.

    Nothing changes until every arm has a collision-free route. Returns the arms' remarks.
    """
    state, model = move.state, move.state.model
    goal = state.target.copy()
    goal[list(values)] = list(values.values())

    walkers = movers(move, goal, model.arm_joints, joints)
    grippers = movers(move, goal, model.hand_joints, joints)
    goals: dict[ArmLink, list[Goal]] = {link: [] for link in move.links}
    if walkers:
        for link, points in (yield from _plan(move, walkers, goal)).items():
            goals[link].append(goal_for(state, model.arm_joints, points))
    elif not move.links and values.keys() & model.arm_joints:
        yield from _find_routes(move, {"target": state.target}, goal)
    for link in grippers:
        point = _straight(state, grippers, goal, model.hand_joints)
        goals[link].append(goal_for(state, model.hand_joints, [point]))

    taken = model.arm_joints * bool(walkers) + model.hand_joints * bool(grippers)
    move.send(goals, taken)
    commanded = sorted({*taken, *values})
    state.set_target(commanded, goal[commanded])
    move.to_target = True
    return (yield from move.arrive())


def _plan(move: Move, links: list[ArmLink], goal: Floats) -> Steps[dict[ArmLink, list[Waypoint]]]:
    state, model, joints = move.state, move.state.model, move.state.model.arm_joints
    for _ in range(2):
        moving = any(other.joints.intersection(joints) for other in move.others)
        starts = {link.name: model.clamp(link.position) for link in links}
        for name, start in starts.items():
            # A servo under load stands a little off its setpoint; starting there would dip.
            if not moving and together(model, start, state.target):
                starts[name] = state.target
        routes = yield from _find_routes(move, starts, goal)
        if all(
            model.seconds_apart(link.position, routes[link.name].start, joints) <= _DRIFT
            and (routes[link.name].straight or not moving)
            for link in links
        ):
            if moving:  # A timed route begins at rest, so a stream of them would never get going.
                return {link: [_straight(state, links, goal, joints)] for link in links}
            return {link: routes[link.name].points for link in links}
        move.take(joints)
        yield from move.rest(_HALTING)
    raise MoveError(Ending.BUSY, "an arm keeps moving, by commands that do not pass the mirror")


def _find_routes(move: Move, starts: dict[str, Floats], goal: Floats) -> Steps[dict[str, Route]]:
    state = move.state
    posture, speed = with_widest_hand(move, goal), state.settings.speed
    if not state.settings.check_collisions:
        line = partial(straight_routes, state.model, starts, posture, speed)
        return (yield from move.compute(line))
    scene = yield from planning_scene(move, goal)
    work = partial(find_routes, state.model, scene, starts, posture, speed, move.ended)
    return (yield from move.compute(work))


def planning_scene(move: Move, goal: Floats) -> Steps[Scene]:
    """The move's scene, with whatever the fingers grip on the way to `goal` taken as held."""
    scene = move.scene or move.state.scene
    work = partial(with_load, move.state.model, scene, gripping(move, goal))
    return (yield from move.compute(work))


def gripping(move: Move, goal: Floats) -> Floats:
    """The present posture, with the fingers as tight as they will stay on the way to `goal`."""
    state = move.state
    posture = state.real.position if move.scene else state.posture_in_scene
    return state.model.with_hand(posture, np.maximum(state.target, goal))


def with_widest_hand(move: Move, posture: Floats) -> Floats:
    """The posture with the gripper as wide as it is, on any arm, or is about to be."""
    model = move.state.model
    widest = model.clamp(np.max([posture, *(link.position for link in move.links)], axis=0))
    widest[model.arm_joints] = posture[model.arm_joints]
    return widest


def _straight(
    state: MirrorState, links: Sequence[ArmLink], goal: Floats, joints: list[int]
) -> Waypoint:
    """The one waypoint that the farthest of the arms can reach in time."""
    starts = [link.position for link in links]
    # A stalled gripper's setpoint, from which it will start, is the old target.
    starts += [state.target for link in links if link.stalls.keys() & joints]
    seconds = max(state.model.seconds_apart(start, goal, joints) for start in starts)
    return Waypoint(max(seconds / state.settings.speed, _SHORTEST), goal[joints].tolist())


def goal_for(state: MirrorState, joints: list[int], points: Sequence[Waypoint]) -> Goal:
    """A goal with the mirror's tolerances, and no time limit of its own."""
    tolerances = state.model.tolerances(state.settings)
    given = {state.model.names[index]: Tolerance(float(tolerances[index])) for index in joints}
    return Goal(list(given), points, goal_tolerance=given, goal_time_tolerance=_NO_HURRY)


def same(posture: Floats, values: Mapping[int, float]) -> bool:
    """Whether a posture has those values already."""
    return all(abs(posture[index] - value) <= _SAME for index, value in values.items())
