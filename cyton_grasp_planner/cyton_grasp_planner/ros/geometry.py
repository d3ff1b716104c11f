"""Poses, meshes, shapes and bodies to messages, and back by way of `dataset.geometry`."""

import math
from array import array
from functools import lru_cache

import numpy as np
from cyton_grasp_msgs import msg
from geometry_msgs.msg import Pose
from shape_msgs.msg import Mesh as ShapeMesh
from shape_msgs.msg import SolidPrimitive
from std_msgs.msg import ColorRGBA

from cyton_grasp_planner.dataset.geometry import body_from_message as body_from_message
from cyton_grasp_planner.dataset.geometry import body_from_shapes as body_from_shapes
from cyton_grasp_planner.dataset.geometry import mesh_from_message as mesh_from_message
from cyton_grasp_planner.dataset.geometry import pose_from_message as pose_from_message
from cyton_grasp_planner.dataset.geometry import shape_from_message as shape_from_message
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.shapes import Box, Cylinder, Shape, Sphere, Surface
from cyton_grasp_planner.model.world import PlacedBody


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


def body_to_message(placed: PlacedBody) -> msg.Body:
    """The message for a body in its place. Messages of one `Body` share their `shapes`."""
    body = placed.body
    return msg.Body(
        name=placed.name,
        shapes=list(_shape_messages(body)),
        pose=pose_to_message(placed.world_from_body),
        mass=float(body.given_mass or 0.0),
        center_of_mass=[] if body.given_center is None else list(map(float, body.given_center)),
        unit_inertia=[] if body.given_inertia is None else body.given_inertia.ravel().tolist(),
        youngs_modulus=float(body.youngs or 0.0),
        material=body.material,
        fixed=placed.fixed,
    )


def _primitive(kind: int, *dimensions: float) -> SolidPrimitive:
    return SolidPrimitive(type=kind, dimensions=[float(value) for value in dimensions])


@lru_cache(maxsize=256)
def _shape_messages(body: Body) -> tuple[msg.Shape, ...]:
    return tuple(shape_to_message(shape) for shape in body.shapes)
