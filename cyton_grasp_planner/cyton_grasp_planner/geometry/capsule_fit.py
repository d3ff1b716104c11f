"""The capsule of least volume around some points: a least-squares start, then optimisation.

The volume has a local minimum near each long direction of a shape. So besides the least-squares
axis, the best few of many directions are each refined by sequential quadratic programming.
"""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import ConvexHull, QhullError

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.capsule import Capsule

_REFINED = 6  # Directions besides the least-squares one.
_APART = math.cos(math.radians(20))  # Directions nearer than this lead to the same minimum.
_WIDER = (1.0, 1.03, 1.08, 1.15, 1.25, 1.4)  # Radii to try on an axis, over the least possible.
_ROUNDS = 12  # Each adds the points that the last one left outside.
_ADDED = 24

_HEIGHT, _BEARING = (np.arange(200) + 0.5) / 200, np.arange(200) * math.pi * (3 - math.sqrt(5))
_RING = np.sqrt(1 - _HEIGHT**2)
_DIRECTIONS = np.column_stack([_RING * np.cos(_BEARING), _RING * np.sin(_BEARING), _HEIGHT])


def least_squares_capsule(points: ArrayLike, padding: ArrayLike = 0.0) -> Capsule:
    """The thinnest capsule that holds the points (n, 3) and lies on their least-squares line.

    Args:
        points: [m].
        padding: [m] The radius of a ball about each point, which it must hold too.

    Raises:
        InputError: There are no points, or a number is not finite.
    """
    cloud, pads = _checked(points, padding)
    center = cloud.mean(axis=0)
    axis = np.linalg.eigh((cloud - center).T @ (cloud - center))[1][:, 2]
    return _holding(_on_line(cloud, pads, center, axis, (1.0,)).ends, cloud, pads)


def smallest_capsule(points: ArrayLike, padding: ArrayLike = 0.0) -> Capsule:
    """The capsule of least volume that holds the points; see `least_squares_capsule`.

    It holds every point, and is never larger than that start.
    """
    cloud, pads = _checked(points, padding)
    start = least_squares_capsule(cloud, pads)
    middle, size = start.ends.mean(axis=0), start.length / 2 + start.radius
    if start.radius <= 1e-9 * size + 64 * np.spacing(np.abs(cloud).max()):  # A point, or a line.
        return start
    outer, outer_pads = _outermost((cloud - middle) / size, pads / size)
    first = Capsule((start.ends - middle) / size, start.radius / size)
    found = [_refined(each, outer, outer_pads) for each in [first, *_guesses(outer, outer_pads)]]
    best = min(found, key=lambda capsule: capsule.volume)
    best = _holding(middle + size * best.ends, cloud, pads)
    return best if best.volume < start.volume else start


def _checked(points: ArrayLike, padding: ArrayLike) -> tuple[Floats, Floats]:
    cloud, pads = np.asarray(points, dtype=float), np.asarray(padding, dtype=float)
    if cloud.shape[1:] != (3,) or not len(cloud) or not np.isfinite(cloud).all():
        raise InputError("a capsule is fitted to (n, 3) finite points, and needs at least one")
    if pads.shape not in ((), (len(cloud),)) or not (np.isfinite(pads) & (pads >= 0)).all():
        raise InputError("padding must be a length of 0 or more, or one for each point")
    return cloud, np.broadcast_to(pads, len(cloud))


def _outermost(cloud: Floats, pads: Floats) -> tuple[Floats, Floats]:
    """Leave out the bare points that are inside the hull."""
    try:
        kept = np.union1d(ConvexHull(cloud).vertices, np.flatnonzero(pads))
    except QhullError:  # They are flat, or too few.
        return cloud, pads
    return cloud[kept], pads[kept]


def _holding(ends: Floats, cloud: Floats, pads: Floats) -> Capsule:
    """The least radius on a segment, with room for rounding."""
    radius = (Capsule(ends).distances(cloud) + pads).max()
    return Capsule(ends, radius * (1 + 1e-12) + 4 * np.spacing(np.abs(cloud).max()))


def _on_line(
    cloud: Floats, pads: Floats, center: Floats, axis: Floats, wider: tuple[float, ...]
) -> Capsule:
    """The shortest capsule on a line for each of some radii, and the smallest of those."""
    heights = (cloud - center) @ axis
    across = np.linalg.norm(cloud - center - heights[:, None] * axis, axis=1)
    radii = (across + pads).max() * np.array(wider)
    caps = np.sqrt(np.maximum((radii[:, None] - pads) ** 2 - across**2, 0.0))
    low, high = (heights + caps).min(axis=1), (heights - caps).max(axis=1)
    lengths = np.maximum(high - low, 0.0)
    k = (radii**2 * (lengths + 4 / 3 * radii)).argmin()
    spots = (low[k] + high[k] + np.array([-1, 1]) * lengths[k]) / 2
    return Capsule(center + spots[:, None] * axis, radii[k])


