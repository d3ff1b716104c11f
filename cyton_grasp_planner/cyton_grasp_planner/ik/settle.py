"""The posture in which a stack of tasks comes to rest, wherever that is."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.ik.solver import IkSolver
from cyton_grasp_planner.ik.stack import Stride, TaskStack
from cyton_grasp_planner.ik.state import State
from cyton_grasp_planner.ik.tasks import Pose, Task

_STRIDE = 0.5  # [rad] The longest step.
_DAMPING = 1e-4
_STEPS, _POLISH = 150, 20
_ALIKE = 1e-3  # Two misses that differ by less than this share are the same.
_LAST_DRAWS = 4  # Random starts, where the plain solver has offered its own.
_PATIENCE = 6  # Steps without gain, after which a target that is not met never will be.


class Settled(NamedTuple):
    """The best posture that was found.

    Attributes:
        posture: (driven,) Inside the joint limits and the margins.
        misses: [m or rad] By how much each task is missed; None for a mere preference.
        met: Whether all of those are within the tolerance.
    """

    posture: Floats
    misses: tuple[float | None, ...]
    met: bool


def settle(
    stack: TaskStack,
    tasks: Sequence[Task],
    start: ArrayLike | None = None,
    *,
    tolerance: float = 1e-6,
    attempts: int = 30,
    seed: int = 0,
) -> Settled:
    """Meet the tasks in order, from `start` and then from seeded random postures.

    The result is a posture, not a way there. Preferences end at a local optimum.

    Raises:
        InputError: A value is malformed, or a task names what is not there.
        NoSolutionError: No posture that was tried could be brought inside the margins.
    """
    if not 0 < tolerance < math.inf or attempts < 1:
        raise InputError(f"tolerance and attempts must be positive, not {tolerance} and {attempts}")
    robot, best, pair = stack.linkage.robot, None, ("", "")
    first = np.clip(stack.state(robot.rest if start is None else start).posture, *robot.limits)
    for posture in islice(_starts(stack, tasks, first, attempts, seed), attempts):
        state = stack.state(posture)
        # Each task joins once those above it are at rest. They then undo what its long steps did.
        state = _rested(stack, tasks[:1], state, tolerance, _STEPS)
        bar = max(tolerance, (1 - _ALIKE) * (best.misses[0] or 0)) if best else math.inf
        if tasks and (tasks[0].equations(state).miss or 0) > bar:
            continue
        for count in range(2, len(tasks) + 1):
            state = _rested(stack, tasks[:count], state, tolerance, _STEPS)
        for count in range(len(tasks) - 1, 0, -1):
            state = _rested(stack, tasks[:count], state, tolerance, _POLISH)
        if breach := stack.too_near(state.posture):
            pair = breach
            continue
        misses = tuple(task.equations(state).miss for task in tasks)
        found = Settled(state.posture, misses, all((miss or 0) <= tolerance for miss in misses))
        if found.met:
            return found
        best = found if best is None or _better(found, best, tolerance) else best
    if best is None:
        raise NoSolutionError(f"In every posture that was tried, {pair[0]} is too near {pair[1]}.")
    return best


def _starts(
    stack: TaskStack, tasks: Sequence[Task], first: Floats, attempts: int, seed: int
) -> Iterator[Floats]:
    linkage, rng = stack.linkage, np.random.default_rng(int(seed) % 2**63)
    robot, fixed = linkage.robot, np.delete(np.arange(len(first)), linkage.free)
    draws = attempts
    yield first
    if tasks and isinstance(top := tasks[0], Pose):  # The plain solver searches far faster.
        solver = IkSolver(robot, top.link, linkage.base)
        if {robot.driven[i].name for i in fixed}.isdisjoint(solver.joints):
            yield from solver.diverse(top.target, first, count=16, seed=seed)
            draws = _LAST_DRAWS
    lower, upper = np.clip(robot.limits, first - math.tau, first + math.tau)
    for _ in range(draws):
        posture = rng.uniform(lower, upper)
        posture[fixed] = first[fixed]
        yield posture


def _rested(
    stack: TaskStack, tasks: Sequence[Task], state: State, tolerance: float, steps: int
) -> State:
    stride = Stride(np.full(len(stack.speeds), _STRIDE), _DAMPING, 0.7, stack.linkage.length / 4)
    least, stalls = math.inf, 0
    for _ in range(steps):
        equations = [task.equations(state) for task in tasks]
        sizes = [math.hypot(*each.error) for each in equations]
        levels = [
            (each.jacobian, each.error / max(size / _STRIDE, 1.0))
            for each, size in zip(equations, sizes, strict=True)
        ]
        last, state = state, stack.advance(tasks, state, levels, stride)[0]
        preferring = bool(tasks) and equations[-1].miss is None
        if np.abs(state.posture - last.posture).max() < (1e-4 if preferring else tolerance / 20):
            break
        if tasks and not preferring:
            stalls, least = 0 if sizes[-1] < 0.998 * least else stalls + 1, min(least, sizes[-1])
            if stalls > _PATIENCE:
                break
    return state


def _better(first: Settled, second: Settled, tolerance: float) -> bool:
    """By the first task that tells them apart."""
    for one, other in zip(first.misses, second.misses, strict=True):
        if one is None or other is None or max(one, other) <= tolerance:
            continue
        if min(one, other) <= tolerance or not math.isclose(one, other, rel_tol=_ALIKE):
            return one < other
    return False
