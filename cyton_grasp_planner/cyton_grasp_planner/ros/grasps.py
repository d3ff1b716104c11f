"""Grasps as messages."""

from collections.abc import Mapping, Sequence

import numpy as np
from cyton_grasp_msgs import msg
from sensor_msgs.msg import JointState
from std_msgs.msg import Header

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.grasping.grasp import Grasp
from cyton_grasp_planner.ros.geometry import write_pose


class GraspWriter:
    """Converts one search's best grasps, again and again, reusing the messages that it can."""

    def __init__(self, frame_from_object: Floats, header: Header) -> None:
        self._frame_from_object, self._header = frame_from_object, header
        self._last: dict[Grasp, msg.Grasp] = {}

    def __call__(self, grasps: Sequence[Grasp]) -> list[msg.Grasp]:
        """The messages, in the same order."""
        self._last = messages = {
            grasp: self._last.get(grasp)
            or grasp_to_message(grasp, self._frame_from_object, self._header)
            for grasp in grasps
        }
        return list(messages.values())


def joints_to_message(values: Mapping[str, float], header: Header) -> JointState:
    """The message for joint values by name."""
    return JointState(header=header, name=list(values), position=list(map(float, values.values())))


def grasp_to_message(grasp: Grasp, frame_from_object: Floats, header: Header) -> msg.Grasp:
    """The message for a grasp, in the frame that `header` names."""
    # A constructor builds every default part, even one that it is given, so parts are filled in.
    message = msg.Grasp(epsilon=float(grasp.epsilon))
    for stamped, object_from_hand in (
        (message.pose, grasp.object_from_hand),
        (message.pregrasp_pose, grasp.object_from_pregrasp),
    ):
        stamped.header = header
        write_pose(frame_from_object @ object_from_hand, stamped.pose)
    for state, values in (
        (message.joints, grasp.joints),
        (message.pregrasp_joints, grasp.pregrasp_joints),
        (message.squeeze, grasp.squeeze),
    ):
        state.header, state.name = header, list(values)
        state.position.extend(values.values())
    vectors = np.reshape([(c.position, c.normal) for c in grasp.contacts], (-1, 2, 3))
    vectors = vectors @ frame_from_object[:3, :3].T
    vectors[:, 0] += frame_from_object[:3, 3]
    for contact, (position, normal) in zip(grasp.contacts, vectors.tolist(), strict=True):
        friction, torsion = float(contact.friction), float(contact.torsion)
        written = msg.Contact(link=contact.link, friction=friction, torsion=torsion)
        p, n = written.position, written.normal
        (p.x, p.y, p.z), (n.x, n.y, n.z) = position, normal
        message.contacts.append(written)
    return message
