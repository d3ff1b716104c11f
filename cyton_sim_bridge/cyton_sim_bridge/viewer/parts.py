"""What is drawn, in a form that the page and RViz share."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.model.shapes import Color, Shape, Surface


@dataclass(frozen=True, eq=False)
class Part:
    """Shapes that move as one. Giving the same shapes again sends only the new pose.

    Attributes:
        shapes: In the part's frame.
        world_from_part: (4, 4).
        color: Overrides the shapes' own.
        metallic: Whether it shines.
        label: Text to show at its origin.
        body: The name of the body that a click on it selects.
    """

    shapes: tuple[Shape, ...]
    world_from_part: Floats = field(default_factory=lambda: np.eye(4))
    color: Color | None = None
    metallic: bool = False
    label: str = ""
    body: str = ""

    @property
    def appearance(self) -> tuple[object, ...]:
        """All but the pose, for comparing."""
        return self.shapes, self.color, self.metallic, self.label, self.body


def lathe(origin: ArrayLike, axis: ArrayLike, profile: ArrayLike, sides: int = 10) -> Mesh:
    """A surface of revolution, through `profile`'s (distance along the axis, radius) pairs [m]."""
    along, radius = np.asarray(profile, dtype=float).T
    z = np.asarray(axis, dtype=float) / np.linalg.norm(axis)
    x = np.cross(z, np.eye(3)[np.abs(z).argmin()])
    x /= np.linalg.norm(x)
    angle = np.arange(sides)[:, None] * 2 * np.pi / sides
    ring = np.cos(angle) * x + np.sin(angle) * np.cross(z, x)
    vertices = np.asarray(origin) + along[:, None, None] * z + radius[:, None, None] * ring
    faces, here, beside = [], np.arange(sides), (np.arange(sides) + 1) % sides
    for level in range(len(along) - 1):
        low, high = level * sides, (level + 1) * sides
        if radius[level] > 0:
            faces.append(np.column_stack([low + here, low + beside, high + beside]))
        if radius[level + 1] > 0:
            faces.append(np.column_stack([low + here, high + beside, high + here]))
    return Mesh(vertices.reshape(-1, 3), np.vstack(faces))


def arrow(tail: ArrayLike, vector: ArrayLike, radius: float) -> Mesh:
    """An arrow along a vector that is not zero, with a shaft of that radius [m]."""
    length = float(np.linalg.norm(vector))
    neck = length - min(7 * radius, 0.5 * length)
    profile = [(0, 0), (0, radius), (neck, radius), (neck, 2.6 * radius), (length, 0)]
    return lathe(tail, vector, profile, 8)


def dot(center: ArrayLike, radius: float) -> Mesh:
    """A coarse ball."""
    profile = radius * np.array([(-1, 0), (-0.5, 0.87), (0.5, 0.87), (1, 0)])
    return lathe(center, (0, 0, 1), profile, 6)


def turning_arrow(center: Floats, axis: Floats, radius: float, thickness: float) -> Mesh:
    """Most of a ring, whose head points the right-handed way about the axis."""
    ring = lathe(center, axis, [(0, radius), (1, radius)], 24).vertices[:21]
    steps = np.diff(ring, axis=0)
    pieces = [
        lathe(start, step, [(0, thickness), (1.1 * np.linalg.norm(step), thickness)], 6)
        for start, step in zip(ring[:-2], steps[:-1], strict=True)
    ]
    head = lathe(ring[-2], steps[-1], [(0, 0), (0, 2.6 * thickness), (7 * thickness, 0)], 8)
    return Mesh.join([*pieces, head])


def painted(meshes: Sequence[Mesh], color: Color) -> tuple[Shape, ...]:
    """The meshes as one shape, or as none if there are none."""
    return (Shape(Surface(Mesh.join(list(meshes))), color=color),) if meshes else ()
