"""Shapes as MuJoCo geoms, with the friction of each pair of materials.

MuJoCo mixes the frictions of two geoms by a formula, which cannot give a table, and its explicit
pairs grow with the square of the parts. So each material has a collision bit. A geom meets only its
own material; for each other material it has a twin, which meets only that one and dictates the
friction. Of two materials, the one with fewer geoms has the twins.
"""

from collections.abc import Callable, Sequence
from typing import Any

import mujoco
import numpy as np

from cyton_grasp_planner.formats.files import located
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import to_quaternion, transform_points
from cyton_grasp_planner.model.materials import friction_between
from cyton_grasp_planner.model.robot import Inertial
from cyton_grasp_planner.model.shapes import Box, Cylinder, Shape, Sphere

Splitter = Callable[[Mesh], Sequence[Floats]]
"""Gives a mesh's convex parts, each as its vertices (n, 3)."""

# MuJoCo's contacts are as soft as their bodies are light. At its defaults, a finger that presses
# with 10 N would pass right through a die. They are overdamped, with an impedance to make up for
# it: at a ratio of 1, a d20 pinched by its edges rocks ever harder, and may fly out. A longer time
# constant also calms it, but lets a gripped body creep out.
_SOLREF = (0.004, 3.0)
_SOLIMP = (0.999, 0.9999, 0.0002, 0.5, 2.0)
_TORSION = 0.002  # m, times the friction: the radius of the patch about each contact point.
_MIN_THICKNESS = 1e-4  # m. MuJoCo refuses a flat mesh.


def placement(parent_from_child: Floats) -> dict[str, Floats]:
    """A pose as MuJoCo's `pos` and `quat` (w, x, y, z)."""
    return {"pos": parent_from_child[:3, 3], "quat": np.roll(to_quaternion(parent_from_child), 1)}


def inertia(inertial: Inertial) -> dict[str, object]:
    """A body's mass, centre and inertia, as MuJoCo takes them."""
    return {
        "explicitinertial": True,
        "mass": inertial.mass,
        "ipos": inertial.center,
        "fullinertia": inertial.inertia[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]],
    }


class Geoms:
    """Collects a model's shapes, and adds them once all of its materials are known."""

    def __init__(self, spec: mujoco.MjSpec, split: Splitter) -> None:
        self._spec, self._split = spec, split
        self._by_material: dict[str, list[tuple[mujoco.MjsBody, dict[str, Any]]]] = {}
        self._parts: dict[str, list[tuple[str, Floats]]] = {}

    def add(self, body: mujoco.MjsBody, shapes: Sequence[Shape], material: str, where: str) -> None:
        """Collect a body's shapes. An `InputError` about one of them begins with `where`."""
        for shape in shapes:
            with located(where):
                geoms = self._convert(shape)
            self._by_material.setdefault(material, []).extend((body, geom) for geom in geoms)

    def add_plane(self, body: mujoco.MjsBody, material: str) -> None:
        """Collect the half space below a body's XY plane."""
        plane = {"type": mujoco.mjtGeom.mjGEOM_PLANE, "size": (0, 0, 1)}
        self._by_material.setdefault(material, []).append((body, plane))

    def finish(self, friction: float | None) -> None:
        """Add the geoms to the spec. `friction`, if given, overrides all materials."""
        groups = sorted(self._by_material.items(), key=lambda item: len(item[1]))
        if friction is not None:
            groups = [("", [entry for _, entries in groups for entry in entries])]
        for rank, (material, entries) in enumerate(groups):
            partners: dict[float, int] = {}  # Materials of equal friction share one geom.
            for other, (name, _) in enumerate(groups[rank:], start=rank):
                mu = friction_between(material, name) if friction is None else friction
                partners[mu] = partners.get(mu, 0) | 1 << other
            for mu, bits in partners.items():
                for body, geom in entries:
                    body.add_geom(
                        **geom,
                        contype=bits & 1 << rank,
                        conaffinity=bits,
                        priority=-rank,
                        condim=4 if mu else 1,
                        friction=(mu, _TORSION * mu, 0.0),
                        solref=_SOLREF,
                        solimp=_SOLIMP,
                    )

    def _convert(self, shape: Shape) -> list[dict[str, Any]]:
        common = {**placement(shape.owner_from_shape), "rgba": shape.color}
        kinds, geometry = mujoco.mjtGeom, shape.geometry
        if isinstance(geometry, Box):
            return [{**common, "type": kinds.mjGEOM_BOX, "size": np.divide(geometry.size, 2)}]
        if isinstance(geometry, Sphere):
            return [{**common, "type": kinds.mjGEOM_SPHERE, "size": (geometry.radius, 0, 0)}]
        if isinstance(geometry, Cylinder):
            size = (geometry.radius, geometry.length / 2, 0)
            return [{**common, "type": kinds.mjGEOM_CYLINDER, "size": size}]
        return [
            {
                **common,
                "type": kinds.mjGEOM_MESH,
                "meshname": name,
                "pos": transform_points(shape.owner_from_shape, middle),
            }
            for name, middle in self._meshes(geometry.mesh)
        ]

    def _meshes(self, mesh: Mesh) -> list[tuple[str, Floats]]:
        if mesh.digest not in self._parts:
            self._parts[mesh.digest] = [add_hull(self._spec, part) for part in self._split(mesh)]
        return self._parts[mesh.digest]


def add_hull(spec: mujoco.MjSpec, vertices: Floats) -> tuple[str, Floats]:
    """Add the hull of (n, 3) vertices as a mesh; return its name and where its geom belongs.

    MuJoCo's vertices are 32-bit, so the mesh is centred.
    """
    name, middle = str(len(spec.meshes)), vertices.mean(axis=0)
    spec.add_mesh(name=name, uservert=_thickened(vertices - middle).ravel())
    return name, middle


def _thickened(points: Floats) -> Floats:
    for axis in np.linalg.eigh(points.T @ points)[1].T:
        if np.ptp(points @ axis) < _MIN_THICKNESS:
            half = axis * _MIN_THICKNESS / 2
            points = np.vstack([points - half, points + half])
    return points
