"""Poses, meshes, shapes and bodies from messages, whether rclpy or `rosbags` decoded them.

Each function checks all that it reads. It raises `InputError` with a text that begins with
`field`, the caller's name for that part of the request.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from cyton_grasp_planner.dataset.content_cache import ContentCache
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats, frozen
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import from_quaternion
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.materials import DEFAULT_MATERIAL, check_material
from cyton_grasp_planner.model.shapes import GREY, Box, Cylinder, Geometry, Shape, Sphere, Surface
from cyton_grasp_planner.model.world import PlacedBody

_BOX, _SPHERE, _CYLINDER, _CONE = 1, 2, 3, 4  # As in shape_msgs/SolidPrimitive.
_PRIMITIVES = {
    _BOX: ("BOX", 3),
    _SPHERE: ("SPHERE", 1),
    _CYLINDER: ("CYLINDER", 2),
    _CONE: ("CONE", 2),
}
_CONE_SIDES = 32
_BODIES: ContentCache[Body] = ContentCache()


def pose_from_message(message: Any, field: str) -> Floats:
    """A 4x4 pose. The quaternion may have any length but zero."""
    position, quaternion = _pose_numbers(message)
    for name, values in (("position", position), ("orientation", quaternion)):
        if not all(map(math.isfinite, values)):
            raise InputError(f"{field}.{name} is {list(values)}, not finite")
    if not 1e-9 <= math.hypot(*quaternion) < math.inf:
        raise InputError(
            f"{field}.orientation is {list(quaternion)}, a zero quaternion or none at all; "
            "for no rotation set w to 1"
        )
    return from_quaternion(position, quaternion)


def mesh_from_message(message: Any, field: str) -> Mesh:
    """A mesh, cleaned as `Mesh.clean` does."""
    return Mesh.clean(message.vertices, message.faces, field)


def shape_from_message(message: Any, field: str) -> Shape:
    """A shape. One whose colour was left out is grey."""
    return _shape(message, f"{field}.")


def body_from_message(message: Any, field: str) -> PlacedBody:
    """A body at the message's pose. Equal content gives the same `Body` object again."""
    pose = pose_from_message(message.pose, f"{field}.pose")
    facts = [message.name, message.mass, message.material, list(message.center_of_mass)]
    facts += _inertia_and_youngs(message)
    described, arrays = _content(message.shapes)
    body = _BODIES.get((facts, described), arrays, lambda: _body(message, field))
    return PlacedBody(message.name, body, pose, message.fixed)


def body_from_shapes(shapes: Sequence[Any], prefixes: Sequence[str]) -> Body:
    """A body of these shapes. Equal content gives the same `Body` object again.

    An error puts a shape's prefix before the name of its field.
    """
    return _BODIES.get(
        *_content(shapes), lambda: Body("the object", tuple(map(_shape, shapes, prefixes)))
    )


def _content(shapes: Sequence[Any]) -> tuple[list[object], list[object]]:
    """The small and the bulky parts of some shapes."""
    facts: list[object] = [
        (
            each.primitive.type,
            list(each.primitive.dimensions),
            _pose_numbers(each.pose),
            _color(each),
        )
        for each in shapes
    ]
    return facts, [part for shape in shapes for part in (shape.mesh.vertices, shape.mesh.faces)]


def _pose_numbers(message: Any) -> tuple[tuple[float, ...], tuple[float, ...]]:
    p, q = message.position, message.orientation
    return (p.x, p.y, p.z), (q.x, q.y, q.z, q.w)


def _color(message: Any) -> tuple[float, float, float, float]:
    return message.color.r, message.color.g, message.color.b, message.color.a


def _shape(message: Any, prefix: str) -> Shape:
    color = _color(message)
    if not all(0 <= part <= 1 for part in color):
        raise InputError(f"{prefix}color is {list(color)}; each part must be from 0 to 1")
    owner_from_shape = pose_from_message(message.pose, f"{prefix}pose")
    return Shape(_geometry(message, prefix), owner_from_shape, color if any(color) else GREY)


def _geometry(message: Any, prefix: str) -> Geometry:
    kind, sizes = message.primitive.type, list(map(float, message.primitive.dimensions))
    if kind == 0:
        return Surface(mesh_from_message(message.mesh, f"{prefix}mesh"))
    if kind not in _PRIMITIVES:
        known = ", ".join(f"{name} ({number})" for number, (name, _) in _PRIMITIVES.items())
        raise InputError(f"{prefix}primitive.type is {kind}; it must be {known}, or 0 for a mesh")
    name, count = _PRIMITIVES[kind]
    if len(sizes) != count or not all(0 < size < math.inf for size in sizes):
        raise InputError(
            f"{prefix}primitive.dimensions is {sizes}; a {name} takes {count}, each above 0"
        )
    if kind == _BOX:
        return Box((sizes[0], sizes[1], sizes[2]))
    if kind == _CONE:
        return _cone(*sizes)
    return Sphere(sizes[0]) if kind == _SPHERE else Cylinder(sizes[1], sizes[0])


def _cone(height: float, radius: float) -> Surface:
    """Along Z with its tip up, and its origin halfway."""
    angle = np.arange(_CONE_SIDES) * 2 * np.pi / _CONE_SIDES
    rim = np.column_stack([np.cos(angle), np.sin(angle), np.full(_CONE_SIDES, -0.5)])
    unit = Mesh(np.vstack([rim, (0, 0, 0.5)]), np.empty((0, 3), dtype=np.int64)).hull
    return Surface(unit.scaled((radius, radius, height)))


def _inertia_and_youngs(message: Any) -> tuple[list[float], float]:
    """A bag holds the definitions that it was recorded with, which may lack these fields."""
    inertia = list(map(float, getattr(message, "unit_inertia", ())))
    return inertia, float(getattr(message, "youngs_modulus", 0.0))


def _body(message: Any, field: str) -> Body:
    if not message.shapes:
        raise InputError(f"{field}.shapes is empty")
    if not 0 <= message.mass < math.inf:
        raise InputError(f"{field}.mass is {message.mass}; it must be above 0, or 0 to derive it")
    center = list(map(float, message.center_of_mass))
    if len(center) not in (0, 3) or not all(map(math.isfinite, center)):
        raise InputError(f"{field}.center_of_mass is {center}; it takes 3 finite numbers or none")
    inertia, youngs = _inertia_and_youngs(message)
    if len(inertia) not in (0, 9) or not all(map(math.isfinite, inertia)):
        raise InputError(f"{field}.unit_inertia is {inertia}; it takes 9 finite numbers or none")
    if not 0 <= youngs < math.inf:
        raise InputError(f"{field}.youngs_modulus is {youngs}; it must be above 0, or 0 for rigid")
    return Body(
        message.name,
        tuple(
            shape_from_message(shape, f"{field}.shapes[{index}]")
            for index, shape in enumerate(message.shapes)
        ),
        check_material(message.material or DEFAULT_MATERIAL, f"{field}.material"),
        message.mass or None,
        frozen(center) if center else None,
        frozen(np.reshape(inertia, (3, 3))) if inertia else None,
        youngs or None,
    )
