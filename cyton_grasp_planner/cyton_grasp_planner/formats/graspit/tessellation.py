"""The triangles of Inventor and VRML shape nodes. Round ones are cut as GraspIt! cuts them."""

import numpy as np

from cyton_grasp_planner.formats.graspit.nodes import Node
from cyton_grasp_planner.geometry.arrays import Floats, Ints
from cyton_grasp_planner.geometry.polygons import triangulate

Triangles = tuple[Floats, Ints]

PRIMITIVES = ("Cube", "Box", "Sphere", "Cylinder", "Cone")
FACE_SETS = ("IndexedFaceSet", "FaceSet", "IndexedTriangleStripSet", "TriangleStripSet", "QuadMesh")

_SIDES, _MERIDIANS, _BANDS = 20, 15, 14
_MOST_CORNERS = 5000  # Of one polygon: cutting up a concave one takes quadratic time.
_NONE: Ints = np.empty((0, 3), dtype=np.int64)
_CUBE_SIDES = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]


def box_size(node: Node) -> Floats:
    """The sides of a `Cube` or a `Box`."""
    if node.kind == "Box":
        return node.vector("size", 2, 2, 2)
    return np.array([node.number(name, 2) for name in ("width", "height", "depth")])


def primitive(node: Node) -> Triangles:
    """One of the `PRIMITIVES`: centred, with its axis along Y."""
    if node.kind in ("Cube", "Box"):
        corners = np.indices((2, 2, 2)).reshape(3, -1).T - 0.5
        return corners * box_size(node), _split(np.array(_CUBE_SIDES))
    if node.kind == "Sphere":
        radius, polar = node.number("radius", 1), np.linspace(0, np.pi, _BANDS + 1)
        return _revolved(radius * np.sin(polar).round(15), radius * np.cos(polar), _MERIDIANS)
    cone, half = node.kind == "Cone", node.number("height", 2) / 2
    radius = node.number("bottomRadius" if cone else "radius", 1)
    radii = np.array([0.0 if cone else radius, radius])
    points, sides = _revolved(radii, np.array([half, -half]), _SIDES)
    fan = np.array([[0, i, i + 1] for i in range(1, _SIDES - 1)])
    pieces = {
        ("SIDES", "side"): sides,
        ("TOP", "top"): _NONE if cone else fan,
        ("BOTTOM", "bottom"): fan[:, ::-1] + _SIDES,
    }
    parts = node.choice("parts", ("ALL", "SIDES", "TOP", "BOTTOM"), "ALL")
    kept = [f for (part, flag), f in pieces.items() if {part, "ALL"} & {*parts} and node.flag(flag)]
    return points, np.vstack([_NONE, *kept])


def _split(quads: Ints) -> Ints:
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def _revolved(radii: Floats, heights: Floats, count: int) -> Triangles:
    """Rings from the top down, each of which begins on the -Z side."""
    angle = np.arange(count) * 2 * np.pi / count
    x, z = -np.outer(radii, np.sin(angle)), -np.outer(radii, np.cos(angle))
    grid = np.arange(x.size).reshape(x.shape)
    beside = np.roll(grid, -1, axis=1)
    quads = np.stack([grid[:-1], grid[1:], beside[1:], beside[:-1]], axis=-1).reshape(-1, 4)
    return np.column_stack([x.ravel(), heights.repeat(count), z.ravel()]), _split(quads)


def face_set(node: Node, points: Floats) -> Triangles:
    """One of the `FACE_SETS`, given its coordinates; raises `InputError`."""
    if node.kind == "QuadMesh":
        return points, _grid(node, len(points))
    corners, sizes = (_indexed if "Indexed" in node.kind else _counted)(node, len(points))
    if (short := sizes < 3).any():
        node.place.warn(f"{short.sum()} face(s) with under three corners make no triangles")
        corners, sizes = corners[(~short).repeat(sizes)], sizes[~short]
    if not len(sizes):
        return points, _NONE
    if "Strip" in node.kind:
        within = np.arange(len(corners)) - (np.cumsum(sizes) - sizes).repeat(sizes)
        last = np.flatnonzero(within >= 2)
        odd = within[last] % 2
        return points, corners[np.column_stack([last - 2 + odd, last - 1 - odd, last])]
    if sizes.max() > _MOST_CORNERS:
        raise node.place.error(f"a face has {sizes.max():,} corners; the most is {_MOST_CORNERS:,}")
    return points, triangulate(points, corners, sizes)


def _indexed(node: Node, count: int) -> tuple[Ints, Ints]:
    index = node.integers("coordIndex")
    if len(bad := index[(index < -1) | (index >= count)]):
        raise node.at("coordIndex").error(f"coordIndex has {bad[0]}, but there are {count} points")
    sizes = np.diff(np.flatnonzero(np.concatenate([[True], index < 0, [True]]))) - 1
    return index[index >= 0], sizes[sizes > 0]


def _counted(node: Node, count: int) -> tuple[Ints, Ints]:
    start = int(node.number("startIndex", 0))
    sizes = node.integers("numVertices") if "numVertices" in node.fields else np.array([-1])
    if len(sizes) and sizes[-1] == -1:  # All that are left.
        sizes[-1] = count - start - sizes[:-1].sum()
    if start < 0 or (sizes < 0).any() or start + sizes.sum(dtype=float) > count:
        raise node.at("numVertices").error(f"numVertices does not fit the {count} points")
    return start + np.arange(sizes.sum()), sizes[sizes > 0]


def _grid(node: Node, count: int) -> Ints:
    rows, columns = (int(node.number(name, 1)) for name in ("verticesPerColumn", "verticesPerRow"))
    start = int(node.number("startIndex", 0))
    if min(rows, columns) < 1 or start < 0 or start + rows * columns > count:
        raise node.place.error(f"a QuadMesh of {rows} by {columns} does not fit {count} points")
    grid = start + np.arange(rows * columns).reshape(rows, columns)
    quads = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=-1)
    return _split(quads.reshape(-1, 4))
