"""Cutting polygons into triangles."""

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats, Ints


def triangulate(points: Floats, corners: Ints, sizes: Ints) -> Ints:
    """Triangles (m, 3) that cover polygons, convex or not, and keep their winding.

    Args:
        points: (n, 3).
        corners: The polygons' indices into `points`, end to end.
        sizes: How many corners each polygon has; at least 3.
    """
    if sizes.max() == 3:
        return corners.reshape(-1, 3)
    starts, firsts = np.cumsum(sizes) - sizes, np.cumsum(sizes - 2) - (sizes - 2)
    owner = np.arange(len(sizes)).repeat(sizes - 2)
    second = starts[owner] + np.arange(len(owner)) - firsts[owner] + 1
    fans = corners[np.column_stack([starts[owner], second, second + 1])]
    a, b, c = points[fans.T]
    areas = np.cross(b - a, c - a)
    normals = np.add.reduceat(areas, firsts)
    # A fan covers its polygon unless one of its triangles faces backward.
    facing = np.einsum("nd,nd->n", areas, normals[owner])
    for index in np.unique(owner[facing < -1e-9 * (normals**2).sum(axis=1)[owner]]):
        ring = corners[starts[index] : starts[index] + sizes[index]]
        ears = _clip_ears(points[ring], normals[index])
        if ears is not None:
            fans[firsts[index] : firsts[index] + len(ears)] = ring[ears]
    return fans


def _clip_ears(points: Floats, normal: Floats) -> Ints | None:
    """Triangles, as indices into one polygon's corners; None if the polygon crosses itself."""
    axis = int(np.abs(normal).argmax())
    flat = points[:, (axis + 1) % 3] + 1j * np.sign(normal[axis]) * points[:, (axis + 2) % 3]
    ring, ears, at, misses = list(range(len(points))), [], 0, 0
    while len(ring) > 3:
        at %= len(ring)
        ear = [ring[at - 2], ring[at - 1], ring[at]]
        tips = flat[ear]
        edges = (np.roll(tips, -1) - tips).conj()
        others = flat[ring][~np.isin(flat[ring], tips)]
        covers = ((edges * (others[:, None] - tips)).imag >= 0).all(axis=1).any()
        if (edges[0] * (tips[2] - tips[0])).imag >= 0 and not covers:
            ears.append(ear)
            del ring[at - 1]
            misses = 0
        elif (misses := misses + 1) > len(ring):
            return None
        else:
            at += 1
    return np.array([*ears, ring])
