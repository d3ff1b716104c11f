"""Signed distance from a segment or a capsule to another, or to any shape, with its gradients."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from cyton_grasp_planner.collision.parts import Collidable, Part, checked_pose, parts_of
from cyton_grasp_planner.collision.segments import (
    CONVEX,
    FILLED,
    OPEN,
    SOLID,
    Gap,
    Solids,
    segment_segment,
    segment_solid,
)
from cyton_grasp_planner.collision.solids import is_convex
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.capsule import Capsule
from cyton_grasp_planner.geometry.forest import Tree, build_forest
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import IDENTITY, invert, transform_points
from cyton_grasp_planner.geometry.vec import ZERO, Vec, row
from cyton_grasp_planner.jit import tight
from cyton_grasp_planner.model.shapes import Box

_HOLES = 0.05  # A surface whose holes could cover more than this share of it encloses nothing.


@dataclass(frozen=True, eq=False)
class SignedDistance:
    """How far a capsule is from something, along the world's axes.

    Attributes:
        distance: [m] Negative on overlap.
        by_ends: (2, 3) Its gradient in the capsule's two ends.
        by_twist: (6,) Its gradient in a move of the other thing: a shift [m], then a rotation
            vector [rad] about the origin of that thing's frame.
        by_other_ends: (2, 3) Its gradient in the other's ends, if that is a capsule.
    """

    distance: float
    by_ends: Floats
    by_twist: Floats
    by_other_ends: Floats | None = None


def signed_distance(
    capsule: Capsule, other: Capsule | Collidable, world_from_other: ArrayLike = IDENTITY
) -> SignedDistance:
    """From a capsule in the world's frame; see `segments.segment_solid` for the depth of overlap.

    Raises:
        InputError: The pose is not a rigid 4x4 matrix, or a shape is malformed.
    """
    if not isinstance(capsule, Capsule):
        raise InputError(f"capsule must be a Capsule, not {type(capsule).__name__}")
    pose, by_other_ends = checked_pose(world_from_other, "world_from_other"), None
    ends = transform_points(invert(pose), capsule.ends)
    if isinstance(other, Capsule):
        distance, share, local, other_share = _between(ends, other.ends)
        distance, normal = distance - other.radius, pose[:3, :3] @ local
        by_other_ends = -np.outer([1 - other_share, other_share], normal)
    else:
        distance, share, local = _to_solids(ends, solids_of(parts_of(other, "other")))
        normal = pose[:3, :3] @ local
    weights = np.array([1 - share, share])
    by_twist = -np.concatenate([normal, np.cross(weights @ capsule.ends - pose[:3, 3], normal)])
    return SignedDistance(
        distance - capsule.radius, np.outer(weights, normal), by_twist, by_other_ends
    )


@lru_cache(maxsize=32)
def solids_of(parts: Sequence[Part]) -> Solids:
    """A tuple of parts, from `parts_of` or `parts_of_shapes`, for compiled code. Read-only."""
    trees, records, edges = [], np.zeros(len(parts), dtype=SOLID), [np.empty((0, 12))]
    for record, part in zip(records, parts, strict=True):
        mesh, kind, part_edges = _prepared(part)
        first = sum(map(len, edges))
        record["kind"], record["padding"] = kind, part.padding
        record["edges"] = first, first + len(part_edges)
        edges.append(part_edges)
        trees.append(Tree(solids=[mesh]) if kind == CONVEX else Tree(surfaces=[mesh]))
    return Solids(build_forest(trees), records, np.vstack(edges))


@lru_cache(maxsize=128)
def _prepared(part: Part) -> tuple[Mesh, int, Floats]:
    mesh = part.mesh.transformed(part.owner_from_part)
    convex = not part.padding and (not part.hollow or is_convex(mesh))
    mesh = mesh.hull if convex else mesh
    start, end = mesh.faces.ravel(), mesh.faces[:, [1, 2, 0]].ravel()
    keys = np.minimum(start, end) * len(mesh.vertices) + np.maximum(start, end)
    if convex:
        left, right = np.argsort(keys).reshape(-1, 2).T
        corners = mesh.vertices[start[left]], mesh.vertices[end[left]]
        edges = np.hstack([*corners, mesh.normals[left // 3], mesh.normals[right // 3]])
        return mesh, CONVEX, edges
    _, first, uses = np.unique(keys, return_index=True, return_counts=True)
    rim = first[uses == 1]
    length = np.linalg.norm(mesh.vertices[start[rim]] - mesh.vertices[end[rim]], axis=1).sum()
    closed = length**2 / (4 * math.pi) < _HOLES * mesh.areas.sum()
    return mesh, FILLED if closed else OPEN, np.empty((0, 12))


@tight
def _between(first: Floats, second: Floats) -> tuple[float, float, Vec, float]:
    return segment_segment(row(first, 0), row(first, 1), row(second, 0), row(second, 1))


@tight
def _to_solids(ends: Floats, solids: Solids) -> Gap:
    best = (math.inf, 0.0, ZERO)
    for index in range(len(solids.records)):
        gap = segment_solid(row(ends, 0), row(ends, 1), solids, index, best[0])
        best = gap if gap[0] < best[0] else best
    return best


def warm_up() -> None:
    """Compile the kernels."""
    segment = Capsule(np.eye(3)[:2])
    signed_distance(segment, segment)
    signed_distance(segment, Box((1.0, 1.0, 1.0)))
