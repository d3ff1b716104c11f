"""Damped least squares inside the joint limits: the local half of inverse kinematics."""

import math
from typing import Any, NamedTuple

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.vec import Frame, Vec, add, cross, dot, norm, scale, sub, unit
from cyton_grasp_planner.ik.chain import Chain, tip_and_jacobian
from cyton_grasp_planner.jit import inline, inner, stack_floats

POSE, POSITION = 6, 3
"""How many rows of the tip's error a task keeps."""

_DAMPING = 0.05  # Times the squared error: cautious when far, and Newton's method when near.
_LEAST_DAMPING = 1e-12
_PROGRESS = 0.85  # A step that leaves more than this share of the squared error has stalled.
_STALLS = 2
_STEPS = 60


class Scratch(NamedTuple):
    """Working space for one thread."""

    columns: Floats
    step: Floats
    free: Floats
    trial: Floats

    @classmethod
    def of(cls, chain: Chain) -> "Scratch":
        """Space enough for a chain."""
        size = len(chain.variables)
        return cls(np.empty((size, 6)), np.empty(size), np.empty(size), np.empty(size))


@inline
def copy(source: Floats, target: Floats) -> None:
    """Copy a vector."""
    for i in range(len(source)):
        target[i] = source[i]


@inline
def separation(first: Floats, second: Floats) -> float:
    """The Euclidean distance between two vectors of joint values."""
    total = 0.0
    for i in range(len(first)):
        total += (first[i] - second[i]) ** 2
    return math.sqrt(total)


@inline
def _rotation_between(frame: Frame, target: Frame) -> Vec:
    twice_sine = add(
        add(cross(frame[0], target[0]), cross(frame[1], target[1])), cross(frame[2], target[2])
    )
    twice_cosine = (
        dot(frame[0], target[0]) + dot(frame[1], target[1]) + dot(frame[2], target[2]) - 1
    )
    size = norm(twice_sine)
    if size < 1e-9 and twice_cosine < 0.0:  # Half a turn, which the cross products cannot see.
        first, second = add(frame[0], target[0]), add(frame[1], target[1])
        axis = first if norm(first) > norm(second) else second
        return scale(unit(axis) if norm(axis) > 0.5 else frame[2], math.pi)
    return scale(twice_sine, math.atan2(size, twice_cosine) / max(size, 1e-150))


@inline
def _solve(matrix: Any, right: Any, result: Any) -> None:
    """Solve a positive definite 6x6 system, of which only the lower triangle is read."""
    factor = stack_floats(36)
    for i in range(6):
        for j in range(i + 1):
            total = matrix[6 * i + j]
            for k in range(j):
                total -= factor[6 * i + k] * factor[6 * j + k]
            if j < i:
                factor[6 * i + j] = total * factor[7 * j]
            else:
                factor[7 * i] = 1.0 / math.sqrt(max(total, _LEAST_DAMPING))
        total = right[i]
        for k in range(i):
            total -= factor[6 * i + k] * result[k]
        result[i] = total * factor[7 * i]
    for i in range(5, -1, -1):
        total = result[i]
        for k in range(i + 1, 6):
            total -= factor[6 * k + i] * result[k]
        result[i] = total * factor[7 * i]


