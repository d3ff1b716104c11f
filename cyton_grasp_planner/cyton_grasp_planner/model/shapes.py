"""The shapes that links and bodies are made of."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.mesh import Mesh

Color = tuple[float, float, float, float]
"""Red, green, blue and alpha, from 0 to 1."""

GREY: Color = (0.7, 0.7, 0.7, 1.0)


def _hull_of(points: Floats) -> Mesh:
    return Mesh(points, np.empty((0, 3), dtype=np.int64)).hull


def _check_sizes(kind: str, *sizes: float) -> None:
    if not all(0 <= size < np.inf for size in sizes):
        given = ", ".join(f"{size:g}" for size in sizes)
        raise InputError(f"the sizes of a {kind} must be finite and not negative, but are {given}")


@dataclass(frozen=True)
class Box:
    """A box centred on its origin, with full side lengths [m]."""

    size: tuple[float, float, float]

    def __post_init__(self) -> None:
        _check_sizes("box", *self.size)

    @cached_property
    def mesh(self) -> Mesh:
        """Its 12 triangles."""
        corners = np.indices((2, 2, 2)).reshape(3, -1).T.astype(np.float64) - 0.5
        return _hull_of(corners).scaled(self.size)


@dataclass(frozen=True)
class Sphere:
    """A sphere centred on its origin [m]."""

    radius: float

    def __post_init__(self) -> None:
        _check_sizes("sphere", self.radius)

    @cached_property
    def mesh(self) -> Mesh:
        """400 vertices on a golden-angle spiral; the faces lie within 1% of the radius."""
        height = (np.arange(400) + 0.5) / 200 - 1
        angle, ring = np.arange(400) * np.pi * (3 - np.sqrt(5)), np.sqrt(1 - height**2)
        points = np.column_stack([ring * np.cos(angle), ring * np.sin(angle), height])
        return _hull_of(points).scaled(self.radius)


@dataclass(frozen=True)
class Cylinder:
    """A cylinder centred on its origin, along Z [m]."""

    radius: float
    length: float

    def __post_init__(self) -> None:
        _check_sizes("cylinder", self.radius, self.length)

    @cached_property
    def mesh(self) -> Mesh:
        """A prism of 32 sides; the faces lie within 0.5% of the radius."""
        angle = np.arange(64) * np.pi / 16
        points = np.column_stack([np.cos(angle), np.sin(angle), np.repeat([-0.5, 0.5], 32)])
        return _hull_of(points).scaled((self.radius, self.radius, self.length))


@dataclass(frozen=True, eq=False)
class Surface:
    """A triangle mesh.

    Attributes:
        mesh: In metres, with `scale` already applied.
        source: The file that it came from, if any.
        scale: Metres for each unit of that file, along each axis.
    """

    mesh: Mesh
    source: Path | None = None
    scale: tuple[float, float, float] = (1.0, 1.0, 1.0)


Geometry = Box | Sphere | Cylinder | Surface


@dataclass(frozen=True, eq=False)
class Shape:
    """A geometry, placed in the frame of the link or body that owns it.

    A `label` tells apart the shapes of links that a file holds as one.
    """

    geometry: Geometry
    owner_from_shape: Floats = field(default_factory=lambda: np.eye(4))
    color: Color = GREY
    label: str = ""

    @cached_property
    def mesh(self) -> Mesh:
        """Its triangles in the owner's frame."""
        if np.array_equal(self.owner_from_shape, np.eye(4)):
            return self.geometry.mesh
        return self.geometry.mesh.transformed(self.owner_from_shape)
