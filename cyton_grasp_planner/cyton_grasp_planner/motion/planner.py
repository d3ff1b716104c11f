"""Collision-free motion between two postures of a world's arm."""

import math
import threading
import time

import numpy as np
from numpy.typing import ArrayLike

from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_grasp_planner.geometry.arrays import Bools, Floats
from cyton_grasp_planner.ik.chain import chain_to
from cyton_grasp_planner.ik.solver import IkSolver
from cyton_grasp_planner.kinematics.forward import base_pose
from cyton_grasp_planner.model.robot import ArmRoles, Joint, Link, Robot
from cyton_grasp_planner.model.shapes import Box, Shape
from cyton_grasp_planner.model.world import PlacedRobot, World
from cyton_grasp_planner.motion.cell import Work
from cyton_grasp_planner.motion.rrt import Trees, grow, shortened
from cyton_grasp_planner.motion.scene import ArmScene, Held, roles_of
from cyton_grasp_planner.motion.trajectory import Trajectory, rounded, timed, top_speeds

_WIDE_BERTH = 0.01  # [m] Tried first, since a shortened path runs as close as it is allowed to.
_WIDE_ROUNDS = 300
_SLICE = 50  # Rounds between two looks at the clock.
_IK_CHOICES = 32


def plan_motion(
    world: World,
    start: ArrayLike,
    goal: ArrayLike,
    *,
    held: Held | None = None,
    speed: float = 1.0,
    seed: int = 0,
    time_limit: float = 2.0,
    cancel: threading.Event | None = None,
) -> Trajectory:
    """A trajectory for `world.arm` that is proved clear along its whole length.

    It commands the arm's joints, and the hand's only if they move. It may leave a start that merely
    touches something, but the goal must touch nothing.

    Args:
        world: Where everything is.
        start: (driven,) The arm's posture now.
        goal: (driven,) The posture to reach.
        held: The body in the hand, if any.
        speed: A share of the speed and acceleration limits.
        seed: The same seed gives the same trajectory.
        time_limit: [s] When to give up the search.
        cancel: Set it to give up sooner.

    Raises:
        InputError: A value is not finite or is past a limit, or a name is unknown.
        NoSolutionError: An end collides, or no path was found. It names the parts at fault.
    """
    robot = world.arm.robot
    first, last = checked_posture(robot, start), checked_posture(robot, goal)
    top_speeds(robot, speed)
    if not time_limit > 0:
        raise InputError(f"time_limit must be a positive number of seconds, not {time_limit}")
    deadline = time.monotonic() + time_limit
    scene = ArmScene(world, held)
    arm, moved = arm_mask(robot), first != last
    if not moved.any():
        return timed(robot, [first[None]], joint_names(robot, arm))
    commanded = moved | arm if (moved & arm).any() else moved
    check_start(scene, first)
    if pair := scene.collision(last):
        raise NoSolutionError(f"The goal is in collision: {pair[0]} touches {pair[1]}.")

    low, high = np.minimum(first, last), np.maximum(first, last)
    room = np.pi * (commanded & arm)
    bounds = np.clip([low - room, high + room], *robot.limits)
    seed = int(seed) % 2**63
    attempts = (
        (scene.eased(first, last, _WIDE_BERTH), _WIDE_ROUNDS),
        (scene.eased(first, last), math.inf),
    )
    for scene, rounds in attempts:
        trees = Trees.between(scene.cell, bounds)
        if (path := _search(scene, trees, seed, rounds, deadline, cancel)) is not None:
            break
    else:
        blocker = scene.names(int(trees.blocks.argmax())) if trees.blocks.any() else None
        blocker = blocker or scene.obstruction([first, last])
        cause = f": {blocker[0]} is blocked by {blocker[1]}" if blocker else ""
        raise NoSolutionError(f"No path was found within {time_limit:g} s{cause}.")
    legs = rounded(robot, path, lambda bend: scene.obstruction(bend) is None)
    return timed(robot, legs, joint_names(robot, commanded), speed)


def solve_clear(
    world: World,
    world_from_tip: Floats,
    start: ArrayLike,
    *,
    tip: str | None = None,
    held: Held | None = None,
    seed: int = 0,
) -> Floats:
    """A posture of `world.arm`, near `start`, that puts a link at a pose and touches nothing.

    Raises:
        NoSolutionError: The pose is out of reach, or collides in every posture that was found.
    """
    solver = IkSolver(world.arm.robot, tip, base_pose(world, world.arm.name))
    scene = ArmScene(world, held)
    nearest = solver.nearest(world_from_tip, start, seed=seed)
    if nearest is None:
        raise NoSolutionError(f"No posture inside the joint limits puts {solver.tip} at that pose.")
    if (pair := scene.collision(nearest)) is None:
        return nearest
    for posture in solver.solutions(world_from_tip, start, count=_IK_CHOICES, seed=seed):
        if scene.collision(posture) is None:
            return np.asarray(posture)
    raise NoSolutionError(f"With {solver.tip} at that pose, {pair[0]} touches {pair[1]}.")


def checked_posture(robot: Robot, values: ArrayLike) -> Floats:
    """A posture as an array; raises `InputError`, naming any joint that is past its limits."""
    return robot.posture(np.asarray(values, dtype=float).ravel())


def arm_mask(robot: Robot) -> Bools:
    """(driven,) Which joints move the tool, as against the fingers."""
    return np.isin(np.arange(len(robot.driven)), chain_to(robot, roles_of(robot).tool).drivers)


def joint_names(robot: Robot, mask: Bools) -> list[str]:
    """The names of the driven joints that a mask selects."""
    return [joint.name for joint, chosen in zip(robot.driven, mask, strict=True) if chosen]


def check_start(scene: ArmScene, start: Floats) -> None:
    """Raise `NoSolutionError` if two things overlap by more than a contact does."""
    if scene.collision(start) and (pair := scene.eased(start, start).obstruction([start])):
        raise NoSolutionError(f"The arm starts in collision: {pair[0]} is inside {pair[1]}.")


def check_cancel(cancel: threading.Event | None) -> None:
    """Raise `NoSolutionError` if the caller has given up."""
    if cancel is not None and cancel.is_set():
        raise NoSolutionError("Planning was cancelled.")


def _search(
    scene: ArmScene,
    trees: Trees,
    seed: int,
    rounds: float,
    deadline: float,
    cancel: threading.Event | None,
) -> Floats | None:
    cell, work, turn = scene.cell, Work.of(scene.cell), 0
    if scene.obstruction(cell.ends) is None:
        return cell.ends
    while turn < rounds and not trees.full and (turn == 0 or time.monotonic() < deadline):
        check_cancel(cancel)
        if grow(cell, trees, seed, turn, turn + _SLICE, work):
            return shortened(cell, trees.path(), seed)
        turn += _SLICE
    return None


def warm_up() -> None:
    """Compile the motion planner's kernels."""
    links = Link("base"), Link("tool", (Shape(Box((0.1, 0.1, 0.1))),))
    slider = Joint("slider", "prismatic", "base", "tool", lower=0.0, upper=1.0)
    robot = Robot("slider", links, (slider,), ArmRoles("tool", "tool", {}))
    scene = ArmScene(World((PlacedRobot("arm", robot),))).eased(np.zeros(1), np.ones(1))
    trees = Trees.between(scene.cell, scene.cell.ends)
    grow(scene.cell, trees, 0, 0, 1, Work.of(scene.cell))
    scene.obstruction(shortened(scene.cell, trees.path(), 0))
