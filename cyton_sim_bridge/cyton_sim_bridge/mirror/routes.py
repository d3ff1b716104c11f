"""Finding each arm's way to a posture. This is slow work, for a worker thread."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.motion.planner import plan_motion
from cyton_grasp_planner.motion.scene import ArmScene
from cyton_grasp_planner.motion.trajectory import Trajectory, timed
from cyton_hw_driver.following.goal import Waypoint
from cyton_sim_bridge.mirror.model import ArmModel
from cyton_sim_bridge.mirror.scene import Edit, Scene

_TOGETHER = 0.03  # s at full speed. Postures this near share a route; followers bridge the gap.
_ON_LINE = 1e-6  # rad


@dataclass(frozen=True, eq=False)
class Route:
    """A collision-free way from the posture `start`, for the joints outside the hand.

    Attributes:
        start: A whole posture.
        points: The timed waypoints.
        straight: Whether they lie on one line.
    """

    start: Floats
    points: list[Waypoint]
    straight: bool


def with_load(model: ArmModel, scene: Scene, posture: Floats) -> Scene:
    """The scene with any loose body that the fingers close on at `posture` taken as held.

    Otherwise an arm that was told to grip, with no word to the scene, could not move again.
    """
    opened = posture.copy()
    opened[model.hand_joints] = model.robot.rest[model.hand_joints]
    if scene.held or np.array_equal(opened, posture):
        return scene
    checker = ArmScene(scene.world)
    closed_on = set(checker.collision(posture) or ()) - set(checker.collision(opened) or ())
    loose = [body.name for body in scene.world.bodies if body.name in closed_on and not body.fixed]
    return scene.edited(Edit(hold=loose), model.tool_pose(posture))


def find_routes(
    model: ArmModel,
    scene: Scene,
    starts: Mapping[str, Floats],
    goal: Floats,
    speed: float,
    cancel: threading.Event,
) -> dict[str, Route]:
    """A route to `goal` from each of `starts`, with the hand as it is in `goal` throughout.

    Raises:
        NoSolutionError: The goal collides or there is no way to it; it names the pair at fault.
    """
    joints = model.arm_joints
    routes: dict[str, Route] = {}
    for name, posture in starts.items():
        shared = (r for r in routes.values() if together(model, r.start, posture))
        if (route := next(shared, None)) is None:
            start = goal.copy()
            start[joints] = posture[joints]
            path = plan_motion(
                scene.world, start, goal, held=scene.held, speed=speed, cancel=cancel
            )
            route = _route(model, start, path)
        routes[name] = route
    return routes


def straight_routes(
    model: ArmModel, starts: Mapping[str, Floats], goal: Floats, speed: float
) -> dict[str, Route]:
    """The line to `goal` from each of `starts`, whatever is in the way."""
    names = [model.names[index] for index in model.arm_joints]
    routes = {}
    for name, posture in starts.items():
        start = model.with_hand(posture, goal)
        line = timed(model.robot, [np.linspace(start, goal, 25)], names, speed)
        routes[name] = _route(model, start, line)
    return routes


def together(model: ArmModel, first: Floats, second: Floats) -> bool:
    """Whether a route from one posture also serves an arm in the other."""
    return model.seconds_apart(first, second, model.arm_joints) <= _TOGETHER


def _route(model: ArmModel, start: Floats, path: Trajectory) -> Route:
    positions = np.tile(start, (len(path.times), 1))
    velocities = np.zeros_like(positions)
    columns = [model.names.index(name) for name in path.joint_names]
    positions[:, columns], velocities[:, columns] = path.positions, path.velocities
    positions, velocities = positions[:, model.arm_joints], velocities[:, model.arm_joints]
    offsets = positions - positions[0]
    direction = offsets[-1] / (np.linalg.norm(offsets[-1]) or 1.0)
    straight = np.abs(offsets - np.outer(offsets @ direction, direction)).max() <= _ON_LINE
    rows = zip(path.times.tolist(), positions.tolist(), velocities.tolist(), strict=True)
    return Route(start, [Waypoint(*row) for row in rows], bool(straight))
