"""Carries the state of a simulation over into a model that has been compiled anew."""

import numpy as np

from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.model.world import World
from cyton_grasp_planner.physics.builder import Compiled
from cyton_grasp_planner.physics.motors import Motors

_Stage = tuple[World, Compiled, Motors]


def carry_state(before: _Stage, after: _Stage) -> set[str]:
    """Copy what `Physics.change` says carries on. Return the bodies and robots placed afresh."""
    (old_world, old, old_motors), (world, new, motors) = before, after
    motors.data.time = old_motors.data.time

    def copy(source: int, sink: int) -> None:
        was, now = old_motors.data.joint(source), motors.data.joint(sink)
        now.qpos, now.qvel, now.qacc_warmstart = was.qpos, was.qvel, was.qacc_warmstart

    moved = set()
    for body in world.bodies:
        if body not in old_world.bodies:
            moved.add(body.name)
        elif not body.fixed:
            copy(old.free_joint(body.name), new.free_joint(body.name))

    robots = {placed.name: placed.robot for placed in old_world.robots}
    sources, sinks = [], []
    for placed in world.robots:
        name, robot = placed.name, placed.robot
        if placed not in old_world.robots or (placed.mount and placed.mount[0] in moved):
            moved.add(name)
        elif name in old.bases and name in new.bases:
            for pair in zip(old.bases[name], new.bases[name], strict=True):
                copy(old.model.actuator_trnid[pair[0], 0], new.model.actuator_trnid[pair[1], 0])
        if name in robots:
            for source, sink in _shared(robots[name], robot, "moving"):
                copy(old.joints[name][source], new.joints[name][sink])
            for source, sink in _shared(robots[name], robot, "driven"):
                sources.append(old.servos[name][source])
                sinks.append(new.servos[name][sink])

    motors.take_over(old_motors, np.array(sources, np.int64), np.array(sinks, np.int64))
    return moved


def _shared(old: Robot, new: Robot, kind: str) -> list[tuple[int, int]]:
    """The index in each robot of the `moving` or `driven` joints that both have."""
    places = {joint: index for index, joint in enumerate(getattr(old, kind))}
    return [(places[j], index) for index, j in enumerate(getattr(new, kind)) if j in places]
