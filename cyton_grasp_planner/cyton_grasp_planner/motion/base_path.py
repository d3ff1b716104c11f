"""A way for a two-wheeled base around obstacles: straight runs, and turns on the spot."""

import math
from contextlib import suppress
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.motion.base import Course, wrapped

_ROUNDS = 1500
_SEARCHES = 5  # The cheapest way is kept.
_STRIDE = 0.7  # [m]
_BACKING = (0.3, 0.6, 1.0, 1.5, 2.0)  # Of the base's radius: straight ways out of a tight stand.
_TURN_COST, _REVERSE_COST = 0.25, 1.3  # [m] For each radian, and for each metre backward.
_THERE = 1e-6


def plan_drive(course: Course, goal: ArrayLike, *, seed: int = 0, shortest: bool = True) -> Floats:
    """Stands (n, 3) from `course.start` to a goal, proved clear along the whole way.

    From each to the next the base either turns on the spot, or runs straight forward or backward.
    The yaw is not wrapped, so its differences are the turns to make. With `shortest`, it is the
    best of several searches.

    Raises:
        InputError: The goal is not three finite numbers.
        NoSolutionError: An end is blocked, or no way was found. It names the obstacle.
    """
    end = np.asarray(goal, dtype=float)
    if end.shape != (3,) or not np.isfinite(end).all():
        raise InputError(f"a stand is x, y and yaw, all finite, not {goal!r}")
    for stand, verb in ((course.start, "is"), (end, "would end")):
        if obstacle := course.obstacle([stand]):
            raise NoSolutionError(f"{course.name} {verb} too close to {obstacle}.")
    rng = np.random.default_rng(int(seed) % 2**63)
    found = [_shortened(course, _connected(course, end, rng))]
    with suppress(NoSolutionError):
        while shortest and len(found) < _SEARCHES and len(found[-1][1]) > 4:
            found.append(_shortened(course, _connected(course, end, rng)))
    return min(found, key=lambda each: each[0])[1]


def length_of(path: Floats) -> float:
    """[m] How far a path drives."""
    return float(np.linalg.norm(np.diff(path[:, :2], axis=0), axis=1).sum())


class _Tree:
    def __init__(self, course: Course, root: Floats) -> None:
        self._course, self.stands, self._parents = course, [root], [-1]
        ahead = course.radius * np.array([math.cos(root[2]), math.sin(root[2]), 0.0])
        for sign in (-1, 1):
            parent = 0
            for share in _BACKING:
                if course.obstacle([self.stands[parent], stand := root + sign * share * ahead]):
                    break
                parent = self._add(stand, parent)

    def nearest(self, point: Floats, count: int) -> list[int]:
        distances = np.linalg.norm(np.array(self.stands)[:, :2] - point[:2], axis=1)
        return list(np.argsort(distances)[:count].tolist())

    def grow(self, point: Floats) -> int | None:
        for parent in self.nearest(point, 2):
            start = self.stands[parent]
            offset = point - start[:2]
            offset *= min(1.0, _STRIDE / max(math.hypot(*offset), _THERE))
            for backward in (False, True):
                way = _steer(start, np.append(start[:2] + offset, 0.0), backward)[:3]
                if not self._course.obstacle(way):
                    return self._add(way[-1], parent)
        return None

    def back_from(self, index: int) -> list[Floats]:
        return [self.stands[index], *self.back_from(self._parents[index])] if index >= 0 else []

    def _add(self, stand: Floats, parent: int) -> int:
        self.stands.append(stand)
        self._parents.append(parent)
        return len(self.stands) - 1


def _connected(course: Course, goal: Floats, rng: np.random.Generator) -> list[Floats]:
    """Stands from the start to the goal, of which each can be steered to from the one before."""
    trees = _Tree(course, course.start), _Tree(course, goal)
    seeds = [tree.stands.copy() for tree in trees]
    border = 2.5 * course.radius
    low = np.minimum(course.bounds[0], goal[:2]) - border
    high = np.maximum(course.bounds[1], goal[:2]) + border
    fresh = [(0, index) for index in range(len(seeds[0]))]
    for turn in range(_ROUNDS):
        for side, index in fresh:
            stand, other = trees[side].stands[index], trees[1 - side]
            for near in other.nearest(stand, 4 if turn else len(seeds[1])):
                if _link(course, stand, other.stands[near])[0] is not None:
                    first, last = (near, index) if side else (index, near)
                    middle = trees[0].back_from(first)[::-1] + trees[1].back_from(last)
                    return [course.start, *seeds[0][1:], *middle[1:-1], *seeds[1][:0:-1], goal]
        grown = trees[turn % 2].grow(rng.uniform(low, high))
        fresh = [] if grown is None else [(turn % 2, grown)]
    blocker = course.obstacle(_steer(course.start, goal, False))
    raise NoSolutionError(f"No way was found for {course.name} around {blocker}.")


def _shortened(course: Course, stands: list[Floats]) -> tuple[float, Floats]:
    """The cost and stands of the cheapest chain through any of these, in their order."""
    best: list[tuple[float, Floats]] = [(0.0, stands[0][None])]
    for stand in stands[1:]:
        found = math.inf, np.empty((0, 3))
        for cost, path in best:
            if cost + math.hypot(*(stand - path[-1])[:2]) < found[0]:
                way, extra = _link(course, path[-1], stand, found[0] - cost)
                if way is not None:
                    found = cost + extra, np.vstack([path, way[1:]])
        best += [found] if len(found[1]) else []
    if not len(path := found[1]):
        raise NoSolutionError(f"No way was found for {course.name}.")
    kept = [path[0]]
    for stand in path[1:]:  # One leg for moves of one kind in a row.
        if np.abs(stand - kept[-1]).max() < _THERE:
            continue
        same = len(kept) > 1 and _turns(kept[-2], kept[-1]) == _turns(kept[-1], stand)
        kept[len(kept) - same :] = [stand]
    return found[0], np.array(kept)


def _turns(first: Floats, second: Floats) -> bool:
    return bool(math.hypot(*(second - first)[:2]) < _THERE)


def _link(
    course: Course, start: Floats, goal: Floats, most: float = math.inf
) -> tuple[Floats | None, float]:
    """The cheaper clear way, forward or backward, and its cost, if that is under `most`."""
    ways = [_steer(start, goal, backward) for backward in (False, True)]
    costs = [
        0.02 + length_of(way) * rate + _TURN_COST * sum(abs(b - a) for a, b in pairwise(way[:, 2]))
        for way, rate in zip(ways, (1.0, _REVERSE_COST), strict=True)
    ]
    for index in np.argsort(costs):
        if costs[index] < most and not course.obstacle(ways[index]):
            return ways[index], costs[index]
    return None, math.inf


def _steer(start: Floats, goal: Floats, backward: bool) -> Floats:
    """(4, 3) Turn, run and turn."""
    dx, dy = (goal - start)[:2]
    heading = start[2]
    if math.hypot(dx, dy) > _THERE:
        heading += wrapped(math.atan2(dy, dx) + math.pi * backward - heading)
    last = heading + wrapped(goal[2] - heading)
    return np.array([start, [*start[:2], heading], [*goal[:2], heading], [*goal[:2], last]])
