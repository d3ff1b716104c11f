"""Links prepared for many queries against a dense mesh: each shape in a cage of planes.

A cage is the shape's convex hull, with a grid that says which of its planes faces each spot. One
look-up then separates a shape from a node of the mesh about as well as its exact distance would,
however many triangles the shape has. The grid only chooses among true bounds, so it cannot err.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cyton_grasp_planner.collision.solids import forest_of
from cyton_grasp_planner.geometry.arrays import Floats, Ints, Records
from cyton_grasp_planner.geometry.forest import Forest, hull_planes
from cyton_grasp_planner.geometry.vec import Vec, row, sub, vec
from cyton_grasp_planner.jit import inline, tight
from cyton_grasp_planner.model.shapes import Shape

CAGE = np.dtype(
    [
        ("root", "i8"),  # The shape's own tree.
        ("planes", "i8", (2,)),  # Its range in Cages.planes.
        ("corners", "i8", (2,)),  # Its range in Cages.corners; empty if the hull has too many.
        ("middle", "f8", (3,)),
        ("per_metre", "f8", (3,)),  # Scales the grid's box about its middle to run from -1 to 1.
    ],
    align=True,
)

_SIDE = 24  # Cells along each side of a grid.
_MOST_PLANES = 400
_MOST_CORNERS = 200  # A hull with more vertices than this is slower than the shape's triangles.


class Cages(NamedTuple):
    """The shapes of several links, in their links' frames."""

    forest: Forest  # One tree for each shape.
    cages: Records  # CAGE, one for each shape.
    planes: Floats  # (n, 4), as in Forest.
    corners: Floats  # (n, 3): the hulls' vertices.
    grids: NDArray[np.uint16]  # (shapes, _SIDE^3): a plane, counted from the cage's first.
    first: Ints  # (links + 1,): where each link's shapes begin.


def cages_of(links: Sequence[Sequence[Shape]]) -> Cages:
    """Cage every shape of every link."""
    shapes = [shape for link in links for shape in link]
    forest = forest_of([[shape] for shape in shapes], _MOST_CORNERS)
    cages, grids = np.zeros(len(shapes), CAGE), np.zeros((len(shapes), _SIDE**3), np.uint16)
    planes, end = [np.empty((0, 4))], 0
    for cage, grid, shape, root in zip(cages, grids, shapes, forest.roots, strict=True):
        planes.append(_fewer(hull_planes(shape.mesh.hull)))
        half = np.ptp(shape.mesh.bounds, axis=0) / 2
        cage["root"], cage["planes"] = root, (end, end := end + len(planes[-1]))
        cage["middle"], cage["per_metre"] = (
            shape.mesh.bounds.mean(axis=0),
            1 / (half + half.max() / 4),
        )
        _fill(np.array(cage["middle"]), 1 / cage["per_metre"], planes[-1], grid)
    hulls = [shape.mesh.hull.vertices for shape in shapes]
    corners = [np.empty((0, 3)), *(h if len(h) <= _MOST_CORNERS else h[:0] for h in hulls)]
    ends = np.cumsum([len(each) for each in corners])
    cages["corners"] = np.column_stack([ends[:-1], ends[1:]])
    first = np.cumsum([0, *map(len, links)])
    return Cages(forest, cages, np.vstack(planes), np.vstack(corners), grids, first)


def _fewer(planes: Floats) -> Floats:
    """The largest faces, and a spread of the rest. Any subset of the planes is a bound."""
    if len(planes) <= _MOST_PLANES:
        return planes
    kept = list(range(_MOST_PLANES // 8))
    likeness = (planes[:, :3] @ planes[kept, :3].T).max(axis=1)
    while len(kept) < _MOST_PLANES:
        kept.append(int(likeness.argmin()))
        likeness = np.maximum(likeness, planes[:, :3] @ planes[kept[-1], :3])
    return planes[kept]


@tight
def _fill(middle: Floats, half: Floats, planes: Floats, grid: NDArray[np.uint16]) -> None:
    for cell in range(len(grid)):
        x = middle[0] + half[0] * ((cell // _SIDE**2 + 0.5) * 2 / _SIDE - 1)
        y = middle[1] + half[1] * ((cell // _SIDE % _SIDE + 0.5) * 2 / _SIDE - 1)
        z = middle[2] + half[2] * ((cell % _SIDE + 0.5) * 2 / _SIDE - 1)
        highest = -np.inf
        for k in range(len(planes)):
            height = planes[k, 0] * x + planes[k, 1] * y + planes[k, 2] * z + planes[k, 3]
            if height > highest:
                highest, grid[cell] = height, k


@inline
def facing_plane(cages: Cages, shape: int, cage: Any, point: Vec) -> tuple[Vec, float]:
    """The outward normal and the offset of the cage's plane that faces a point."""
    x, y, z = sub(point, vec(cage.middle))
    x, y, z = x * cage.per_metre[0], y * cage.per_metre[1], z * cage.per_metre[2]
    cells = 0.4999 * _SIDE / max(abs(x), abs(y), abs(z), 1.0)  # A far point is drawn straight in.
    i, j, k = int(x * cells + _SIDE / 2), int(y * cells + _SIDE / 2), int(z * cells + _SIDE / 2)
    cell = np.uint64((i * _SIDE + j) * _SIDE + k)  # Unsigned indices skip a test for wrapping.
    plane: Any = np.uint64(cage.planes[0] + cages.grids[shape, cell])
    return row(cages.planes, plane), cages.planes[plane, 3]
