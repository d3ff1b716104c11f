"""The pairs of a robot's links that its file says never collide."""

from functools import lru_cache
from itertools import combinations

import fcl
import numpy as np

from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.kinematics.forward import link_poses
from cyton_grasp_planner.model.robot import Robot


@lru_cache(maxsize=32)
def ignored_pairs(robot: Robot) -> frozenset[tuple[str, str]]:
    """Sorted pairs of names: those in `robot.rules`, and those within its gap at rest."""
    pairs, gap = set(robot.rules.pairs), robot.rules.rest_gap
    if gap <= 0:
        return frozenset(pairs)
    meshes = {
        link.name: Mesh.join([shape.mesh for shape in link.collisions]).transformed(pose)
        for link, pose in zip(robot.links, link_poses(robot, robot.rest), strict=True)
        if link.collisions
    }
    for pair in set(combinations(sorted(meshes), 2)) - pairs:
        first, second = (meshes[name] for name in pair)
        near = _near(first, second, gap), _near(second, first, gap)
        if all(near) and fcl.distance(*near) < gap:
            pairs.add(pair)
    return frozenset(pairs)


def _near(mesh: Mesh, other: Mesh, gap: float) -> fcl.CollisionObject | None:
    """The triangles that come within `gap` of the other's bounds, if any do."""
    low, high = other.bounds[0] - gap, other.bounds[1] + gap
    if (mesh.bounds[0] > high).any() or (mesh.bounds[1] < low).any():
        return None
    corners = mesh.vertices[mesh.faces]
    faces = mesh.faces[((corners.min(axis=1) <= high) & (corners.max(axis=1) >= low)).all(axis=1)]
    if not len(faces):
        return None
    model = fcl.BVHModel()
    model.beginModel(len(mesh.vertices), len(faces))
    model.addSubModel(np.array(mesh.vertices), faces)
    model.endModel()
    return fcl.CollisionObject(model)
