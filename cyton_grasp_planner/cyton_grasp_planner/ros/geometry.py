"""Poses, meshes, shapes and bodies, to and from messages.

A `*_from_message` function checks all that it reads. It raises `InputError` with a text that
begins with `field`, the caller's name for that part of the request.
"""

import math
from array import array
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from cyton_grasp_msgs import msg
from geometry_msgs.msg import Pose
from shape_msgs.msg import Mesh as ShapeMesh
from shape_msgs.msg import SolidPrimitive
from std_msgs.msg import ColorRGBA

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats, frozen
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import from_quaternion
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.materials import DEFAULT_MATERIAL, check_material
from cyton_grasp_planner.model.shapes import GREY, Box, Cylinder, Geometry, Shape, Sphere, Surface
from cyton_grasp_planner.model.world import PlacedBody
from cyton_grasp_planner.ros.content_cache import ContentCache

_PRIMITIVES = {
    SolidPrimitive.BOX: ("BOX", 3),
    SolidPrimitive.SPHERE: ("SPHERE", 1),
    SolidPrimitive.CYLINDER: ("CYLINDER", 2),
    SolidPrimitive.CONE: ("CONE", 2),
}
_CONE_SIDES = 32
_BODIES: ContentCache[Body] = ContentCache()


def pose_to_message(pose: Floats) -> Pose:
    """The message for a 4x4 pose."""
    message = Pose()
    write_pose(pose, message)
    return message


def write_pose(pose: Floats, message: Pose) -> None:
    """Put a 4x4 pose into a message."""
    (xx, xy, xz, x), (yx, yy, yz, y), (zx, zy, zz, z) = pose[:3].tolist()
    # Each row is a multiple of the quaternion, and the longest is the most exact. Nodes convert
    # hundreds of poses a second, and SciPy takes many times longer over a single one.
    rows = (
        (1 + xx - yy - zz, xy + yx, xz + zx, zy - yz),
        (xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx),
        (xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy),
        (zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz),
    )
    length, row = max((math.hypot(*row), row) for row in rows)
    p, q = message.position, message.orientation
    p.x, p.y, p.z = x, y, z
    q.x, q.y, q.z, q.w = (part / math.copysign(length, row[3]) for part in row)


def pose_from_message(message: Pose, field: str) -> Floats:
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


def mesh_to_message(mesh: Mesh) -> msg.Mesh:
    """The message for a mesh."""
    return msg.Mesh(
        vertices=array("d", mesh.vertices.tobytes()),
        faces=array("I", mesh.faces.astype(np.uint32).tobytes()),
    )


def flatten_mesh(message: ShapeMesh) -> msg.Mesh:
    """Our message for a `shape_msgs/Mesh`."""
    corners = np.array([triangle.vertex_indices for triangle in message.triangles], np.uint32)
    return msg.Mesh(
        vertices=array("d", [value for p in message.vertices for value in (p.x, p.y, p.z)]),
        faces=array("I", corners.tobytes()),
    )


def mesh_from_message(message: msg.Mesh, field: str) -> Mesh:
    """A mesh, cleaned as `Mesh.clean` does."""
    return Mesh.clean(message.vertices, message.faces, field)


def shape_to_message(shape: Shape) -> msg.Shape:
    """The message for a shape."""
    red, green, blue, alpha = map(float, shape.color)
    message = msg.Shape(
        pose=pose_to_message(shape.owner_from_shape),
        color=ColorRGBA(r=red, g=green, b=blue, a=alpha),
    )
    match shape.geometry:
        case Box(size):
            message.primitive = _primitive(SolidPrimitive.BOX, *size)
        case Sphere(radius):
            message.primitive = _primitive(SolidPrimitive.SPHERE, radius)
        case Cylinder(radius, length):
            message.primitive = _primitive(SolidPrimitive.CYLINDER, length, radius)
        case Surface(mesh):
            message.mesh = mesh_to_message(mesh)
    return message


def shape_from_message(message: msg.Shape, field: str) -> Shape:
    """A shape. One whose colour was left out is grey."""
    return _shape(message, f"{field}.")


