"""A triangle mesh as immutable data, with the measures that the rest of the package needs."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import ConvexHull, QhullError

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats, Ints, frozen
from cyton_grasp_planner.geometry.pose import transform_points

MAX_FACES = 5_000_000
"""Past this, preparing a mesh would take minutes and gigabytes."""


def check_face_count(count: int, prefix: str = "") -> None:
    """Raise `InputError` if a mesh has more than `MAX_FACES`."""
    if count > MAX_FACES:
        raise InputError(f"{prefix}{count:,} faces is past the limit of {MAX_FACES:,}; simplify it")


@dataclass(frozen=True, eq=False)
class Mesh:
    """Any set of triangles: it need not be closed, manifold or consistently wound.

    Use `Mesh.clean` for data from outside.

    Attributes:
        vertices: (n, 3) [m].
        faces: (m, 3) vertex indices, anticlockwise seen from outside.
    """

    vertices: Floats
    faces: Ints

    def __post_init__(self) -> None:
        object.__setattr__(self, "vertices", frozen(self.vertices))
        object.__setattr__(self, "faces", frozen(self.faces, np.int64))

    @classmethod
    def clean(cls, vertices: ArrayLike, faces: ArrayLike, name: str = "mesh") -> "Mesh":
        """Check raw arrays, weld vertices that coincide, and drop faces that have no area.

        Raises:
            InputError: The arrays are malformed or hold no surface. The message begins with `name`.
        """
        points, corners = np.asarray(vertices, dtype=float), np.asarray(faces, dtype=np.int64)
        if points.size % 3 or corners.size % 3:
            raise InputError(f"{name}: vertices and faces must each come in threes")
        points, corners = points.reshape(-1, 3), corners.reshape(-1, 3)
        if not len(corners):
            raise InputError(f"{name}: it has no triangles")
        check_face_count(len(corners), f"{name}: ")
        if len(bad := np.flatnonzero(((corners < 0) | (corners >= len(points))).any(axis=1))):
            raise InputError(
                f"{name}: face {bad[0]} is {corners[bad[0]].tolist()}, "
                f"but there are {len(points)} vertices"
            )
        if len(bad := np.flatnonzero(~np.isfinite(points).all(axis=1))):
            raise InputError(f"{name}: vertex {bad[0]} is {points[bad[0]].tolist()}, not finite")
        a, b, c = points[corners.T]
        corners = corners[np.cross(b - a, c - a).any(axis=1)]
        if not len(corners):
            raise InputError(f"{name}: none of its triangles has any area")
        return cls(*_weld(points, corners))

    @classmethod
    def join(cls, meshes: "list[Mesh] | tuple[Mesh, ...]") -> "Mesh":
        """All the meshes' triangles as one mesh."""
        if len(meshes) == 1:
            return meshes[0]
        starts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes])
        faces = [mesh.faces + start for mesh, start in zip(meshes, starts, strict=False)]
        return cls(np.vstack([mesh.vertices for mesh in meshes]), np.vstack(faces))

    def transformed(self, matrix: Floats) -> "Mesh":
        """The mesh under a 4x4 affine map. A mirror image keeps its faces outward."""
        flipped = np.linalg.det(matrix[:3, :3]) < 0
        faces = self.faces[:, ::-1] if flipped else self.faces
        return Mesh(transform_points(matrix, self.vertices), faces)

    def scaled(self, factor: ArrayLike) -> "Mesh":
        """The mesh scaled about its origin, by one factor or by one for each axis."""
        return self.transformed(np.diag([*np.broadcast_to(np.asarray(factor, float), 3), 1.0]))

    def sample(self, count: int, seed: int = 0) -> tuple[Floats, Floats]:
        """Points (count, 3) spread evenly by area, and their faces' normals (count, 3)."""
        rng = np.random.default_rng(seed)
        total = np.cumsum(self.areas)
        chosen = np.searchsorted(total, (np.arange(count) + rng.random(count)) / count * total[-1])
        weights = rng.dirichlet(np.ones(3), count)
        points = np.einsum("nk,nkd->nd", weights, self.vertices[self.faces[chosen]])
        return points, self.normals[chosen]

    @cached_property
    def digest(self) -> str:
        """A key that is equal for meshes of equal content."""
        return hashlib.sha256(self.vertices.tobytes() + self.faces.tobytes()).hexdigest()[:24]

    @cached_property
    def bounds(self) -> Floats:
        """(2, 3): the lowest and the highest corner [m]."""
        return frozen([self.vertices.min(axis=0), self.vertices.max(axis=0)])

    @cached_property
    def _area_vectors(self) -> Floats:
        a, b, c = self.vertices[self.faces.T]
        return np.asarray(np.cross(b - a, c - a) / 2)

    @cached_property
    def areas(self) -> Floats:
        """(m,) [m^2]."""
        return frozen(np.linalg.norm(self._area_vectors, axis=1))

    @cached_property
    def normals(self) -> Floats:
        """(m, 3) unit normals, by the winding."""
        return frozen(self._area_vectors / np.maximum(self.areas, 1e-300)[:, None])

    @cached_property
    def is_solid(self) -> bool:
        """Whether the surface is closed, consistently wound, and encloses some volume."""
        start, end = self.faces.ravel(), self.faces[:, [1, 2, 0]].ravel()
        edges = np.minimum(start, end) * len(self.vertices) + np.maximum(start, end)
        _, edge, uses = np.unique(edges, return_inverse=True, return_counts=True)
        balance = np.bincount(edge, np.sign(end - start))
        if (uses == 1).any() or balance[uses == 2].any():
            return False
        return bool(abs(self._moments[0]) > 1e-9 * np.ptp(self.bounds, axis=0).max() ** 3)

    @cached_property
    def hull(self) -> "Mesh":
        """The convex hull. That of a flat mesh is a sliver."""
        middle = self.bounds.mean(axis=0)
        points = self.vertices - middle
        try:
            hull = ConvexHull(points)
        except QhullError:
            sliver = 1e-6 * np.abs(points).max() * np.eye(3)
            points = np.vstack([points + offset for offset in (*sliver, *-sliver)])
            hull = ConvexHull(points, qhull_options="QJ")
        a, b, c = points[hull.simplices.T]
        inward = np.einsum("nd,nd->n", np.cross(b - a, c - a), hull.equations[:, :3]) < 0
        faces = np.where(inward[:, None], hull.simplices[:, ::-1], hull.simplices)
        used, faces = np.unique(faces, return_inverse=True)
        return Mesh(points[used] + middle, faces.reshape(-1, 3))

    @cached_property
    def _moments(self) -> tuple[float, Floats, Floats]:
        """Signed volume, centroid and covariance, summed over tetrahedra from the middle."""
        middle = self.bounds.mean(axis=0)
        corners = self.vertices[self.faces] - middle
        volumes = np.einsum("nd,nd->n", corners[:, 0], self._area_vectors) / 3
        volume, sums = float(volumes.sum()), corners.sum(axis=1)
        weights = volumes / (volume or 1.0)
        center = weights @ sums / 4
        terms = np.concatenate([corners, sums[:, None]], axis=1).reshape(-1, 3)
        second = (terms.T * weights.repeat(4)) @ terms / 20
        return volume, center + middle, second - np.outer(center, center)

    @property
    def _solid(self) -> "Mesh":
        return self if self.is_solid else self.hull

    @property
    def volume(self) -> float:
        """Of the solid [m^3]; of the convex hull when `is_solid` is false."""
        return abs(self._solid._moments[0])

    @property
    def center_of_mass(self) -> Floats:
        """Of the same shape as `volume`, at uniform density [m]."""
        return frozen(self._solid._moments[1])

    @property
    def unit_inertia(self) -> Floats:
        """(3, 3) inertia per kilogram [m^2] of the same shape, about its centre of mass."""
        covariance = self._solid._moments[2]
        return frozen(np.trace(covariance) * np.eye(3) - covariance)


def _weld(points: Floats, faces: Ints) -> tuple[Floats, Ints]:
    """Merge the vertices that texture seams and STL files repeat, and drop unused ones."""
    used = np.flatnonzero(np.bincount(faces.ravel(), minlength=len(points)))
    kept = points[used]
    low = kept.min(axis=0)
    cells = np.rint((kept - low) / (np.max(kept - low) * 1e-9)).astype(np.int64)
    order = np.lexsort(cells.T)
    first = np.concatenate([[True], np.diff(cells[order], axis=0).any(axis=1)])
    index = np.zeros(len(points), dtype=np.int64)
    index[used[order]] = np.cumsum(first) - 1
    faces = index[faces]
    return kept[order[first]], faces[(faces != faces[:, [1, 2, 0]]).all(axis=1)]
