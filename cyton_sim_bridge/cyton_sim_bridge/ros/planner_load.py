"""Clients that measure a running planner, and check each of its answers."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import rclpy
from cyton_grasp_msgs.action import SearchGrasps
from cyton_grasp_msgs.msg import MeshFile, Status
from cyton_grasp_msgs.srv import EvaluateGrasp, PlanGrasps, RegisterHand
from geometry_msgs.msg import PoseStamped
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from shape_msgs.msg import SolidPrimitive

from cyton_grasp_planner.errors import NoSolutionError
from cyton_grasp_planner.geometry.pose import from_quaternion, invert, transform_points
from cyton_grasp_planner.model.shapes import Box
from cyton_grasp_planner.ros.geometry import mesh_to_message, pose_to_message

_TIMEOUT = 60.0  # [s] A reply that takes longer is lost.
_ON_SURFACE = 3e-4  # [m]
_FINGER = """
  <link name="{tag}_{side}">
    <collision><geometry><mesh filename="finger"/></geometry></collision></link>
  <joint name="{side}" type="prismatic"><parent link="palm"/><child link="{tag}_{side}"/>
    <origin xyz="{x} 0 0.02"/><axis xyz="{way} 0 0"/>
    <limit lower="0" upper="0.02"/>{mimic}</joint>"""
_HAND = """<robot name="{tag}">
  <link name="palm"><collision><geometry><box size="0.06 0.02 0.008"/></geometry></collision></link>
  {fingers}</robot>"""


@dataclass
class Tally:
    """How requests ended.

    Attributes:
        right: Answered rightly; for a bad request, refused with its own cause.
        busy: Told to try again.
        lost: Never answered.
        wrong: What was wrong with each of the rest.
    """

    right: int = 0
    busy: int = 0
    lost: int = 0
    wrong: list[str] = field(default_factory=list)


def added_times(repeats: int, count: int) -> list[float]:
    """[s] For each repeat of one request, its round trip less the planning time."""
    mesh, added = mesh_to_message(Box((0.016, 0.02, 0.05)).mesh), []
    with _caller(()) as call:
        for _ in range(repeats + 1):
            began = time.monotonic()
            reply = call("plan_grasps", mesh=mesh, count=count)
            if reply is None or len(reply.grasps) < count:
                raise NoSolutionError(f"the planner did not give {count} grasps on a box")
            added.append(time.monotonic() - began - reply.planning_time)
    return added[1:]


def overruns(repeats: int, time_limit: float) -> list[float]:
    """[s] For searches on new objects, each one's round trip less its time limit."""
    late = []
    with _caller(()) as call:
        for index in range(repeats):
            mesh, began = (
                mesh_to_message(Box((0.016, 0.02, 0.03 + 1e-3 * index)).mesh),
                time.monotonic(),
            )
            if call("search_grasps", mesh=mesh, time_limit=time_limit) is None:
                raise NoSolutionError("the planner did not answer")
            late.append(time.monotonic() - began - time_limit)
    return late


def mixed_load(
    clients: int,
    requests: int,
    remaps: Sequence[str] = (),
    on_reply: Callable[[], None] = lambda: None,
) -> Tally:
    """Send requests of every kind from several nodes at once. A tenth of them are bad.

    `remaps` are ROS's, such as `__ns:=/lab`.
    """

    def run(client: int) -> list[str]:
        with _caller(remaps) as call:
            story, outcomes = _Story(call, client), []
            for number in range(client, requests, clients):
                outcomes.append(story.step(number))
                on_reply()
            return outcomes

    with ThreadPoolExecutor(clients) as pool:
        outcomes = [outcome for some in pool.map(run, range(clients)) for outcome in some]
    right, busy, lost = map(outcomes.count, ends := ("right", "busy", "lost"))
    return Tally(right, busy, lost, [outcome for outcome in outcomes if outcome not in ends])


