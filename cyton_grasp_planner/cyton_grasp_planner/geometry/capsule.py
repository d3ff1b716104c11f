"""A capsule: all that lies within a radius of a segment."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats, frozen
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import transform_points


@dataclass(frozen=True, eq=False)
class Capsule:
    """With no radius it is a segment, and with equal ends a sphere.

    Attributes:
        ends: (2, 3) [m] The centres of its caps.
        radius: [m].

    Raises:
        InputError: A number is not finite, or the radius is negative.
    """

    ends: Floats
    radius: float = 0.0

    def __post_init__(self) -> None:
        try:
            ends = frozen(self.ends)
        except (TypeError, ValueError):
            ends = np.empty(0)
        if ends.shape != (2, 3) or not np.isfinite(ends).all():
            raise InputError(f"a capsule's ends must be two finite points, not {self.ends!r}")
        if not 0 <= self.radius < math.inf:
            raise InputError(f"a capsule's radius must be 0 or more, not {self.radius}")
        object.__setattr__(self, "ends", ends)
        object.__setattr__(self, "radius", float(self.radius))

    @property
    def length(self) -> float:
        """[m] Of its segment."""
        return math.dist(self.ends[0], self.ends[1])

    @property
    def volume(self) -> float:
        """[m^3]."""
        return math.pi * self.radius**2 * (self.length + 4 / 3 * self.radius)

    def transformed(self, a_from_b: Floats) -> "Capsule":
        """The capsule, given in frame b, in frame a."""
        return Capsule(transform_points(a_from_b, self.ends), self.radius)

    def distances(self, points: ArrayLike) -> Floats:
        """[m] From each of some points (n, 3) to its surface; negative inside."""
        offsets, axis = np.asarray(points) - self.ends[0], self.ends[1] - self.ends[0]
        shares = np.clip(offsets @ axis / max(axis @ axis, 1e-300), 0.0, 1.0)
        return np.asarray(np.linalg.norm(offsets - shares[:, None] * axis, axis=1) - self.radius)

    @property
    def mesh(self) -> Mesh:
        """Triangles for drawing it, with their corners on its surface."""
        axes = np.linalg.svd((self.ends[1] - self.ends[0])[None])[2]
        rise, turn = np.radians(np.mgrid[0:90:15, 0:360:15]).reshape(2, -1)
        ring = np.cos(rise)
        dome = np.column_stack([np.sin(rise), ring * np.cos(turn), ring * np.sin(turn)])
        dome = self.radius * np.vstack([dome, [1, 0, 0]])
        low, high = self.ends[np.argsort(self.ends @ axes[0])]
        points = np.vstack([high + dome @ axes, low - dome @ axes])
        return Mesh(points, np.empty((0, 3), dtype=np.int64)).hull
