"""Grasps to and from messages."""

from collections.abc import Mapping, Sequence

import numpy as np
from cyton_grasp_msgs import msg
from sensor_msgs.msg import JointState
from std_msgs.msg import Header

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import invert, transform_points
from cyton_grasp_planner.grasping.grasp import Grasp
from cyton_grasp_planner.model.contact import Contact
from cyton_grasp_planner.ros.geometry import pose_from_message, write_pose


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


def grasp_from_message(message: msg.Grasp, frame_from_object: Floats, field: str) -> Grasp:
    """The grasp in the object's frame. A message carries no score, so that is 0.

    Raises:
        InputError: A number is not finite, or joints' names and positions do not pair up.
    """
    object_from_frame = invert(frame_from_object)
    contacts = []
    for index, contact in enumerate(message.contacts):
        p, n = contact.position, contact.normal
        if not np.isfinite([p.x, p.y, p.z, n.x, n.y, n.z, contact.friction, contact.torsion]).all():
            raise InputError(f"{field}.contacts[{index}] has a number that is not finite")
        position = tuple(transform_points(object_from_frame, (p.x, p.y, p.z)).tolist())
        normal = tuple((object_from_frame[:3, :3] @ (n.x, n.y, n.z)).tolist())
        contacts.append(Contact(position, normal, contact.friction, contact.torsion, contact.link))
    return Grasp(
        object_from_frame @ pose_from_message(message.pose.pose, f"{field}.pose"),
        _joints(message.joints, f"{field}.joints"),
        object_from_frame @ pose_from_message(message.pregrasp_pose.pose, f"{field}.pregrasp_pose"),
        _joints(message.pregrasp_joints, f"{field}.pregrasp_joints"),
        _joints(message.squeeze, f"{field}.squeeze"),
        tuple(contacts),
        message.epsilon,
    )


def _joints(state: JointState, field: str) -> dict[str, float]:
    if len(state.name) != len(state.position):
        raise InputError(f"{field} has {len(state.name)} names and {len(state.position)} positions")
    if not np.isfinite(state.position).all():
        raise InputError(f"{field} has a position that is not finite")
    return dict(zip(state.name, state.position, strict=True))
