"""Grasps as messages."""

from collections.abc import Mapping

from cyton_grasp_msgs import msg
from geometry_msgs.msg import Point, PoseStamped, Vector3
from sensor_msgs.msg import JointState
from std_msgs.msg import Header

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import transform_points
from cyton_grasp_planner.grasping.grasp import Grasp
from cyton_grasp_planner.model.contact import Contact
from cyton_grasp_planner.ros.geometry import pose_to_message


def joints_to_message(values: Mapping[str, float], header: Header) -> JointState:
    """The message for joint values by name."""
    return JointState(header=header, name=list(values), position=list(map(float, values.values())))


def grasp_to_message(grasp: Grasp, frame_from_object: Floats, header: Header) -> msg.Grasp:
    """The message for a grasp, in the frame that `header` names."""

    def stamped(object_from_hand: Floats) -> PoseStamped:
        pose = pose_to_message(frame_from_object @ object_from_hand)
        return PoseStamped(header=header, pose=pose)

    return msg.Grasp(
        pose=stamped(grasp.object_from_hand),
        joints=joints_to_message(grasp.joints, header),
        pregrasp_pose=stamped(grasp.object_from_pregrasp),
        pregrasp_joints=joints_to_message(grasp.pregrasp_joints, header),
        squeeze=joints_to_message(grasp.squeeze, header),
        contacts=[_contact(contact, frame_from_object) for contact in grasp.contacts],
        epsilon=float(grasp.epsilon),
    )


def _contact(contact: Contact, frame_from_object: Floats) -> msg.Contact:
    x, y, z = transform_points(frame_from_object, contact.position).tolist()
    i, j, k = (frame_from_object[:3, :3] @ contact.normal).tolist()
    return msg.Contact(
        link=contact.link,
        position=Point(x=x, y=y, z=z),
        normal=Vector3(x=i, y=j, z=k),
        friction=float(contact.friction),
        torsion=float(contact.torsion),
    )
