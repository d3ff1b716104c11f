"""A short path between two postures, proved clear."""

import itertools
import threading
import time
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_grasp_planner.geometry.arrays import Bools, Floats, frozen
from cyton_grasp_planner.ik.chain import chain_to
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.motion.edges import DOUBTED, Rules
from cyton_grasp_planner.motion.pairs import CLEARANCE
from cyton_grasp_planner.motion.proof import Bench
from cyton_grasp_planner.motion.rrt import Trees, search
from cyton_grasp_planner.motion.scene import ArmScene, roles_of
from cyton_grasp_planner.motion.upright import Upright

WIDE_BERTH = 0.01
"""[m] Tried first, since a shortened path runs as close as it is allowed to."""

SHORTCUTS = 30

_STRIDE, _LEANING_STRIDE = 1.0, 0.3  # [rad] An edge between upright postures sags by the square.
_SLICE = 250  # Rounds between two looks at the clock.
_FREE = np.array([[0.0, 0, 1], [0, 0, 1], [-1, 0, 0]])
_CUSHION, _SQUEEZE = -0.03, 0.2  # See `search`'s give.
_ROUNDS = 2000  # Of a first attempt. Starting afresh cures most bad luck.
_FARTHEST = 1000.0  # [rad or m] A longer edge could not be proved within a time limit.
_DEARER = 4  # An attempt on the true shapes gets this many times fewer rounds, as each is slower.


@dataclass(frozen=True)
class Budget:
    """When to give up.

    Attributes:
        seconds: From when it is made.
        cancel: Set it to give up sooner.
        began: [s] By `time.monotonic`.
    """

    seconds: float = 2.0
    cancel: threading.Event | None = None
    began: float = field(default_factory=time.monotonic)

    def __post_init__(self) -> None:
        if not self.seconds > 0:
            raise InputError(f"time_limit must be a positive number of seconds, not {self.seconds}")

    def spent(self, share: float = 1.0) -> bool:
        """Whether that share of the time has gone; raises `NoSolutionError` on a cancel."""
        check_cancel(self.cancel)
        return time.monotonic() > self.began + share * self.seconds


def find_path(
    scene: ArmScene,
    start: Floats,
    goal: Floats,
    *,
    seed: int = 0,
    budget: Budget | None = None,
    berth: float = WIDE_BERTH,
    shortcuts: int = SHORTCUTS,
    upright: Upright | None = None,
    attempts: int | None = None,
) -> tuple[Floats, ArmScene]:
    """Waypoints (n, driven) whose straight moves are proved clear, and the scene that they are in.

    Args:
        scene: What to avoid.
        start: (driven,) Inside the joint limits. It may merely touch something.
        goal: (driven,) Likewise, but it must touch nothing.
        seed: The same seed gives the same path.
        budget: When to give up.
        berth: [m] The margin from obstacles, if a short search finds a path that keeps it.
        shortcuts: How many to try. Needless waypoints are dropped in any case.
        upright: How far the tool may lean.
        attempts: The most fresh starts to make; by default, as many as the budget allows.

    Raises:
        InputError: A joint without limits would go absurdly far.
        NoSolutionError: An end collides, or no path was found. It names the parts at fault.
    """
    if (travel := np.abs(goal - start)).max() > _FARTHEST:
        raise InputError(
            f"{scene.robot.driven[travel.argmax()].name} would move by {travel.max():g} rad or m, "
            f"and one move takes at most {_FARTHEST:g}"
        )
    robot, budget, eased = scene.robot, budget or Budget(), scene.eased(start, goal, berth)
    if eased.touches:
        check_start(scene, start)
        check_goal(scene, goal)
    room = np.pi * (commanded(robot, start, goal) & arm_mask(robot))
    bounds = np.empty((2, len(start)))
    np.maximum(np.minimum(start, goal) - room, robot.limits[0], out=bounds[0])
    np.minimum(np.maximum(start, goal) + room, robot.limits[1], out=bounds[1])
    pairs, outline = len(scene.cell.pairs), scene.outline
    leaning = upright.for_search(goal) if upright else _FREE
    rules = Rules(np.empty(pairs), np.zeros(pairs, dtype=np.int64), leaning)
    stride = _LEANING_STRIDE if upright else _STRIDE
    for attempt in itertools.islice(itertools.count(), attempts):
        if attempt == 1 and berth > CLEARANCE:
            eased = scene.eased(start, goal)
        rounds = _ROUNDS << min(attempt // 2, 6)
        bench, trees = Bench.of(eased.cell, outline), Trees.within(bounds, 512 * rounds // _ROUNDS)
        give = _CUSHION if attempt < 2 else 0.0
        if attempt % 3 == 2:  # Every edge is proved on the true shapes, so it fits where they do.
            bench.groups[:], give, rounds = DOUBTED, _SQUEEZE, rounds // _DEARER
        given = eased.cell, outline, bench, rules, trees, (int(seed) + attempt * 2**40) % 2**63
        for turn in range(0, rounds, _SLICE):
            if budget.spent(1.0 if attempt else 0.25) and (turn or attempt > 1):
                break
            if size := search(*given, turn, turn + _SLICE, shortcuts, stride, give):
                return trees.path[:size].copy(), eased
        if attempt and budget.spent():
            break
    blocker = scene.names(int(rules.blocks.argmax())) if rules.blocks.any() else None
    blocker = blocker or eased.obstruction([start, goal])
    cause = f": {blocker[0]} is blocked by {blocker[1]}" if blocker else ""
    kind = " that keeps the tool upright" if upright else ""
    raise NoSolutionError(f"No path{kind} was found within {budget.seconds:g} s{cause}.")


@lru_cache(maxsize=64)
def arm_mask(robot: Robot) -> Bools:
    """(driven,) Which joints move the tool, as against the fingers."""
    drivers = chain_to(robot, roles_of(robot).tool).drivers
    return frozen(np.isin(np.arange(len(robot.driven)), drivers), bool)


def commanded(robot: Robot, start: Floats, goal: Floats) -> Bools:
    """(driven,) The joints that a move names: the arm's, unless only others move, and those."""
    arm, moved = arm_mask(robot), start != goal
    return moved if moved.any() and not (moved & arm).any() else moved | arm


def check_start(scene: ArmScene, start: Floats) -> None:
    """Raise `NoSolutionError` if two things overlap by more than a contact does."""
    if scene.collision(start) and (pair := scene.eased(start, start).obstruction([start])):
        raise NoSolutionError(f"The arm starts in collision: {pair[0]} is inside {pair[1]}.")


def check_goal(scene: ArmScene, goal: Floats) -> None:
    """Raise `NoSolutionError` if two things touch."""
    if pair := scene.collision(goal):
        raise NoSolutionError(f"The goal is in collision: {pair[0]} touches {pair[1]}.")


def check_cancel(cancel: threading.Event | None) -> None:
    """Raise `NoSolutionError` if the caller has given up."""
    if cancel is not None and cancel.is_set():
        raise NoSolutionError("Planning was cancelled.")
