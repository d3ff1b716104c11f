"""The six-dimensional volume of a wrench set.

A small polygon set in the L1 norm goes to Qhull. For any other, rays are shot from inside: the
volume is the unit ball's times the mean sixth power of their lengths. That mean settles soonest for
a round set, so the rays are first stretched to fit the set's own second moments.
"""

import math

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.jit import stack_floats, tight
from cyton_grasp_planner.wrench import six
from cyton_grasp_planner.wrench.simplex import SIMPLEX_SIZE, inscribe, walk
from cyton_grasp_planner.wrench.support import EXACT, WrenchSet, contact_wrench

# Qhull needs about 0.2 s for this many wrenches, and the time grows steeply.
_MAX_HULL_POINTS = 256
_UNIT_BALL = math.pi**3 / 6
_RAY_TOLERANCE = 1e-3
_FITTING_ROUNDS, _BATCH, _MAX_BATCHES = 3, 2048, 192
# Independent rays would have this relative standard error. Evenly spread ones do better.
_STANDARD_ERROR = 0.004


@tight
def _start(wrenches: WrenchSet, simplex: Floats, inside: Floats) -> bool:
    """Fill in a simplex of the set and a point inside it. False if the set is flat."""
    solid, point = inscribe(wrenches, simplex)
    six.store(inside, 0, point)
    return solid


@tight
def _shoot(
    wrenches: WrenchSet, simplex: Floats, start: Floats, rays: Floats, goal: float, lengths: Floats
) -> None:
    """Find how many times each ray (n, 6) fits in the set. A `goal` moves the simplex there."""
    walker, origin = stack_floats(SIMPLEX_SIZE), six.load(start, 0)
    for i in range(len(rays)):
        for k in range(SIMPLEX_SIZE):
            walker[k] = simplex[k]
        lower, upper, _ = walk(wrenches, walker, origin, six.load(rays[i], 0), _RAY_TOLERANCE, goal)
        lengths[i] = 0.5 * (lower + upper)
    if not math.isnan(goal):
        for k in range(SIMPLEX_SIZE):
            simplex[k] = walker[k]


@tight
def _place(wrenches: WrenchSet, loads: Floats, points: Floats) -> None:
    for k in range(len(loads)):
        wrench = contact_wrench(wrenches, int(loads[k, 0]), loads[k, 1], loads[k, 2], loads[k, 3])
        six.store(points[k], 0, wrench)


def _hull_volume(wrenches: WrenchSet) -> float | None:
    """The exact volume of a polygon set in the L1 norm, if Qhull can give it promptly."""
    from scipy.spatial import ConvexHull, QhullError

    if wrenches.edges > _MAX_HULL_POINTS:
        return None
    turns = np.arange(wrenches.edges) * (2 * math.pi / wrenches.edges)
    rings = (wrenches.edges + 3) // 4
    latitudes = np.arange(1 - rings, rings) * (math.pi / 2 / rings)
    loads: list[tuple[float, ...]] = []
    for i, (friction, torsion) in enumerate(wrenches.contacts[: wrenches.size, 6:8]):
        if torsion:
            loads += [(i, 0.0, 0.0, 1.0), (i, 0.0, 0.0, -1.0)]
        if torsion and friction and wrenches.contacts.shape[1] > 8:
            ring, latitudes = wrenches.contacts[i, 8], np.zeros(1)
            loads += [
                (i, ring * math.cos(turn), ring * math.sin(turn), way * math.sqrt(1 - ring**2))
                for turn in np.arange(5) * (2 * math.pi / 5)
                for way in (-1, 1)
            ]
        loads += [
            (i, math.cos(turn) * math.cos(up), math.sin(turn) * math.cos(up), math.sin(up))
            for up in (latitudes if friction and torsion else [0.0])
            for turn in (turns if friction else [0.0])
        ]
        if len(loads) > _MAX_HULL_POINTS:
            return None
    points = np.empty((len(loads), 6))
    _place(wrenches, np.array(loads), points)
    try:
        return float(ConvexHull(points).volume)
    except QhullError:
        return None


def _directions(batch: int) -> Floats:
    """Unit vectors (_BATCH, 6) from a low-discrepancy sequence, through Box and Muller's map."""
    steps = np.sqrt([2.0, 3.0, 5.0, 7.0, 11.0, 13.0])
    cube = np.outer(np.arange(_BATCH) + (batch * _BATCH + 1), steps) % 1.0
    radii, angles = np.sqrt(-np.log(cube[:, :3])), 2 * math.pi * cube[:, 3:]
    points = np.hstack([radii * np.cos(angles), radii * np.sin(angles)])
    return np.asarray(points / np.linalg.norm(points, axis=1, keepdims=True))


def _ray_volume(wrenches: WrenchSet, simplex: Floats, center: Floats) -> float:
    # The gradients of a simplex's coordinates map it to a regular one, which gives a first fit.
    _, singular, axes = np.linalg.svd(simplex.reshape(-1, 8)[:, :6])
    stretch = axes / singular[:, None]
    lengths = np.empty(_BATCH)
    for batch in range(_FITTING_ROUNDS):
        directions = _directions(batch)
        _shoot(wrenches, simplex, center, directions @ stretch, math.nan, lengths)
        # Each ray stands for a thin cone of the set, with these moments.
        ends, weights = directions * lengths[:, None], lengths**6 / np.sum(lengths**6)
        mean = 6 / 7 * weights @ ends
        spread = 6 / 8 * (ends.T * weights) @ ends - np.outer(mean, mean)
        shift = mean @ stretch
        _shoot(wrenches, simplex, center, shift[None], 1.0, lengths)
        center = center + shift
        stretch = np.linalg.cholesky(spread).T @ stretch

    powers = np.empty(0)
    for batch in range(_FITTING_ROUNDS, _MAX_BATCHES):
        _shoot(wrenches, simplex, center, _directions(batch) @ stretch, math.nan, lengths)
        powers = np.append(powers, lengths**6)
        if powers.std() < _STANDARD_ERROR * powers.mean() * math.sqrt(len(powers)):
            break
    return float(_UNIT_BALL * powers.mean() * abs(np.linalg.det(stretch)))


def wrench_volume(wrenches: WrenchSet) -> float:
    """The set's volume, with or without force closure: within 2%, and the same on every call.

    It is exact for polygon cones in the L1 norm, up to 256 wrenches in all.
    """
    simplex, inside = np.empty(SIMPLEX_SIZE), np.empty(6)
    if wrenches.size == 0 or not _start(wrenches, simplex, inside):
        return 0.0
    exact = None if wrenches.summed or wrenches.edges == EXACT else _hull_volume(wrenches)
    return _ray_volume(wrenches, simplex, inside) if exact is None else exact


def warm_up() -> None:
    """Compile the kernels."""
    wrenches = WrenchSet(np.array([[0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.5, 0.0]]), 1, EXACT, False)
    simplex, inside = np.empty(SIMPLEX_SIZE), np.empty(6)
    _start(wrenches, simplex, inside)
    _shoot(wrenches, simplex, inside, np.empty((0, 6)), math.nan, np.empty(0))
    _place(wrenches, np.empty((0, 4)), np.empty((0, 6)))
