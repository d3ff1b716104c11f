"""What the tests of the planner node share."""

import numpy as np
import trimesh
from cyton_grasp_msgs.msg import Body, Mesh, Shape
from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion
from scipy.spatial.transform import Rotation
from shape_msgs.msg import SolidPrimitive
from std_msgs.msg import Header

from support.processes import start_node

FIRST_START = 600  # [s] The node compiles its kernels if nothing has yet.


def start_planner(namespace, **parameters):
    return start_node("cyton_grasp_planner", "planner", namespace=namespace, **parameters)


def cube(side=0.016) -> Mesh:
    box = trimesh.creation.box([side] * 3)
    return Mesh(vertices=box.vertices.ravel().tolist(), faces=box.faces.ravel().tolist())


def block(size, position) -> Body:
    box = SolidPrimitive(type=SolidPrimitive.BOX, dimensions=size)
    return Body(name="block", shapes=[Shape(primitive=box)], pose=stamped("", position).pose)


def stamped(frame, position=(0, 0, 0), rpy=(0, 0, 0)) -> PoseStamped:
    quaternion = Rotation.from_euler("xyz", rpy).as_quat().tolist()
    pose = Pose(
        position=Point(**dict(zip("xyz", map(float, position), strict=True))),
        orientation=Quaternion(**dict(zip("xyzw", quaternion, strict=True))),
    )
    return PoseStamped(header=Header(frame_id=frame), pose=pose)


def xyz(vector) -> np.ndarray:
    return np.array([vector.x, vector.y, vector.z])


def matrix(pose: Pose) -> np.ndarray:
    q, result = pose.orientation, np.eye(4)
    result[:3, :3] = Rotation.from_quat([q.x, q.y, q.z, q.w]).as_matrix()
    result[:3, 3] = xyz(pose.position)
    return result


def assert_status(reply, code, *words):
    assert reply.status.code == code, reply.status.message
    for word in words:
        assert word in reply.status.message
