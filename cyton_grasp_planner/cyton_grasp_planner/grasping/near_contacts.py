"""Thins all that is near between a link and an object down to the contacts that GraspIt! keeps."""

from functools import lru_cache

import numpy as np

from cyton_grasp_planner.collision.softness import soft_patch
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.forest import Forest, Tree, build_forest
from cyton_grasp_planner.geometry.vec import Vec
from cyton_grasp_planner.grasping.autograsp_kernels import near_features
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.contact import Contact
from cyton_grasp_planner.model.materials import DEFAULT_HAND_MATERIAL, friction_between
from cyton_grasp_planner.model.robot import Link

CONTACT_GAP = 2e-4
"""[m] Bodies that are nearer than this are in contact."""

_SPACING = 3e-3  # [m] Of two candidates this near, the one with the smaller gap is kept.
_SAME_NORMAL = 0.999
_IN_LINE = 1e-5  # [m] A group no wider than this is a line.


@lru_cache(maxsize=256)
def triangle_tree(thing: Body | Link) -> Forest:
    """All of its triangles, as one tree in its own frame."""
    shapes = thing.shapes if isinstance(thing, Body) else thing.collisions
    return build_forest([Tree(surfaces=[shape.mesh for shape in shapes])])


def contacts_between(
    first: Body | Link,
    second_from_first: Floats,
    second: Body | Link,
    friction: float | None = None,
) -> tuple[Contact, ...]:
    """The contacts of two things, on the second and in its frame, with normals into it.

    They are soft if either has a Young's modulus, and each has the first's name as its `link`.
    `friction` overrides the materials. Triangles that cross give no contact.
    """
    trees = triangle_tree(first), triangle_tree(second)
    if min(tree.roots[0] for tree in trees) < 0:
        return ()
    if friction is None:
        friction = friction_between(*(t.material or DEFAULT_HAND_MATERIAL for t in (first, second)))
    pose, mu = np.array(second_from_first, dtype=float, order="C"), float(friction)
    near = _thinned(trees[0], pose, trees[1], max(first.youngs or 0.0, second.youngs or 0.0))
    return tuple(Contact(point, normal, mu, mu * arm, first.name) for point, normal, arm in near)


def _thinned(
    links: Forest, pose: Floats, target: Forest, youngs: float
) -> list[tuple[Vec, Vec, float]]:
    """Each contact's point, normal and torsion arm [m]. `youngs` is 0 if both sides are hard."""
    room, count = 512, -1
    while count < 0:
        room *= 8
        pairs, found = np.empty((room, 2), dtype=np.int64), np.empty((room, 7))
        count = near_features(links, 0, pose, target, CONTACT_GAP, pairs, found)
    left, kept = _spaced(found[:count], _SPACING), [np.empty((0, 7))]
    while len(left):
        alike = left[:, 4:] @ left[0, 4:] > _SAME_NORMAL
        kept.append(_corners(left[alike]))
        left = left[~alike]

    def contact(candidate: Floats) -> tuple[Vec, Vec, float, float]:
        point, normal = tuple(candidate[1:4].tolist()), tuple(candidate[4:].tolist())
        patch = soft_patch(links, 0, pose, target, point, normal, youngs) if youngs else (0.0, 0.0)
        return point, normal, *patch

    rows = np.vstack(kept)
    if youngs and len(rows) > 1:  # Soft contacts whose neighbourhoods overlap are one.
        rows = _spaced(rows, 2 * contact(rows[0])[3])
    return [contact(candidate)[:3] for candidate in rows]


def _spaced(candidates: Floats, spacing: float) -> Floats:
    left, kept = candidates[np.argsort(candidates[:, 0], kind="stable")], []
    while len(left):
        kept.append(left[0])
        left = left[np.linalg.norm(left[:, 1:4] - left[0, 1:4], axis=1) >= spacing]
    return np.array(kept).reshape(-1, 7)


def _corners(group: Floats) -> Floats:
    """The ends of a line, or the corners of the outline seen along the normal."""
    if len(group) <= 2:
        return group
    from scipy.spatial import ConvexHull

    normal, points = group[0, 4:], group[:, 1:4] - group[:, 1:4].mean(axis=0)
    points -= np.outer(points @ normal, normal)
    flat = points @ np.linalg.svd(points, full_matrices=False)[2][:2].T
    if np.ptp(flat[:, 1]) < _IN_LINE:
        return group[np.unique([flat[:, 0].argmin(), flat[:, 0].argmax()])]
    return np.asarray(group[np.sort(ConvexHull(flat).vertices)])
