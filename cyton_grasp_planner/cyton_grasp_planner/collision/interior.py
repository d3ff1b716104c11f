"""Whether a point is inside a mesh, which need not be a clean solid.

Rays from the point vote. It is inside if hardly any ray escapes, and a fair share of them cross the
surface as they would on leaving a solid. The first test forgives small holes and keeps an open bowl
empty. The second forgives inner walls and any winding, and keeps a bottle with two skins empty.
"""

from functools import cached_property

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from cyton_grasp_planner.collision.distance import close_pieces
from cyton_grasp_planner.collision.solids import forest_of
from cyton_grasp_planner.geometry.arrays import Bools, Floats, Ints
from cyton_grasp_planner.geometry.forest import Forest
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.vec import cross, dot, perpendicular, row, sub, vec
from cyton_grasp_planner.jit import tight
from cyton_grasp_planner.model.shapes import Shape, Surface

_LINES = 32  # Each is two rays.
_ESCAPES = 4  # The most rays that may leave by holes.
_VOTES = 16  # The fewest rays that must say "inside".

_HEIGHT, _BEARING = (np.arange(_LINES) + 0.5) / _LINES, (np.arange(_LINES) + 0.3) * 2.399963
_RING = np.sqrt(1 - _HEIGHT**2)
_DIRECTIONS = np.column_stack([_RING * np.cos(_BEARING), _RING * np.sin(_BEARING), _HEIGHT])


def triangle_forest(mesh: Mesh) -> Forest:
    """One tree, whose pieces are the mesh's faces in order."""
    return forest_of([[Shape(Surface(mesh))]], max_corners=0)


class Interior:
    """The space that a mesh encloses, as a whole or by any one connected shell.

    Attributes:
        probes: (shells, 3) [m]: a vertex of each shell.
    """

    def __init__(self, mesh: Mesh) -> None:
        points, welded = np.unique(mesh.vertices, axis=0, return_inverse=True)
        faces = welded.ravel()[mesh.faces]
        # A face that is given twice, as for a two-sided material, is crossed once.
        faces = faces[np.unique(np.sort(faces, axis=1), axis=0, return_index=True)[1]]
        self._edges = faces.ravel(), faces[:, [1, 2, 0]].ravel()
        graph = coo_matrix((np.ones(faces.size), self._edges), shape=(len(points),) * 2)
        labels = connected_components(graph, directed=False)[1][faces[:, 0]]
        _, first, self._shell = np.unique(labels, return_index=True, return_inverse=True)
        self._mesh, self._corners = Mesh(points, faces), points[faces]
        self._low, self._high = np.full((len(first), 3), np.inf), np.full((len(first), 3), -np.inf)
        np.minimum.at(self._low, self._shell, self._corners.min(axis=1))
        np.maximum.at(self._high, self._shell, self._corners.max(axis=1))
        self.probes: Floats = points[faces[first, 0]]

    @cached_property
    def _forests(self) -> tuple[Forest, Forest]:
        """The faces, and a line along x that reaches through all of them."""
        length = np.linalg.norm(np.ptp(self._mesh.bounds, axis=0))
        line = Mesh(np.array([[-length, 0, 0], [length, 0, 0]]), np.array([[0, 1, 1]]))
        return triangle_forest(self._mesh), triangle_forest(line)

    @cached_property
    def _oriented(self) -> Bools:
        """(shells,) Whether the winding agrees across every shared edge."""
        start, end = self._edges
        keys = np.minimum(start, end) * len(self._mesh.vertices) + np.maximum(start, end)
        _, edge, uses = np.unique(keys, return_inverse=True, return_counts=True)
        clash = (np.bincount(edge, np.sign(end - start)) != 0) & (uses > 1)
        return np.asarray(np.bincount(self._shell.repeat(3), clash[edge]) == 0)

    def first_inside(self, points: Floats) -> int | None:
        """The index of the first of the points (n, 3) that is inside, if any is."""
        low, high = self._mesh.bounds
        found = np.empty((len(self._shell), 2), dtype=np.int64)
        for index in np.flatnonzero(((points > low) & (points < high)).all(axis=1)):
            point = np.array(points[index])
            around = ((point > self._low) & (point < self._high)).all(axis=1)
            slots = np.where(around, np.cumsum(around), 0)  # Shells that cannot hold it share 0.
            counts = np.zeros((around.sum() + 1, 2 * _LINES, 2), dtype=np.int64)
            if _cast(*self._forests, self._corners, self._shell, slots, point, found, counts):
                counts[0] = counts.sum(axis=0)
                crossings, winding = counts[..., 0], counts[..., 1]
                # Where a shell runs through itself, the count is even but the winding is not zero.
                trusted = np.append(False, self._oriented[around])[:, None]
                votes = ((crossings % 2 == 1) | (trusted & (winding != 0))).sum(axis=1)
                if ((votes >= _VOTES) & ((crossings == 0).sum(axis=1) <= _ESCAPES)).any():
                    return int(index)
        return None


@tight
def _cast(
    faces: Forest,
    line: Forest,
    corners: Floats,
    shell: Ints,
    slots: Ints,
    point: Floats,
    found: Ints,
    counts: Ints,
) -> bool:
    """Add up each ray's crossings and their signs, by slot. False if too many rays escape."""
    origin, escapes = vec(point), 0
    for k in range(_LINES):
        x = row(_DIRECTIONS, k)
        y = perpendicular(x)
        ahead = behind = 1
        for i in range(close_pieces(line, 0, (x, y, cross(x, y), origin), faces, 0, 1e-12, found)):
            face = found[i, 1]
            a = sub(row(corners[face], 0), origin)
            b = sub(row(corners[face], 1), origin)
            c = sub(row(corners[face], 2), origin)
            sides = dot(x, cross(a, b)), dot(x, cross(b, c)), dot(x, cross(c, a))
            if min(sides) > 0.0 or max(sides) < 0.0:
                outward = dot(a, cross(b, c)) > 0.0
                forward = outward == (sides[0] > 0.0)
                ahead, behind = (0, behind) if forward else (ahead, 0)
                tally = counts[slots[shell[face]], 2 * k + int(forward)]
                tally[0] += 1
                tally[1] += 1 if outward else -1
        escapes += ahead + behind
        if escapes > _ESCAPES:
            return False
    return True
