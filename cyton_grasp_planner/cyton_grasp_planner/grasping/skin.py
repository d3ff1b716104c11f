"""Samples of a hand's outer surface, from which its anatomy is worked out."""

from dataclasses import dataclass

import numpy as np

from cyton_grasp_planner.collision.solids import tree_of
from cyton_grasp_planner.geometry.arrays import Bools, Floats, Ints
from cyton_grasp_planner.geometry.forest import hull_planes
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.kinematics.forward import link_poses
from cyton_grasp_planner.model.robot import Link, Robot

_SAMPLES = 700  # For each link.


@dataclass(frozen=True, eq=False)
class Skin:
    """Points (n, 3) and outward normals (n, 3), each in the frame of its link `links` (n,)."""

    robot: Robot
    points: Floats
    normals: Floats
    links: Ints

    @classmethod
    def of(cls, robot: Robot) -> "Skin":
        """Sample every link that has a collision shape."""
        solid = [index for index, link in enumerate(robot.links) if link.collisions]
        parts = [_sample(robot.links[index]) for index in solid]
        return cls(
            robot,
            np.vstack([points for points, _ in parts]),
            np.vstack([normals for _, normals in parts]),
            np.repeat(solid, [len(points) for points, _ in parts]),
        )

    def on(self, links: tuple[int, ...] | list[int]) -> Bools:
        """Which samples lie on these links."""
        return np.isin(self.links, links)

    def posed(self, posture: Floats) -> tuple[Floats, Floats]:
        """The points and the normals in the hand's frame."""
        poses = link_poses(self.robot, posture)[self.links]
        points = np.einsum("nij,nj->ni", poses[:, :3, :3], self.points) + poses[:, :3, 3]
        return points, np.einsum("nij,nj->ni", poses[:, :3, :3], self.normals)


def _sample(link: Link) -> tuple[Floats, Floats]:
    """Samples of one link, without those that its own overlapping shapes bury."""
    points, normals = Mesh.join([_outward(s.mesh) for s in link.collisions]).sample(_SAMPLES)
    bare = np.ones(len(points), dtype=bool)
    if len(link.collisions) > 1:
        for solid in tree_of(link.collisions, max_corners=500).solids:
            planes = hull_planes(solid)
            bare &= ((points + 1e-5 * normals) @ planes[:, :3].T + planes[:, 3]).max(axis=1) > 0
    return points[bare], normals[bare]


def _outward(mesh: Mesh) -> Mesh:
    spokes = mesh.vertices[mesh.faces[:, 0]] - mesh.bounds.mean(axis=0)
    inside_out = np.einsum("nd,nd,n->", spokes, mesh.normals, mesh.areas) < 0
    return Mesh(mesh.vertices, mesh.faces[:, ::-1]) if inside_out else mesh
