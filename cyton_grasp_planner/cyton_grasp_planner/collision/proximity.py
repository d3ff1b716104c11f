"""How two prepared parts stand to each other at one moment."""

import math
from typing import NamedTuple

import numpy as np

from cyton_grasp_planner.collision.convex import separation
from cyton_grasp_planner.collision.distance import close_pieces, nearest
from cyton_grasp_planner.collision.parts import Part
from cyton_grasp_planner.collision.walk import piece_points
from cyton_grasp_planner.geometry.arrays import Floats, Ints
from cyton_grasp_planner.geometry.forest import Forest
from cyton_grasp_planner.geometry.pose import transform_points
from cyton_grasp_planner.geometry.vec import Vec, load, relative, store
from cyton_grasp_planner.jit import kernel, tight

_ROUNDING = 1e-9  # [m] Shapes that are placed to touch exactly do so only to within rounding.


class Posed(NamedTuple):
    """A part in its place."""

    part: Part
    world_from_part: Floats


class Gap(NamedTuple):
    """A distance [m], each side's nearest point, and the direction from a to b if there is one."""

    distance: float
    point_a: Floats
    point_b: Floats
    normal: Floats | None


def least_distance(a: Posed, b: Posed) -> float:
    """A lower bound [m], from the balls that hold the parts."""
    apart = math.dist(a.world_from_part[:3, 3], b.world_from_part[:3, 3])
    return apart - a.part.radius - b.part.radius


def touch(a: Posed, b: Posed, clearance: float) -> bool:
    """Whether two parts are within `clearance` [m], or one holds the other."""
    if least_distance(a, b) > clearance + _ROUNDING:
        return False
    limit = clearance + a.part.padding + b.part.padding + _ROUNDING
    cores = _nearest(a.part.forest, _b_from_a(a, b), b.part.forest, limit, limit)[0]
    return cores < limit or swallowed_point(a, b) is not None


def gap_between(a: Posed, b: Posed, *, filled: bool = True) -> Gap:
    """The gap, in the world's frame. On overlap it is 0, at a point that is in both.

    Unless `filled`, meshes are only surfaces.
    """
    b_from_a = _b_from_a(a, b)
    cores, point, offset = _nearest(a.part.forest, b_from_a, b.part.forest, math.inf, 0.0)
    if cores == 0.0:
        shared = transform_points(b.world_from_part, _common_point(a.part, b_from_a, b.part))
        return Gap(0.0, shared, shared.copy(), None)
    if filled and (inside := swallowed_point(a, b)) is not None:
        return Gap(0.0, inside, inside.copy(), None)
    normal = b.world_from_part[:3, :3] @ offset / -cores
    on_b = transform_points(b.world_from_part, point) - min(b.part.padding, cores) * normal
    distance = max(cores - a.part.padding - b.part.padding, 0.0)
    return Gap(distance, on_b - distance * normal, on_b, normal)


def swallowed_point(a: Posed, b: Posed) -> Floats | None:
    """A point of one part, in the world's frame, that is inside the other's triangles.

    One point of each shell decides, so this is whole only for surfaces that do not cross.
    """
    if least_distance(a, b) > 0:
        return None
    for inner, outer in ((a, b), (b, a)):
        if outer.part.hollow:
            probes = (
                inner.part.interior.probes if inner.part.hollow else inner.part.mesh.vertices[:1]
            )
            seen = transform_points(_b_from_a(inner, outer), probes)
            if (index := outer.part.interior.first_inside(seen)) is not None:
                return transform_points(inner.world_from_part, probes[index])
    return None


def _b_from_a(a: Posed, b: Posed) -> Floats:
    b_from_a = np.eye(4)
    _relate(a.world_from_part, b.world_from_part, b_from_a)
    return b_from_a


def _common_point(a: Part, b_from_a: Floats, b: Part) -> Floats:
    """A point of both cores, in b's frame: a mean of one piece's corners and of the other's."""
    from scipy.optimize import nnls

    room = 64
    while True:
        found = np.empty((room, 2), dtype=np.int64)
        least, count, first, second = _nearest_pieces(a.forest, b_from_a, b.forest, found)
        if least == 0.0 or count < room:
            break
        room *= 8
    first = transform_points(b_from_a, first)
    corners = np.vstack([first, second])
    corners = (corners - second[0]) / max(np.ptp(corners, axis=0).max(), 1e-300)
    of_a = np.arange(len(corners)) < len(first)
    system = np.vstack([corners.T * np.where(of_a, 1.0, -1.0), of_a, ~of_a])
    shares = nnls(system, np.array([0.0, 0.0, 0.0, 1.0, 1.0]))[0][~of_a]
    return np.asarray(shares @ second / shares.sum())


@tight
def _relate(world_from_a: Floats, world_from_b: Floats, b_from_a: Floats) -> None:
    store(b_from_a, relative(load(world_from_b), load(world_from_a)))


@tight
def _nearest(
    a: Forest, b_from_a: Floats, b: Forest, limit: float, enough: float
) -> tuple[float, Vec, Vec]:
    return nearest(a, 0, load(b_from_a), b, 0, limit, enough)


@kernel
def _nearest_pieces(
    a: Forest, b_from_a: Floats, b: Forest, found: Ints
) -> tuple[float, int, Floats, Floats]:
    """Of as many close pairs as `found` holds: the least gap, their number, and that pair."""
    pose, least, best = load(b_from_a), math.inf, 0
    count = close_pieces(a, 0, pose, b, 0, _ROUNDING, found)
    for i in range(count):
        gap = separation(piece_points(a, found[i, 0]), pose, piece_points(b, found[i, 1]), least)[0]
        if gap < least:
            least, best = gap, i
    first, second = (found[best, 0], found[best, 1]) if count else (0, 0)
    return least, count, piece_points(a, first).copy(), piece_points(b, second).copy()