def body_to_message(placed: PlacedBody) -> msg.Body:
    """The message for a body in its place. Messages of one `Body` share their `shapes`."""
    body = placed.body
    return msg.Body(
        name=placed.name,
        shapes=list(_shape_messages(body)),
        pose=pose_to_message(placed.world_from_body),
        mass=float(body.given_mass or 0.0),
        center_of_mass=[] if body.given_center is None else list(map(float, body.given_center)),
        material=body.material,
        fixed=placed.fixed,
    )


def body_from_message(message: msg.Body, field: str) -> PlacedBody:
    """A body at the message's pose. Equal content gives the same `Body` object again."""
    pose = pose_from_message(message.pose, f"{field}.pose")
    facts = [message.name, message.mass, message.material, list(message.center_of_mass)]
    described, arrays = _content(message.shapes)
    body = _BODIES.get((facts, described), arrays, lambda: _body(message, field))
    return PlacedBody(message.name, body, pose, message.fixed)


def body_from_shapes(shapes: Sequence[msg.Shape], prefixes: Sequence[str]) -> Body:
    """A body of these shapes. Equal content gives the same `Body` object again.

    An error puts a shape's prefix before the name of its field.
    """
    return _BODIES.get(
        *_content(shapes), lambda: Body("the object", tuple(map(_shape, shapes, prefixes)))
    )


def _content(shapes: Sequence[msg.Shape]) -> tuple[list[object], list[object]]:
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


def _pose_numbers(message: Pose) -> tuple[tuple[float, ...], tuple[float, ...]]:
    p, q = message.position, message.orientation
    return (p.x, p.y, p.z), (q.x, q.y, q.z, q.w)


def _color(message: msg.Shape) -> tuple[float, float, float, float]:
    return message.color.r, message.color.g, message.color.b, message.color.a


def _primitive(kind: int, *dimensions: float) -> SolidPrimitive:
    return SolidPrimitive(type=kind, dimensions=[float(value) for value in dimensions])


@lru_cache(maxsize=256)
def _shape_messages(body: Body) -> tuple[msg.Shape, ...]:
    return tuple(shape_to_message(shape) for shape in body.shapes)


def _shape(message: msg.Shape, prefix: str) -> Shape:
    color = _color(message)
    if not all(0 <= part <= 1 for part in color):
        raise InputError(f"{prefix}color is {list(color)}; each part must be from 0 to 1")
    owner_from_shape = pose_from_message(message.pose, f"{prefix}pose")
    return Shape(_geometry(message, prefix), owner_from_shape, color if any(color) else GREY)


def _geometry(message: msg.Shape, prefix: str) -> Geometry:
    kind, sizes = message.primitive.type, list(message.primitive.dimensions)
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
    if kind == SolidPrimitive.BOX:
        return Box((sizes[0], sizes[1], sizes[2]))
    if kind == SolidPrimitive.CONE:
        return _cone(*sizes)
    return Sphere(sizes[0]) if kind == SolidPrimitive.SPHERE else Cylinder(sizes[1], sizes[0])


def _cone(height: float, radius: float) -> Surface:
    """Along Z with its tip up, and its origin halfway."""
    angle = np.arange(_CONE_SIDES) * 2 * np.pi / _CONE_SIDES
    rim = np.column_stack([np.cos(angle), np.sin(angle), np.full(_CONE_SIDES, -0.5)])
    unit = Mesh(np.vstack([rim, (0, 0, 0.5)]), np.empty((0, 3), dtype=np.int64)).hull
    return Surface(unit.scaled((radius, radius, height)))


def _body(message: msg.Body, field: str) -> Body:
    if not message.shapes:
        raise InputError(f"{field}.shapes is empty")
    if not 0 <= message.mass < math.inf:
        raise InputError(f"{field}.mass is {message.mass}; it must be above 0, or 0 to derive it")
    center = list(message.center_of_mass)
    if len(center) not in (0, 3) or not all(map(math.isfinite, center)):
        raise InputError(f"{field}.center_of_mass is {center}; it takes 3 finite numbers or none")
    return Body(
        message.name,
        tuple(
            shape_from_message(shape, f"{field}.shapes[{index}]")
            for index, shape in enumerate(message.shapes)
        ),
        check_material(message.material or DEFAULT_MATERIAL, f"{field}.material"),
        message.mass or None,
        frozen(center) if center else None,
    )
