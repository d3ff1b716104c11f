"""A few spheres that fill a shape from the inside."""

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats

_CANDIDATES = 200


def inner_spheres(points: Floats, normals: Floats, tolerance: float, most: int) -> Floats:
    """Spheres (k, 4) of centre and radius that come within `tolerance` of most of a surface.

    Each is tangent to the surface from within, so whatever only touches the shape overlaps none.

    Args:
        points: (n, 3) samples of the surface.
        normals: (n, 3) their outward normals.
        tolerance: [m].
        most: The largest k.
    """
    pick = slice(None, None, max(len(points) // _CANDIDATES, 1))
    touch, outward = points[pick], normals[pick]
    depth = np.einsum("kd,kd->k", touch, outward)[:, None] - outward @ points.T
    radii = np.where(depth > 1e-6, _squared(touch, points) / np.maximum(2 * depth, 1e-9), np.inf)
    radii = np.nan_to_num(radii.min(axis=1), posinf=0.0)
    radii[radii > np.ptp(points, axis=0).max()] = 0.0  # An open sheet has no inside.
    centers = touch - radii[:, None] * outward
    covers = _squared(centers, points) < (radii[:, None] + tolerance) ** 2
    chosen: list[int] = []
    bare = np.ones(len(points), dtype=bool)
    while len(chosen) < most and bare.mean() > 0.03:
        gains = covers[:, bare].sum(axis=1)
        if not gains.any():
            break
        chosen.append(int(gains.argmax()))
        bare &= ~covers[chosen[-1]]
    return np.column_stack([centers[chosen], radii[chosen]])


def _squared(first: Floats, second: Floats) -> Floats:
    """(k, n) squared distances."""
    return np.asarray((first**2).sum(1)[:, None] + (second**2).sum(1) - 2 * first @ second.T)