@inner
def _advance(chain: Chain, values: Floats, error: Any, damping: float, scratch: Scratch) -> None:
    """Move by `scratch.step`, plus the least motion that then removes the error.

    The joint that would pass its limit the most stops there, and the rest are solved again.
    """
    columns, step, free = scratch.columns, scratch.step, scratch.free
    matrix, force = stack_floats(36), stack_floats(6)
    for a in range(36):
        matrix[a] = 0.0
    for a in range(6):
        matrix[7 * a] = damping
    for i in range(len(values)):
        free[i] = 1.0
        for a in range(6):
            error[a] -= columns[i, a] * step[i]
            for b in range(a + 1):
                matrix[6 * a + b] += columns[i, a] * columns[i, b]
    while True:
        _solve(matrix, error, force)
        worst, excess, stop = -1, 0.0, 0.0
        for i in range(len(values)):
            if free[i] and not chain.variables[i].wraps:
                value = values[i] + step[i]
                for a in range(6):
                    value += columns[i, a] * force[a]
                inside = min(max(value, chain.variables[i].lower), chain.variables[i].upper)
                if abs(value - inside) > excess:
                    worst, excess, stop = i, abs(value - inside), inside
        if worst < 0:
            break
        for a in range(6):
            error[a] -= columns[worst, a] * (stop - values[worst] - step[worst])
            for b in range(a + 1):
                matrix[6 * a + b] -= columns[worst, a] * columns[worst, b]
        values[worst], free[worst] = stop, 0.0
    for i in range(len(values)):
        if free[i]:
            values[i] += step[i]
            for a in range(6):
                values[i] += columns[i, a] * force[a]


@inner
def descend(
    chain: Chain,
    target: Frame,
    rows: int | np.int64,
    tolerance: float,
    values: Floats,
    scratch: Scratch,
) -> bool:
    """Move `values` until the tip is within a tolerance [m and rad] of the target, or it stalls.

    Args:
        chain: The chain.
        target: In the base's frame.
        rows: `POSE`, or `POSITION` to leave the orientation free.
        tolerance: On both the distance and the angle.
        values: Where to begin, and the result. One that wraps may leave its limits; see `unwrap`.
        scratch: Its `step` is a motion to make as far as the task allows; it is zeroed.
    """
    error = stack_floats(6)
    best, stalls, pulled = math.inf, 0, False
    for i in range(len(values)):
        pulled = pulled or scratch.step[i] != 0.0
    for _ in range(_STEPS):
        frame = tip_and_jacobian(chain, values, scratch.columns)
        offset, rotation = sub(target[3], frame[3]), _rotation_between(frame, target)
        if rows == POSITION:
            rotation = (0.0, 0.0, 0.0)
            for i in range(len(values)):
                scratch.columns[i, 3] = scratch.columns[i, 4] = scratch.columns[i, 5] = 0.0
        if not pulled and max(dot(offset, offset), dot(rotation, rotation)) <= tolerance**2:
            return True
        offset = scale(offset, 1.0 / chain.length)
        squared = dot(offset, offset) + dot(rotation, rotation)
        if not pulled:
            stalls += not squared < _PROGRESS * best
            best = min(best, squared)
            if stalls > _STALLS + (4 if best < 1e-4 else 0):
                break
        error[0], error[1], error[2] = offset
        error[3], error[4], error[5] = rotation
        _advance(chain, values, error, _DAMPING * squared + _LEAST_DAMPING, scratch)
        pulled = False
        for i in range(len(values)):
            scratch.step[i] = 0.0
    return False


@inner
def unwrap(chain: Chain, values: Floats, near: Floats) -> None:
    """Give each value that wraps the whole turns that put it inside its limits, nearest `near`."""
    for i in range(len(values)):
        limits = chain.variables[i]
        if limits.wraps:
            value = values[i] + math.tau * math.floor((near[i] - values[i]) / math.tau + 0.5)
            value += math.tau * (int(value < limits.lower) - int(value > limits.upper))
            values[i] = value


@inner
def slide(
    chain: Chain, target: Frame, tolerance: float, values: Floats, near: Floats, scratch: Scratch
) -> None:
    """Use a redundant arm's freedom to bring a solution closer to `near`, with the tip in place."""
    share, distance = 1.0, separation(values, near)
    for _ in range(20):
        copy(values, scratch.trial)
        for i in range(len(values)):
            scratch.step[i] = share * (near[i] - values[i])
        gain = -1.0
        if descend(chain, target, np.int64(POSE), tolerance, scratch.trial, scratch):
            unwrap(chain, scratch.trial, near)
            gain = distance - separation(scratch.trial, near)
        if gain > 0.0:
            copy(scratch.trial, values)
            distance -= gain
        else:
            share /= 3
        if abs(gain) < 1e-5 or share < 0.03:
            return
