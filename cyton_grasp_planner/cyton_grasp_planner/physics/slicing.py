"""A quick way to split a concave mesh: cut it by planes until little air is left inside the hulls.

Air is whatever can be reached from outside, so neither the winding nor loose triangles matter.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial import ConvexHull, KDTree, QhullError

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.mesh import Mesh

_MAX_PARTS = 32
_CELLS = 48  # Of the grid that finds the air, along the mesh's longest side.
_TOLERANCE = 0.004  # Of the diagonal: air that is nearer to the surface may stay inside a hull.
_SKIN_POINTS, _DENSE_POINTS, _AIR_POINTS = 1500, 60_000, 2500
_HULL_POINTS = 150  # Besides a part's outermost ones, while cuts are only being compared.
_FRACTIONS = (0.15, 0.35, 0.5, 0.65, 0.85)  # Of a part's extent, where a cut is tried.
_OFF_CENTRE = 0.1  # The price of a lopsided cut. Often no single cut frees any air, as in a cup.
_HAIR = 1e-5  # Of the diagonal: how far a cut passes from a flat face.
_DIRECTIONS = np.array([d for d in np.ndindex(3, 3, 3) if d != (1, 1, 1)]) - 1.0


@dataclass(eq=False)
class _Part:
    triangles: Floats  # (n, 3, 3)
    air: Floats  # (m, 4): each point inside its hull, and its distance from the surface.


def slice_mesh(mesh: Mesh) -> list[Floats]:
    """Up to 32 convex parts that together cover the surface, each as its vertices (n, 3) [m]."""
    size = float(np.linalg.norm(np.ptp(mesh.bounds, axis=0)))
    rng = np.random.default_rng(0)
    parts = [_part(mesh.vertices[mesh.faces], _air(mesh, size, rng))]
    while len(parts) < _MAX_PARTS:
        worst = max(parts, key=lambda part: part.air[:, 3].sum())
        if not len(worst.air):
            break
        axis, level = _best_cut(worst, _HAIR * size, rng)
        sides = [_clip(worst.triangles, axis, level, sign) for sign in (-1, 1)]
        if all(map(len, sides)):
            parts.remove(worst)
            parts += [_part(side, worst.air) for side in sides]
        else:
            worst.air = worst.air[:0]
    return [_corners(part.triangles.reshape(-1, 3)) for part in parts]


def _air(mesh: Mesh, size: float, rng: np.random.Generator) -> Floats:
    """(n, 4): points outside the mesh but inside its hull, with their distances from it."""
    cell = np.ptp(mesh.bounds, axis=0).max() / _CELLS
    origin = mesh.bounds[0] - 3.5 * cell
    dense = mesh.sample(_DENSE_POINTS)[0]

    def cells(points: Floats) -> tuple[np.ndarray, ...]:
        return tuple(((points - origin) / cell).astype(int).T)

    skin = np.zeros(np.ceil(np.ptp(mesh.bounds, axis=0) / cell).astype(int) + 8, dtype=bool)
    skin[cells(dense)] = skin[cells(mesh.vertices)] = True
    labels = ndimage.label(~skin)[0]
    outside = labels == labels[0, 0, 0]

    far = origin + (np.argwhere(outside) + 0.5) * cell
    far = far[((far > mesh.bounds[0]) & (far < mesh.bounds[1])).all(axis=1)]
    found = [rng.permutation(far)[:_AIR_POINTS]]
    points, normals = mesh.sample(_SKIN_POINTS, seed=1)
    for outward in (normals, -normals):  # The grid is too coarse to see a shallow hollow.
        facing = outside[cells(points + 1.8 * cell * outward)]
        found.append((points + 1.5 * _TOLERANCE * size * outward)[facing])
    air = np.vstack(found)
    air = air[_inside(mesh.hull.vertices, air)]
    depth = KDTree(dense[::3], balanced_tree=False).query(air, eps=0.1)[0]
    return np.column_stack([air, depth])[depth > _TOLERANCE * size]


def _part(triangles: Floats, air: Floats) -> _Part:
    return _Part(triangles, air[_inside(triangles.reshape(-1, 3), air[:, :3])])


def _best_cut(part: _Part, hair: float, rng: np.random.Generator) -> tuple[int, float]:
    """The axis and level of the plane that leaves the least air inside the two hulls."""
    triangles = part.triangles
    low, high = triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))
    extent = high - low
    areas = np.linalg.norm(np.cross(*(triangles[:, 1:] - triangles[:, :1]).swapaxes(0, 1)), axis=1)
    keys = rng.exponential(size=len(areas)) / np.maximum(areas, 1e-300)  # Favours large ones.
    rough = triangles[np.argsort(keys)[: 4 * _HULL_POINTS]]
    trials = []
    for axis in np.flatnonzero(extent > 4 * hair).tolist():
        levels = [low[axis] + fraction * extent[axis] for fraction in _FRACTIONS]
        heights = triangles[:, 0, axis]
        flat = np.ptp(triangles[:, :, axis], axis=1) < hair
        flat &= (heights > low[axis] + 2 * hair) & (heights < high[axis] - 2 * hair)
        if flat.any():  # Beside the largest face that lies across the axis, as a shelf does.
            level = heights[flat][areas[flat].argmax()]
            levels += [level - hair, level + hair]
        for level in levels:
            left = 0.0
            for sign in (-1, 1):
                air = part.air[sign * (part.air[:, axis] - level) > 0]
                points = _clip(rough, axis, level, sign).reshape(-1, 3)
                left += air[_inside(_thinned(points), air[:, :3]), 3].sum()
            shorter = min(level - low[axis], high[axis] - level) / extent.max()
            left /= part.air[:, 3].sum()
            trials.append((left + _OFF_CENTRE * (1 - 2 * shorter), axis, float(level)))
    return min(trials, default=(0.0, 0, float(low[0]) - hair))[1:]


def _thinned(points: Floats) -> Floats:
    if len(points) <= _HULL_POINTS:
        return points
    outermost = points[(points @ _DIRECTIONS.T).argmax(axis=0)]
    return np.vstack([outermost, points[:: len(points) // _HULL_POINTS + 1]])


def _clip(triangles: Floats, axis: int, level: float, sign: int) -> Floats:
    """The parts of (n, 3, 3) triangles on one side of a plane, as triangles again."""
    heights = sign * (triangles[:, :, axis] - level)
    above = heights > 0
    count = above.sum(axis=1)
    kept = [triangles[count == 3]]
    for corners in (1, 2):
        rows = np.flatnonzero(count == corners)[:, None]
        odd = (above[rows[:, 0]] == (corners == 1)).argmax(axis=1)
        order = (odd[:, None] + np.arange(3)) % 3
        (a, b, c), h = triangles[rows, order].swapaxes(0, 1), heights[rows, order]
        ab = a + (b - a) * (h[:, :1] / (h[:, :1] - h[:, 1:2]))
        ac = a + (c - a) * (h[:, :1] / (h[:, :1] - h[:, 2:]))
        pieces = [(a, ab, ac)] if corners == 1 else [(ab, b, c), (ab, c, ac)]
        kept += [np.stack(piece, axis=1) for piece in pieces]
    return np.concatenate(kept)


def _inside(corners: Floats, points: Floats) -> np.ndarray:
    """Which points are inside the hull of the corners. None is, if that is flat."""
    if len(corners) > 3 and len(points):
        try:
            planes = ConvexHull(corners).equations
        except QhullError:
            return np.zeros(len(points), dtype=bool)
        chunks = np.array_split(points, len(points) * len(planes) // 2**20 + 1)
        return np.concatenate([(c @ planes[:, :3].T < -planes[:, 3]).all(axis=1) for c in chunks])
    return np.zeros(len(points), dtype=bool)


def _corners(points: Floats) -> Floats:
    try:
        return np.asarray(points[ConvexHull(points).vertices])
    except QhullError:
        return np.unique(points, axis=0)
