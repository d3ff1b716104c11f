"""A grid of signed distances and directions, which guides the search.

It is approximate, and nothing is accepted on its word alone. Each cell keeps the direction away
from the surface as well as the distance, so one look-up gives both, exactly so beside a flat face.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cyton_grasp_planner.geometry.arrays import Bools, Floats, Ints
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.triangle import nearest_on_triangle
from cyton_grasp_planner.geometry.vec import (
    Vec,
    add,
    along,
    cross,
    dot,
    norm,
    put,
    row,
    scale,
    sub,
    unit,
    vec,
)
from cyton_grasp_planner.jit import inline, tight

_FAR = 1e4  # [cells] The distance given where the grid holds no surface at all.
_OFF_GRID = np.array([0.0137, 0.0291, 0.0419])  # [cells] Keeps grid lines off a CAD model's edges.


class Field(NamedTuple):
    """Cells (x, y, z, 4) of direction and distance, the first's centre, and their size."""

    cells: NDArray[np.float32]
    origin: Vec
    spacing: float


def build_field(mesh: Mesh, bounds: Floats, cells: int) -> Field:
    """The field of a mesh over the box `bounds` (2, 3), in about this many cells."""
    extent = bounds[1] - bounds[0]
    spacing = float(np.cbrt(extent.prod() / cells))
    shape = tuple(np.ceil(extent / spacing).astype(int) + 1)
    origin = bounds[0] - _OFF_GRID * spacing
    corners = (mesh.vertices[mesh.faces] - origin) / spacing
    owner = np.full(shape, -1)
    nearest = np.full((*shape, 3), _FAR)
    _seed(corners, owner, nearest)
    for _ in range(2):
        _spread(owner, nearest)
    values = np.empty((*shape, 4), dtype=np.float32)
    _measure(corners, owner, _inside(corners, shape), spacing, values)
    return Field(values, tuple(origin.tolist()), spacing)


def empty_field() -> Field:
    """The field of nothing, which is far from every point."""
    return Field(np.array([[[[0, 0, 1, _FAR]]]], dtype=np.float32), (0.0, 0.0, 0.0), 1.0)


@inline
def probe(field: Field, point: Vec) -> tuple[float, Vec]:
    """The signed distance [m] at a point, and the outward direction there."""
    cells = field.cells
    x, y, z = scale(sub(point, field.origin), 1.0 / field.spacing)
    i = np.uint64(min(max(x + 0.5, 0.0), cells.shape[0] - 1.0))
    j = np.uint64(min(max(y + 0.5, 0.0), cells.shape[1] - 1.0))
    k = np.uint64(min(max(z + 0.5, 0.0), cells.shape[2] - 1.0))
    outward = cells[i, j, k, 0] + 0.0, cells[i, j, k, 1] + 0.0, cells[i, j, k, 2] + 0.0
    offset = x - i, y - j, z - k
    if dot(offset, offset) < 1.0:
        return cells[i, j, k, 3] + field.spacing * dot(outward, offset), outward
    away = along(scale(offset, field.spacing), outward, cells[i, j, k, 3] + 0.0)
    return norm(away), unit(away)


def _inside(corners: Floats, shape: tuple[int, ...]) -> Bools:
    """Cells with surface on all six sides, and an odd number of crossings on some line.

    Neither test needs a consistent winding. The first keeps a hole in a scan from casting a streak
    of "inside" through empty space, and the second keeps a tilted bowl hollow.
    """
    enclosed, odd = np.ones(shape, dtype=bool), np.zeros(shape, dtype=bool)
    for axis in range(3):
        order = [axis, (axis + 1) % 3, (axis + 2) % 3]
        crossings = np.zeros((shape[axis] + 1, shape[order[1]], shape[order[2]]), dtype=np.int64)
        _count_crossings(np.ascontiguousarray(corners[..., order]), crossings)
        passed = crossings.cumsum(axis=0)
        before, total = passed[:-1], passed[-1]
        enclosed &= ((before > 0) & (before < total)).transpose(np.argsort(order))
        odd |= (before & 1).astype(bool).transpose(np.argsort(order))
    return enclosed & odd


@inline
def _span(a: Vec, b: Vec, c: Vec, axis: int, pad: float, size: int) -> tuple[int, int]:
    """The range of cells that a triangle covers along an axis."""
    low, high = min(a[axis], b[axis], c[axis]) - pad, max(a[axis], b[axis], c[axis]) + pad
    return math.ceil(min(max(low, 0.0), size)), math.floor(max(min(high, size - 1.0), -1.0)) + 1


