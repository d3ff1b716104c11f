"""Commands, single or streamed. A clear line is taken at once, and anything else is planned."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.motion.planner import solve_clear
from cyton_sim_bridge.mirror import glide, travel
from cyton_sim_bridge.mirror.clearance import check_path, is_clear
from cyton_sim_bridge.mirror.link import ArmLink
from cyton_sim_bridge.mirror.model import ArmModel
from cyton_sim_bridge.mirror.move import Move, Steps
from cyton_sim_bridge.mirror.outcome import Ending, MoveError
from cyton_sim_bridge.mirror.routes import with_load
from cyton_sim_bridge.mirror.scene import Scene

_SHORT = 0.15  # s at full speed. A move this short is a step of a stream, and gets no detour.
_LAG = 0.3  # s that the arms get to catch up with their last step, before they get a proper goal.


def command_joints(move: Move, values: Mapping[int, float]) -> Steps[str]:
    """Set some joints' targets, even with no arm driven, and send the driven arms after it."""
    state, model = move.state, move.state.model
    under_way = any(other.to_target and other.joints & values.keys() for other in move.others)
    if under_way and travel.same(state.target, values):
        # A command that is sent over and over must not start its move over and over.
        raise MoveError(Ending.BUSY, "the arms are already on their way there")
    joints = travel.free_joints(move, set(values))
    goal = state.target.copy()
    goal[list(values)] = list(values.values())
    walkers = travel.movers(move, goal, model.arm_joints, joints)
    if not move.links or not (yield from _lines_are_clear(move, walkers, goal)):
        remarks = yield from travel.travel(move, values, joints)
    else:
        walkers = [link for link in walkers if link in move.links]
        grippers = travel.movers(move, goal, model.hand_joints, joints)
        yield from _glide(move, walkers, grippers, goal, list(values))
        joints = sorted(move.joints)
        remarks = yield from travel.travel(move, {}, joints)
    yield from move.settle(joints)
    return "; ".join(remarks)


def command_pose(move: Move, world_from_tool: Floats) -> Steps[str]:
    """Command the nearest collision-free posture that puts the tool at a pose."""
    state, model = move.state, move.state.model
    near = travel.with_widest_hand(move, state.target)
    solve = partial(model.nearby, world_from_tool, near)
    posture = solve() if move.host.guard.ready(state.scene) else (yield from move.compute(solve))
    if posture is None or model.seconds_apart(posture, near, model.arm_joints) > _SHORT:
        scene = yield from travel.planning_scene(move, state.target)
        posture = yield from move.compute(
            partial(solve_clear, scene.world, world_from_tool, near, held=scene.held)
        )
    return (yield from command_joints(move, {i: posture[i] for i in model.arm_joints}))


def _lines_are_clear(move: Move, links: Sequence[ArmLink], goal: Floats) -> Steps[bool]:
    """Whether every arm can go straight. Raises `NoSolutionError` for a short step that cannot."""
    state, model = move.state, move.state.model
    if not links or not state.settings.check_collisions:
        return True
    end = travel.with_widest_hand(move, goal)
    starts = [model.with_hand(glide.origin(state, link), end) for link in links]
    if all(move.host.guard.clears(state.scene, start, end) for start in starts):
        return True
    grip = travel.gripping(move, goal)
    return (yield from move.compute(partial(_check_lines, model, state.scene, grip, starts, end)))


def _check_lines(
    model: ArmModel, scene: Scene, grip: Floats, starts: Sequence[Floats], end: Floats
) -> bool:
    scene = with_load(model, scene, grip)
    for start in starts:
        if model.seconds_apart(start, end, model.arm_joints) <= _SHORT:
            check_path(model, scene, np.array([start, end]), grasping=False)
        elif not is_clear(scene, start, end):
            return False
    return True


def _glide(
    move: Move, walkers: list[ArmLink], grippers: list[ArmLink], goal: Floats, named: list[int]
) -> Steps[None]:
    state, model = move.state, move.state.model
    going = [link for link in walkers if not glide.step_toward(state, link, goal)]
    times = [glide.send_hand(state, link, goal) for link in grippers]
    times += [
        model.seconds_apart(link.position, goal, model.arm_joints) / state.settings.speed
        for link in walkers
    ]
    taken = model.arm_joints * bool(walkers) + model.hand_joints * bool(grippers)
    move.send({}, taken, max(times, default=0.0))
    commanded = sorted({*taken, *named})
    state.set_target(commanded, goal[commanded])
    move.to_target = True

    began = stepped = state.now
    while going:
        yield from move.watch(going[0])
        going = [link for link in going if link in move.links]
        if state.now - stepped >= glide.RENEWAL - 1e-3:
            stepped = state.now
            going = [link for link in going if not glide.step_toward(state, link, goal)]
    due = max([began + max(times, default=0.0), *(a.step.ends for a in walkers if a.step)])
    while state.now < due or (state.now < due + _LAG and move.shortfall(taken)):
        yield from move.watch(move.links[0])