def _guesses(cloud: Floats, pads: Floats) -> list[Capsule]:
    """The best capsules along directions that are well apart."""
    axes = np.linalg.eigh(cloud.T @ cloud)[1].T
    directions = np.vstack([axes, _DIRECTIONS @ axes])
    extreme = np.unique([(cloud @ way + pads).argmax() for way in (*directions, *-directions)])
    cloud, pads = cloud[extreme], pads[extreme]
    # Stepping ever less toward the farthest point finds the middle of each shadow.
    shadows = cloud - (directions @ cloud.T)[..., None] * directions[:, None]
    centers, squares = shadows.mean(axis=1), (shadows**2).sum(axis=2)
    for step in range(40):
        apart = squares - 2 * (shadows @ centers[..., None])[..., 0] + (centers**2).sum(1)[:, None]
        farthest = (np.sqrt(np.abs(apart)) + pads).argmax(axis=1)
        centers += (shadows[np.arange(len(centers)), farthest] - centers) / (step + 3)
    capsules = [
        _on_line(cloud, pads, *line, _WIDER) for line in zip(centers, directions, strict=True)
    ]
    chosen: list[int] = []
    for index in np.argsort([capsule.volume for capsule in capsules]):
        if (np.abs(directions[chosen] @ directions[index]) < _APART).all():
            chosen.append(index)
        if len(chosen) == _REFINED:
            break
    # A sphere has no direction to refine, so each keeps a little of its length.
    nudge = np.array([[-1e-3], [1e-3]])
    return [Capsule(capsules[i].ends + nudge * directions[i], capsules[i].radius) for i in chosen]


def _refined(capsule: Capsule, cloud: Floats, pads: Floats) -> Capsule:
    """A local minimum, found for the points that stick out the most."""
    best = _holding(capsule.ends, cloud, pads)
    ways = np.vstack([_DIRECTIONS[::8], -_DIRECTIONS[::8]])
    used = np.unique((cloud @ ways.T + pads[:, None]).argmax(axis=0))
    for number in range(_ROUNDS):
        excess = capsule.distances(cloud) + pads
        if number and excess.max() < 1e-6 * capsule.radius:
            break
        used = np.union1d(used, np.argsort(-excess)[:_ADDED])
        capsule = _minimised(capsule, cloud[used], pads[used])
        best = min(best, _holding(capsule.ends, cloud, pads), key=lambda each: each.volume)
    return best


def _minimised(start: Capsule, cloud: Floats, pads: Floats) -> Capsule:
    """The unknowns are the centre, two tilts of the axis, half the length, and the radius."""
    from scipy.optimize import minimize  # Slow to import, and a cached capsule never needs it.

    axes = np.linalg.svd((start.ends[1] - start.ends[0])[None])[2]
    unit, middle = start.radius, start.ends.mean(axis=0)  # In radii, thin and fat shapes are alike.
    local, pads = (cloud - middle) @ axes.T / unit, pads / unit
    lever = max(start.length / 2 / unit, 1.0)

    def measure(x: Floats) -> tuple[Floats, Floats, Floats, float]:
        stretch = math.hypot(1.0, *x[3:5] / lever)
        axis = np.array([1.0, *x[3:5] / lever]) / stretch
        heights = np.clip((local - x[:3]) @ axis, -x[5], x[5])
        return local - x[:3] - heights[:, None] * axis, heights, axis, stretch * lever

    def room(x: Floats) -> Floats:
        return np.asarray((x[6] - pads) ** 2 - (measure(x)[0] ** 2).sum(axis=1))

    def room_gradient(x: Floats) -> Floats:
        offsets, heights, axis, stretch = measure(x)
        beyond = offsets @ axis
        tilt = heights[:, None] * (offsets - beyond[:, None] * axis)[:, 1:] / stretch
        return 2 * np.column_stack([offsets, tilt, np.abs(beyond), x[6] - pads])

    def volume(x: Floats) -> tuple[float, Floats]:
        half, radius = x[5:]
        slope = np.array([0, 0, 0, 0, 0, radius**2, 2 * radius * (half + radius)])
        return radius**2 * (half + 2 / 3 * radius) / lever, slope / lever

    x = minimize(
        volume,
        [0, 0, 0, 0, 0, start.length / 2 / unit, 1.0],
        jac=True,
        method="SLSQP",
        bounds=[(None, None)] * 5 + [(0.0, None), (max(pads.max(), 1e-3), None)],
        constraints={"type": "ineq", "fun": room, "jac": room_gradient},
        options={"maxiter": 60, "ftol": 1e-9},
    ).x
    if not np.isfinite(x).all():
        return start
    ends = x[:3] + np.array([[-1.0], [1.0]]) * max(x[5], 1e-12) * measure(x)[2]
    return Capsule(middle + unit * ends @ axes, unit * x[6])