@tight
def _count_crossings(corners: Floats, crossings: Ints) -> None:
    """For each grid line along x, count the triangles that it meets just before each cell."""
    for face in corners:
        a, b, c = row(face, 0), row(face, 1), row(face, 2)
        normal = cross(sub(b, a), sub(c, a))
        if normal[0] == 0.0:
            continue
        for j in range(*_span(a, b, c, 1, 0.0, crossings.shape[1])):
            for k in range(*_span(a, b, c, 2, 0.0, crossings.shape[2])):
                p = 0.0, float(j), float(k)
                share_a = cross(sub(b, p), sub(c, p))[0] / normal[0]
                share_b = cross(sub(c, p), sub(a, p))[0] / normal[0]
                share_c = 1.0 - share_a - share_b
                if min(share_a, share_b, share_c) >= 0.0:
                    x = share_a * a[0] + share_b * b[0] + share_c * c[0]
                    crossings[math.ceil(min(max(x, 0.0), len(crossings) - 1.0)), j, k] += 1


@tight
def _seed(corners: Floats, owner: Ints, nearest: Floats) -> None:
    """Give each cell beside the surface its nearest triangle, and the vector to it."""
    for index in range(len(corners)):
        a, b, c = row(corners[index], 0), row(corners[index], 1), row(corners[index], 2)
        normal = unit(cross(sub(b, a), sub(c, a)))
        for i in range(*_span(a, b, c, 0, 0.9, owner.shape[0])):
            for j in range(*_span(a, b, c, 1, 0.9, owner.shape[1])):
                for k in range(*_span(a, b, c, 2, 0.9, owner.shape[2])):
                    p, known = (float(i), float(j), float(k)), vec(nearest[i, j, k])
                    if dot(sub(a, p), normal) ** 2 >= min(dot(known, known), 1.0):
                        continue
                    offset = nearest_on_triangle(sub(a, p), sub(b, p), sub(c, p))[0]
                    if dot(offset, offset) < dot(known, known):
                        owner[i, j, k] = index
                        put(nearest[i, j, k], offset)


@inline
def _adopt(
    owner: Ints, nearest: Floats, i: int, j: int, k: int, step: tuple[int, int, int]
) -> None:
    x, y, z = i + step[0], j + step[1], k + step[2]
    if 0 <= x < owner.shape[0] and 0 <= y < owner.shape[1] and 0 <= z < owner.shape[2]:
        offset = add(vec(nearest[x, y, z]), vec(step))
        known = vec(nearest[i, j, k])
        if dot(offset, offset) < dot(known, known):
            owner[i, j, k] = owner[x, y, z]
            put(nearest[i, j, k], offset)


@tight
def _spread(owner: Ints, nearest: Floats) -> None:
    """Let each cell take a neighbour's surface point if it is nearer, forward and then backward."""
    size_x, size_y, size_z = owner.shape
    for back in (-1, 1):
        for x in range(size_x):
            for y in range(size_y):
                for z in range(size_z):
                    i, j, k = (
                        (x, y, z) if back < 0 else (size_x - 1 - x, size_y - 1 - y, size_z - 1 - z)
                    )
                    _adopt(owner, nearest, i, j, k, (back, 0, 0))
                    _adopt(owner, nearest, i, j, k, (0, back, 0))
                    _adopt(owner, nearest, i, j, k, (0, 0, back))


@tight
def _measure(
    corners: Floats, owner: Ints, inside: Bools, spacing: float, cells: NDArray[np.float32]
) -> None:
    for i in range(owner.shape[0]):
        for j in range(owner.shape[1]):
            for k in range(owner.shape[2]):
                offset = 0.0, 0.0, -_FAR
                if owner[i, j, k] >= 0:
                    p, face = (float(i), float(j), float(k)), corners[owner[i, j, k]]
                    a, b, c = sub(row(face, 0), p), sub(row(face, 1), p), sub(row(face, 2), p)
                    offset = nearest_on_triangle(a, b, c)[0]
                sign = -1.0 if inside[i, j, k] else 1.0
                put(cells[i, j, k], scale(unit(offset), -sign))
                cells[i, j, k, 3] = sign * spacing * norm(offset)
