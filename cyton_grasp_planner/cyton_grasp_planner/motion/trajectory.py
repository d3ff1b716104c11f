"""Turns a path into a trajectory that keeps to the joints' speed and acceleration limits."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats, Ints, frozen
from cyton_grasp_planner.model.robot import Robot

RAMP = 0.25
"""[s] How long a joint takes to reach its top speed. URDF has no acceleration limit."""

_DEFAULT_SPEEDS = {"revolute": 1.0, "prismatic": 0.1}  # For a joint with no limit of its own.
_SPACING = 0.025  # [s] Between samples, at top speed.
_BEND = 16  # Chords in a rounded corner.
_STILL = 1e-9
_REFINEMENTS = 8
_TOLERABLE = 1.03  # An excess over the limits that is cheaper to mend by slowing the whole leg.


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Samples of a motion from rest to rest.

    The motion is the cubics through them, as a trajectory follower makes those from positions and
    velocities. They are what is proved clear and kept within the limits.

    Attributes:
        joint_names: The joints that it commands; the others are left alone.
        times: (n,) [s] Rising from 0. A motion that goes nowhere has one sample.
        positions: (n, joints) [rad or m].
        velocities: (n, joints) [rad/s or m/s].
    """

    joint_names: tuple[str, ...]
    times: Floats
    positions: Floats
    velocities: Floats

    @property
    def duration(self) -> float:
        """[s]."""
        return float(self.times[-1])

    @property
    def final(self) -> dict[str, float]:
        """Where each of its joints ends."""
        return dict(zip(self.joint_names, self.positions[-1].tolist(), strict=True))

    def sample(self, times: Floats) -> Floats:
        """(3, m, joints) Position, velocity and acceleration at times [s], or the nearest end."""
        if len(self.times) < 2:
            return np.array([1.0, 0, 0])[:, None, None] * np.tile(self.positions, (len(times), 1))
        times = np.clip(times, self.times[0], self.times[-1])
        index = (np.searchsorted(self.times, times, side="right") - 1).clip(0, len(self.times) - 2)
        return self._along(index, (times - self.times[index]) / np.diff(self.times)[index])

    def sweep(self, count: int) -> Floats:
        """(3, cubics, count, joints) The same, evenly along each cubic from end to end."""
        return self._along(np.arange(len(self.times) - 1)[:, None], np.linspace(0, 1, count)[None])

    def stretched(self, factor: float) -> "Trajectory":
        """The same path, taking `factor` times as long."""
        times, velocities = frozen(self.times * factor), frozen(self.velocities / factor)
        return Trajectory(self.joint_names, times, self.positions, velocities)

    def _along(self, index: Ints, phase: Floats) -> Floats:
        span, u = np.diff(self.times)[index][..., None], phase[..., None]
        first, last = self.velocities[index], self.velocities[index + 1]
        mean = (self.positions[index + 1] - self.positions[index]) / span
        linear, square = 6 * mean - 4 * first - 2 * last, 3 * (first + last) - 6 * mean
        position = self.positions[index] + span * u * (first + u * (linear / 2 + u * square / 3))
        return np.array(
            [position, first + u * (linear + u * square), (linear + 2 * u * square) / span]
        )


def top_speeds(robot: Robot, speed: float = 1.0) -> Floats:
    """(driven,) A share of the speeds at which no joint, mimics included, passes its limit."""
    if not 0 < speed <= 1:
        raise InputError(f"speed is a share of the limits, above 0 and at most 1, not {speed}")
    limits = np.array([j.velocity if j.velocity > 0 else math.inf for j in robot.moving])
    with np.errstate(divide="ignore"):
        tops = (limits[:, None] / np.abs(robot.coupling[0])).min(axis=0, initial=math.inf)
    return np.where(tops < math.inf, tops, [_DEFAULT_SPEEDS[j.kind] for j in robot.driven]) * speed


def rounded(robot: Robot, waypoints: Floats, is_clear: Callable[[Floats], bool]) -> list[Floats]:
    """Sample a path of straight edges closely, and round its corners where that is clear.

    Returns:
        Smooth legs (n, driven). The arm stops between them, at a corner that had to stay sharp.
    """
    tops = top_speeds(robot)

    def length(first: Floats, second: Floats) -> float:
        return float(np.linalg.norm((second - first) / tops))

    def straight(first: Floats, second: Floats) -> Floats:
        chords = max(4, math.ceil(length(first, second) / _SPACING))
        return np.linspace(first, second, chords + 1)[1:]

    legs = [[waypoints[:1]]]
    for before, corner, after in zip(waypoints, waypoints[1:], waypoints[2:], strict=False):
        back, forth = length(before, corner), length(corner, after)
        size = 0.45 * min(back, forth)
        while size > _SPACING / 4:
            share = np.linspace(0, 1, max(_BEND, math.ceil(2 * size / _SPACING)) + 1)[:, None]
            bend = corner + size * (1 - share) ** 2 * (before - corner) / back
            bend += size * share**2 * (after - corner) / forth
            if is_clear(bend):
                legs[-1] += [straight(legs[-1][-1][-1], bend[0]), bend[1:]]
                break
            size /= 2
        else:
            legs[-1].append(straight(legs[-1][-1][-1], corner))
            legs.append([corner[None]])
    legs[-1].append(straight(legs[-1][-1][-1], waypoints[-1]))
    return [np.vstack(pieces) for pieces in legs]


