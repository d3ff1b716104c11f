"""Prepares what callers pass to the collision queries, and keeps it by content."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike

from cyton_grasp_planner.collision.interior import Interior, triangle_forest
from cyton_grasp_planner.collision.solids import forest_of
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.forest import Forest
from cyton_grasp_planner.geometry.mesh import Mesh, check_face_count
from cyton_grasp_planner.geometry.pose import from_position
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.shapes import Cylinder, Geometry, Shape, Sphere, Surface

Collidable = Body | Shape | Geometry | Mesh
"""Whatever the queries take as one rigid thing."""

FARTHEST = 1e8
"""[m] The largest coordinate. Far beyond it, rounding would be as coarse as the tolerance."""

_SIDES = 128  # The prism around a cylinder stands out by 0.03% of the radius.
_RIGID = 1e-5  # Admits a rotation matrix that was printed with six decimals.


@dataclass(frozen=True, eq=False)
class Part:
    """One primitive, or all of an owner's triangles, about its own middle.

    Attributes:
        owner_from_part: Centring keeps the tree's boxes tight when the owner's origin is far off.
        mesh: The core's triangles. A sphere's core is its centre.
        forest: The core, as one tree.
        hollow: Whether the tree is only a surface.
        padding: [m] How far the part reaches beyond its core: a sphere's radius.
    """

    owner_from_part: Floats
    mesh: Mesh
    forest: Forest
    hollow: bool = False
    padding: float = 0.0

    @cached_property
    def radius(self) -> float:
        """[m] Of the ball about its origin that holds it."""
        return float(np.linalg.norm(self.mesh.vertices, axis=1).max()) + self.padding

    @cached_property
    def interior(self) -> Interior:
        """What the core's triangles enclose."""
        return Interior(self.mesh)


@dataclass(frozen=True)
class _Content:
    key: tuple[object, ...]
    shapes: Sequence[Shape] = field(compare=False)


def parts_of(thing: Collidable, name: str) -> tuple[Part, ...]:
    """The parts of anything that can collide. Errors begin with `name`."""
    if isinstance(thing, Mesh):
        thing = Surface(thing)
    if isinstance(thing, Geometry):
        thing = Shape(thing)
    if not isinstance(thing, Body | Shape):
        raise InputError(f"{name} must be a Body, a Shape or a Mesh, not {type(thing).__name__}")
    shapes = thing.shapes if isinstance(thing, Body) else (thing,)
    if not shapes:
        raise InputError(f"{name} has no shapes")
    return parts_of_shapes(shapes, name)


def parts_of_shapes(shapes: Sequence[Shape], name: str) -> tuple[Part, ...]:
    """The parts of one owner's shapes. Equal content gives the same objects."""
    key = tuple(
        (
            shape.geometry.mesh.digest if _is_surface(shape) else repr(shape.geometry),
            np.asarray(shape.owner_from_shape, dtype=float).tobytes(),
        )
        for shape in shapes
    )
    try:
        return _prepare(_Content(key, shapes))
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _is_surface(shape: Shape) -> bool:
    return isinstance(shape.geometry, Surface)


@lru_cache(maxsize=128)
def _prepare(content: _Content) -> tuple[Part, ...]:
    parts = [_primitive(shape) for shape in content.shapes if not _is_surface(shape)]
    if meshes := [shape.mesh for shape in content.shapes if _is_surface(shape)]:
        mesh = Mesh.join([checked_mesh(mesh, "its mesh") for mesh in meshes])
        middle = mesh.bounds.mean(axis=0)
        mesh = Mesh(mesh.vertices - middle, mesh.faces)
        parts.append(Part(from_position(middle), mesh, triangle_forest(mesh), hollow=True))
    return tuple(parts)


def _primitive(shape: Shape) -> Part:
    geometry, pose = shape.geometry, checked_pose(shape.owner_from_shape, "owner_from_shape")
    sizes = np.hstack([value for key, value in vars(geometry).items() if key != "mesh"])
    if not ((sizes > 0) & (sizes <= FARTHEST)).all():
        raise InputError(f"the sizes of {geometry} must be positive, and at most {FARTHEST:g} m")
    if isinstance(geometry, Sphere):
        center = Mesh(np.zeros((1, 3)), np.zeros((1, 3), dtype=np.int64))
        return Part(pose, center, triangle_forest(center), padding=geometry.radius)
    if isinstance(geometry, Cylinder):
        geometry = Surface(_prism_around(geometry))
    return Part(pose, geometry.mesh, forest_of([[Shape(geometry)]]))


def _prism_around(cylinder: Cylinder) -> Mesh:
    """`Cylinder.mesh` lies within the cylinder, and so could miss a contact."""
    angle = np.arange(2 * _SIDES) * 2 * math.pi / _SIDES
    points = np.column_stack([np.cos(angle), np.sin(angle), np.repeat([-0.5, 0.5], _SIDES)])
    radius = cylinder.radius / math.cos(math.pi / _SIDES)
    hull = Mesh(points, np.empty((0, 3), dtype=np.int64)).hull
    return hull.scaled((radius, radius, cylinder.length))


def checked_mesh(mesh: Mesh, name: str) -> Mesh:
    """The mesh, if compiled code can safely read it; otherwise raises `InputError`."""
    if not isinstance(mesh, Mesh):
        raise InputError(f"{name} must be a Mesh, not {type(mesh).__name__}")
    vertices, faces = mesh.vertices, mesh.faces
    if vertices.shape[1:] != (3,) or faces.shape[1:] != (3,) or not len(faces):
        raise InputError(f"{name} needs (n, 3) vertices and at least one triangle")
    check_face_count(len(faces), f"{name}: ")
    if faces.min() < 0 or faces.max() >= len(vertices):
        raise InputError(f"{name} has a face that names none of its {len(vertices)} vertices")
    if not (np.abs(vertices) <= FARTHEST).all():
        raise InputError(f"{name} has a vertex that is not finite, or is past {FARTHEST:g} m")
    return mesh


def checked_pose(pose: ArrayLike, name: str) -> Floats:
    """A copy of a rigid pose; raises `InputError` for anything else."""
    try:
        matrix = np.array(pose, dtype=float, order="C")
    except (TypeError, ValueError):
        matrix = np.empty(0)
    if matrix.shape != (4, 4) or not (np.abs(matrix) <= FARTHEST).all():
        raise InputError(f"{name} must be a 4x4 matrix of finite numbers, none past {FARTHEST:g}")
    if matrix[3].tolist() != [0, 0, 0, 1]:
        raise InputError(f"{name} must end with the row 0 0 0 1; is it transposed?")
    rotation = matrix[:3, :3]
    if np.abs(rotation.T @ rotation - np.eye(3)).max() > _RIGID or np.linalg.det(rotation) < 0:
        raise InputError(f"{name} is not rigid: it scales, shears or mirrors")
    return matrix


def checked_clearance(clearance: float) -> float:
    """A clearance [m] as a float; raises `InputError` if it is negative or not finite."""
    if not 0 <= clearance < math.inf:
        raise InputError(f"clearance must be a finite length of 0 or more, not {clearance}")
    return float(clearance)
