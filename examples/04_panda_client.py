"""A Panda's node registers its own hand, and asks for grasps on a can.

    ./run launch planner
    ./run python examples/04_panda_client.py [PANDA_DESCRIPTION/urdf/panda.urdf]

With no argument it sends panda_hand.urdf, the same hand in boxes. It needs only rclpy and our
messages.
"""

import re
import sys
from pathlib import Path
from typing import Any

import rclpy
from cyton_grasp_msgs.msg import MeshFile
from cyton_grasp_msgs.srv import PlanGrasps, RegisterHand
from geometry_msgs.msg import Point, Pose, PoseStamped
from rclpy.utilities import remove_ros_args
from shape_msgs.msg import SolidPrimitive
from std_msgs.msg import Header

rclpy.init()
node = rclpy.create_node("panda_client")


def call(kind: Any, name: str, **fields: Any) -> Any:
    """Call a service. One that has died never answers, so every wait has a timeout."""
    client = node.create_client(kind, name)
    if not client.wait_for_service(60.0):
        sys.exit(f"{name}: no such service; is the planner running?")
    future = client.call_async(kind.Request(**fields))
    rclpy.spin_until_future_complete(node, future, timeout_sec=60.0)
    if not (reply := future.result()) or reply.status.code:
        sys.exit(f"{name}: {reply.status.message if reply else 'no reply'}")
    return reply


# The planner opens no file, so the collision meshes go with the URDF.
path = Path([*remove_ros_args()[1:], Path(__file__).with_name("panda_hand.urdf")][0]).resolve()
urdf = path.read_text()
files = dict(re.findall(r'filename="(package://[^/]+/([^"]*collision[^"]*))"', urdf))
meshes = [MeshFile(filename=n, data=(path.parents[1] / f).read_bytes()) for n, f in files.items()]
hand = call(RegisterHand, "register_hand", urdf=urdf, meshes=meshes, base_link="panda_hand").hand

can = SolidPrimitive(type=SolidPrimitive.CYLINDER, dimensions=[0.12, 0.03])
where = PoseStamped(header=Header(frame_id="panda_link0"), pose=Pose(position=Point(x=0.5, z=0.06)))
for grasp in call(PlanGrasps, "plan_grasps", hand=hand, primitive=can, pose=where, count=5).grasps:
    p, gap = grasp.pose.pose.position, sum(grasp.joints.position)
    print(f"hand at {p.x:.3f} {p.y:.3f} {p.z:.3f}, gap {gap:.3f} m, epsilon {grasp.epsilon:.3f}")
rclpy.shutdown()