class _Story:
    """One client's requests. Each has a frame, a pose and a friction that no other has."""

    def __init__(self, call: Callable[..., Any], client: int) -> None:
        self._call, self._rng = call, np.random.default_rng(client)
        self._size = self._rng.uniform(0.012, 0.02, 3)
        self._hand, self._link = "", "left_finger"
        self._planned: tuple[dict[str, Any], Any, Any, str] | None = None

    def step(self, number: int) -> str:
        """Send one request: "right", "busy", "lost", or what was wrong."""
        rng, tag = self._rng, f"r{number}"
        if rng.random() < 0.3:  # A new object, so that the caches fill and turn over.
            self._size = rng.uniform(0.012, 0.02, 3)
        pose = PoseStamped(pose=pose_to_message(from_quaternion(rng.random(3), rng.normal(size=4))))
        pose.header.frame_id = tag
        fields = {"pose": pose, "hand": self._hand, "friction": rng.uniform(0.6, 1.0)}
        if rng.random() < 0.5:
            fields["mesh"] = mesh_to_message(Box(tuple(self._size)).mesh)
        else:
            box = SolidPrimitive(type=SolidPrimitive.BOX, dimensions=self._size.tolist())
            fields["primitive"] = box
        kind = rng.choice(["plan", "search", "evaluate", "register"], p=[0.5, 0.1, 0.3, 0.1])
        if number % 10 == 9:
            reply, problem = self._bad(number // 10, tag, fields)
        elif kind == "register":
            reply, problem = self._register(tag)
        elif kind == "evaluate" and self._planned:
            fields, grasp, size, link = self._planned
            start = {"hand_pose": grasp.pose, "joints": grasp.pregrasp_joints}
            reply = self._call("evaluate_grasp", **fields, **start)
            problem = reply and _problem(reply, [reply.grasp], fields, size, link)
        else:
            name, limit = ("search_grasps", 1.5) if kind == "search" else ("plan_grasps", 0.0)
            reply = self._call(name, **fields, count=3, time_limit=limit, seed=number)
            problem = reply and _problem(reply, reply.grasps, fields, self._size, self._link)
            if reply and not problem:
                self._planned = fields, reply.grasps[0], self._size, self._link
        if reply is None:
            return "lost"
        if reply.status.code == Status.BUSY:
            return "busy"
        return f"request {number}: {problem}" if problem else "right"

    def _register(self, tag: str) -> tuple[Any, str]:
        finger = mesh_to_message(Box((0.004, 0.01, 0.03)).mesh)
        meshes = [MeshFile(filename="finger", mesh=finger)]
        reply = self._call("register_hand", urdf=_urdf(tag), meshes=meshes)
        if reply is None or reply.status.code:
            return reply, reply and reply.status.message
        self._hand, self._link = reply.hand, f"{tag}_left"
        return reply, ""

    def _bad(self, turn: int, tag: str, fields: dict[str, Any]) -> tuple[Any, str]:
        fields.pop("primitive", None)
        name, cause = "plan_grasps", repr(tag)
        mesh = fields["mesh"] = mesh_to_message(Box(tuple(self._size)).mesh)
        match turn % 7:
            case 0:
                fields["hand"] = tag
            case 1:
                fields["frame_id"] = "elsewhere"
            case 2:
                q = fields["pose"].pose.orientation
                q.x = q.y = q.z = q.w = 0.0
                cause = "zero quaternion"
            case 3:
                mesh.vertices[3 * (turn % 8)], cause = math.nan, f"vertex {turn % 8} "
            case 4:
                mesh.faces[0], cause = 100 + turn, f"[{100 + turn},"
            case 5:
                fields["mesh"], cause = (
                    mesh_to_message(Box((20.0 + turn,) * 3).mesh),
                    f"{20 + turn} m",
                )
            case _:
                cause = f"file:///meshes/{tag}.stl"
                urdf = _urdf(tag).replace('"finger"', f'"{cause}"')
                name, fields = "register_hand", {"urdf": urdf}
        if (reply := self._call(name, **fields)) is None:
            return None, ""
        named = reply.status.code == Status.INVALID_REQUEST and cause in reply.status.message
        return reply, "" if named else f"{cause} is not the cause in {reply.status.message!r}"


def _urdf(tag: str) -> str:
    left = _FINGER.format(tag=tag, side="left", x=0.002, way=1, mimic="")
    right = _FINGER.format(tag=tag, side="right", x=-0.002, way=-1, mimic='<mimic joint="left"/>')
    return _HAND.format(tag=tag, fingers=left + right)


def _problem(reply: Any, grasps: list[Any], fields: dict[str, Any], size: Any, link: str) -> str:
    """What shows that these are not grasps of this hand on this box, if anything does."""
    if reply.status.code or not grasps:
        return reply.status.message or "no grasp"
    p, q = fields["pose"].pose.position, fields["pose"].pose.orientation
    box_from_frame = invert(from_quaternion((p.x, p.y, p.z), (q.x, q.y, q.z, q.w)))
    for grasp in grasps:
        if grasp.pose.header.frame_id != fields["pose"].header.frame_id:
            return f"the reply is in {grasp.pose.header.frame_id!r}"
        if link not in [contact.link for contact in grasp.contacts]:
            return f"{link} does not touch"
        if {contact.friction for contact in grasp.contacts} != {fields["friction"]}:
            return "the friction is another's"
        points = [(c.position.x, c.position.y, c.position.z) for c in grasp.contacts]
        heights = (np.abs(transform_points(box_from_frame, points)) - size / 2).max(axis=1)
        if np.abs(heights).max() > _ON_SURFACE:
            return "a contact is off the box"
    return ""


@contextmanager
def _caller(remaps: Sequence[str]) -> Iterator[Callable[..., Any]]:
    """A participant of its own, as a function from a name and fields to the reply or None."""
    context = rclpy.Context()
    args = ["--ros-args", *(word for remap in remaps for word in ("-r", remap))]
    rclpy.init(args=args, context=context, signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node(f"load_{id(context)}", context=context, start_parameter_services=False)
    executor = SingleThreadedExecutor(context=context)
    executor.add_node(node)
    kinds = {
        "plan_grasps": PlanGrasps,
        "evaluate_grasp": EvaluateGrasp,
        "register_hand": RegisterHand,
    }
    clients = {name: node.create_client(kind, name) for name, kind in kinds.items()}
    search = ActionClient(node, SearchGrasps, node.resolve_topic_name("search_grasps"))

    def finish(future: Any) -> Any:
        executor.spin_until_future_complete(future, _TIMEOUT)
        return future.result()

    def call(name: str, **fields: Any) -> Any:
        if name in clients:
            return finish(clients[name].call_async(kinds[name].Request(**fields)))
        handle = finish(search.send_goal_async(SearchGrasps.Goal(**fields)))
        ended = handle and finish(handle.get_result_async())
        return ended and ended.result

    try:
        waits = [client.wait_for_service for client in clients.values()] + [search.wait_for_server]
        if not all(wait(_TIMEOUT) for wait in waits):
            raise NoSolutionError("the planner did not appear")
        yield call
    finally:
        search.destroy()
        executor.shutdown()
        node.destroy_node()
        context.shutdown()