def timed(
    robot: Robot, legs: Sequence[Floats], joint_names: Sequence[str], speed: float = 1.0
) -> Trajectory:
    """Pass through smooth, closely sampled legs (n, driven), and stop at the end of each.

    Args:
        robot: Gives the limits.
        legs: Each begins where the one before it ends.
        joint_names: The driven joints to command.
        speed: A share of the speed and acceleration limits.
    """
    columns = [robot.driven.index(robot.joint(name)) for name in joint_names]
    tops = top_speeds(robot, speed)[columns]
    times, positions = [np.zeros(1)], [legs[0][:1, columns]]
    velocities = [np.zeros((1, len(columns)))]
    for leg in legs:
        points = leg[:, columns]
        if np.ptp(points, axis=0).max(initial=0.0) < _STILL:
            continue
        points = points[np.append(True, np.diff(points, axis=0).any(axis=1))]
        if len(points) < 5:
            parts = [np.linspace(a, b, 5)[1:] for a, b in pairwise(points)]
            points = np.vstack([points[:1], *parts])
        durations, rates = _time_leg(points / tops)
        times.append(times[-1][-1] + np.cumsum(durations))
        positions.append(points[1:])
        velocities.append(rates[1:] * tops)
    return Trajectory(
        tuple(joint_names),
        frozen(np.concatenate(times)),
        frozen(np.clip(np.vstack(positions), *robot.limits[:, columns])),
        frozen(np.vstack(velocities)),
    )


def _time_leg(points: Floats) -> tuple[Floats, Floats]:
    """Each chord's duration and each point's velocity, in units where every top speed is 1."""
    chords = np.linalg.norm(np.diff(points, axis=0), axis=1)
    tangents = np.gradient(points, np.append(0, np.cumsum(chords)), axis=0, edge_order=2)
    slopes = np.maximum(np.abs(tangents[1:]), np.abs(tangents[:-1])) + 1e-12
    bends = np.abs(np.diff(tangents, axis=0)) / chords[:, None] + 1e-12
    # The squared speed along the path. Bending may take half of a joint's acceleration.
    ceiling = np.minimum(slopes**-2, 0.5 / RAMP / bends).min(axis=1)
    push = ((1 / RAMP - bends * ceiling[:, None]) / slopes).min(axis=1)
    gained = np.append(0, np.cumsum(2 * push * chords))
    squared = np.concatenate([[0], np.minimum(ceiling[1:], ceiling[:-1]), [0]])
    for _ in range(_REFINEMENTS):
        forward = np.minimum.accumulate(squared - gained) + gained
        backward = np.minimum.accumulate((squared + gained)[::-1])[::-1] - gained
        pace = np.sqrt(np.minimum(forward, backward).clip(0))
        durations, rates = 2 * chords / (pace[1:] + pace[:-1]), tangents * pace[:, None]
        excess = _excess(points, durations, rates)
        if excess.max() < _TOLERABLE:
            break
        # A kink, as where a joint meets its limit, slows only the chords beside it.
        worst = np.maximum(np.append(excess, 0), np.append(0, excess))
        squared = np.where(worst < _TOLERABLE, squared, (pace / worst) ** 2)
    slowing = excess.max() * (1 + 1e-9)
    return durations * slowing, rates / slowing


def _excess(points: Floats, durations: Floats, rates: Floats) -> Floats:
    """By what factor each chord's time must stretch for its cubic to keep the limits."""
    mean = np.diff(points, axis=0) / durations[:, None]
    first, last = rates[:-1], rates[1:]
    # Over a chord, the velocity is first + linear * u + square * u^2, for u from 0 to 1.
    linear, square = 6 * mean - 4 * first - 2 * last, 3 * (first + last) - 6 * mean
    u = np.divide(-linear, 2 * square, out=np.zeros_like(mean), where=square != 0).clip(0, 1)
    fastest = np.abs([first, last, first + linear * u + square * u**2]).max(axis=(0, 2))
    hardest = np.abs([linear, linear + 2 * square]).max(axis=(0, 2)) / durations
    return np.asarray(np.maximum(fastest, np.sqrt(hardest * RAMP)))
