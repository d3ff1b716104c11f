"""A rigid object."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.model.materials import DEFAULT_MATERIAL
from cyton_grasp_planner.model.shapes import Shape, Surface

DEFAULT_DENSITY = 1200.0
"""[kg/m^3] Cast resin, as dice are."""


@dataclass(frozen=True, eq=False)
class Body:
    """A rigid object, in its own frame.

    Attributes:
        name: The model's name or path, as the user gave it.
        shapes: At least one; they are both drawn and collided.
        material: Selects the friction.
        given_mass: [kg], if the user gave one.
        given_center: The centre of mass [m], if the user gave one.
        given_inertia: (3, 3) about that centre, for each kilogram [m^2], if the user gave one.
        youngs: [Pa] Young's modulus, which makes its contacts soft.
        unit: Metres for each unit of its file, if the format fixes that.
    """

    name: str
    shapes: tuple[Shape, ...]
    material: str = DEFAULT_MATERIAL
    given_mass: float | None = None
    given_center: Floats | None = None
    given_inertia: Floats | None = None
    youngs: float | None = None
    unit: float | None = None

    @classmethod
    def from_mesh(cls, mesh: Mesh, name: str = "mesh", material: str = DEFAULT_MATERIAL) -> "Body":
        """A body that is one mesh, in metres."""
        return cls(name, (Shape(Surface(mesh)),), material)

    @cached_property
    def mesh(self) -> Mesh:
        """All of its triangles."""
        return Mesh.join([shape.mesh for shape in self.shapes])

    @property
    def scale(self) -> float:
        """Metres for each unit of its file; 1 unless it has a `unit` or is a single mesh."""
        if self.unit:
            return self.unit
        geometry = self.shapes[0].geometry
        return geometry.scale[0] if len(self.shapes) == 1 and isinstance(geometry, Surface) else 1.0

    @property
    def mass(self) -> float:
        """[kg] As given, or else at `DEFAULT_DENSITY`."""
        return self.given_mass or DEFAULT_DENSITY * self.mesh.volume

    @property
    def center_of_mass(self) -> Floats:
        """[m] As given, or else the mesh's."""
        return self.mesh.center_of_mass if self.given_center is None else self.given_center

    @property
    def unit_inertia(self) -> Floats:
        """(3, 3) for each kilogram [m^2]. As given, or else the mesh's."""
        return self.mesh.unit_inertia if self.given_inertia is None else self.given_inertia

    @cached_property
    def torque_radius(self) -> float:
        """The distance [m] from the centre of mass to the farthest vertex."""
        return float(np.linalg.norm(self.mesh.vertices - self.center_of_mass, axis=1).max())
