"""Grasps as markers for RViz."""

from collections.abc import Sequence

import numpy as np
from cyton_grasp_msgs import msg
from geometry_msgs.msg import Point, Vector3
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from cyton_grasp_planner.geometry.pose import from_position
from cyton_grasp_planner.kinematics.forward import link_poses
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.ros.geometry import pose_from_message, pose_to_message
from cyton_grasp_planner.ros.runtime import LATCHED

_MOST_GRASPS = 10
_DELAY = 0.25  # [s] Drawing takes longer than a quick reply, so a run of them is drawn but once.
_DOT, _LINE, _NORMAL = 0.002, 0.0005, 0.01  # [m]
_GREEN = ColorRGBA(r=0.1, g=0.8, b=0.3, a=1.0)
_GLASS = ColorRGBA(r=0.1, g=0.8, b=0.3, a=0.4)
_GREY = ColorRGBA(r=0.6, g=0.6, b=0.6, a=1.0)
_ORANGE = ColorRGBA(r=1.0, g=0.5, b=0.0, a=1.0)


class GraspDisplay:
    """The latched topic `grasp_markers`."""

    def __init__(self, node: Node) -> None:
        self._publisher = node.create_publisher(MarkerArray, "grasp_markers", LATCHED)
        self._latest: tuple[Robot, Sequence[msg.Grasp]] | None = None
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._timer = node.create_timer(_DELAY, self._draw, clock=steady)
        self._timer.cancel()

    def show(self, hand: Robot, grasps: Sequence[msg.Grasp]) -> None:
        """Replace what is shown by some grasps, best first, once the caller has its reply."""
        if self._latest is None:
            self._timer.reset()
        self._latest = hand, grasps[:_MOST_GRASPS]

    def _draw(self) -> None:
        self._timer.cancel()
        latest, self._latest = self._latest, None
        if latest:
            self._publisher.publish(_markers(*latest))


def _markers(hand: Robot, grasps: Sequence[msg.Grasp]) -> MarkerArray:
    best = grasps[0]
    header = Header(frame_id=best.pose.header.frame_id)  # With no stamp, it never grows stale.
    markers = [Marker(header=header, action=Marker.DELETEALL)]

    def add(name: str, kind: int, size: Sequence[float], color: ColorRGBA, **more: object) -> None:
        scale = Vector3(x=size[0], y=size[1], z=size[2])
        markers.append(
            Marker(
                header=header, ns=name, id=len(markers), type=kind, scale=scale, color=color, **more
            )
        )

    for grasp in grasps:
        ends = [grasp.pregrasp_pose.pose.position, grasp.pose.pose.position]
        if ends[0] != ends[1]:
            color = _GREEN if grasp is best else _GREY
            add("approaches", Marker.ARROW, (_DOT / 2, 1.5 * _DOT, 0.0), color, points=ends)

    joints = dict(zip(best.joints.name, best.joints.position, strict=True))
    posture = [joints[joint.name] for joint in hand.driven]
    poses = link_poses(hand, posture, pose_from_message(best.pose.pose, "pose"))
    for link, frame_from_link in zip(hand.links, poses, strict=True):
        for shape in link.collisions:
            bounds = shape.geometry.mesh.bounds
            box = frame_from_link @ shape.owner_from_shape @ from_position(bounds.mean(axis=0))
            size = np.ptp(bounds, axis=0).tolist()
            add("hand", Marker.CUBE, size, _GLASS, pose=pose_to_message(box))

    if best.contacts:
        dots = [contact.position for contact in best.contacts]
        lines = [end for contact in best.contacts for end in (_tail(contact), contact.position)]
        add("contacts", Marker.SPHERE_LIST, (_DOT, _DOT, _DOT), _ORANGE, points=dots)
        add("normals", Marker.LINE_LIST, (_LINE, 0.0, 0.0), _ORANGE, points=lines)
    return MarkerArray(markers=markers)


def _tail(contact: msg.Contact) -> Point:
    """Where a normal's line begins: outside the object, which would hide it."""
    p, n = contact.position, contact.normal
    return Point(x=p.x - _NORMAL * n.x, y=p.y - _NORMAL * n.y, z=p.z - _NORMAL * n.z)
