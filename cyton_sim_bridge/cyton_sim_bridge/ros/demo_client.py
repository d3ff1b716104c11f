"""The demo's side of the ROS graph: an ordinary client of the four nodes."""

import time
from collections.abc import Callable
from typing import Any, Self

import numpy as np
import rclpy
from cyton_grasp_msgs.action import Pick, Place
from cyton_grasp_msgs.msg import BodyPoses, MirrorState, Scene, Status
from cyton_grasp_msgs.srv import SetBodyPose
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.serialization import deserialize_message
from rclpy.signals import SignalHandlerOptions
from std_srvs.srv import Trigger

from cyton_grasp_planner.errors import NoSolutionError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import difference
from cyton_grasp_planner.ros.geometry import pose_from_message, pose_to_message
from cyton_hw_driver.ros.runtime import LATCHED

_PATIENCE = 120.0  # [s] For anything. A node that dies is noticed at once, through `check`.
_DISCOVERY_TIME = 1.0  # [s] Two of the loopback profile's announcements.
_POLL_PERIOD = 0.02  # [s]
_SAME_POSITION, _SAME_ANGLE = 0.001, 0.02  # [m], [rad]
_TOPICS = {"mirror/state": MirrorState, "sim/scene": BodyPoses, "scene": Scene}


class DemoClient:
    """Blocking calls to the nodes, as a context manager. A timeout raises `NoSolutionError`.

    Attributes:
        check: Called again and again during every wait, which it may end by raising.
    """

    def __init__(self) -> None:
        self.check: Callable[[], None] = lambda: None
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self._node = node = rclpy.create_node("demo", context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(node)
        # Most messages are never looked at, so they are kept as bytes.
        self._latest: dict[str, bytes] = {}
        for topic, kind in _TOPICS.items():
            node.create_subscription(
                kind,
                topic,
                lambda data, topic=topic: self._latest.update({topic: data}),
                LATCHED if kind is Scene else 1,
                raw=True,
            )
        self._set_pose = node.create_client(SetBodyPose, "sim/set_body_pose")
        self._reset = node.create_client(Trigger, "sim/reset")
        self._pick = ActionClient(node, Pick, "pick")
        self._place = ActionClient(node, Place, "place")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pick.destroy()
        self._place.destroy()
        self._executor.shutdown()
        self._node.destroy_node()
        self._context.shutdown()

    def finds_an_arm(self) -> bool:
        """Whether a driver, simulator or mirror already runs under the names that the demo uses."""
        self.pause(_DISCOVERY_TIME)
        return any(map(self._node.count_publishers, ("real/status", "sim/status", "mirror/state")))

    def wait_until_ready(self) -> None:
        """Wait for all four nodes, and for both arms to be at the target."""
        self._wait(self._set_pose.service_is_ready, "the simulator")
        self._wait(self._pick.server_is_ready, "the planner")
        self._wait(lambda: self._next("mirror/state").at_target, "the arms to reach the target")

    def pause(self, seconds: float) -> None:
        """Let time pass."""
        end = time.monotonic() + seconds
        self._wait(lambda: time.monotonic() > end, "the pause")

    def true_pose(self, body: str) -> Floats:
        """Return the simulator's next `world_from_body`."""
        poses = self._next("sim/scene")
        return pose_from_message(poses.poses[poses.names.index(body)], body)

    def mirror_errors(self) -> tuple[Floats, bool]:
        """Return each arm's joint errors [rad], shape (2, joints), and the mirror's verdict."""
        state = self._next("mirror/state")
        errors = np.array([state.real, state.simulated]) - state.target
        return errors[:, [name != "gripper" for name in state.name]], state.at_target

    def arrange(self, body: str, world_from_body: Floats) -> None:
        """Put one body at a pose and the rest where the world has them."""
        reply = self._finish(self._reset.call_async(Trigger.Request()), "sim/reset")
        if not reply.success:
            raise NoSolutionError(f"the simulator could not reset: {reply.message}")
        request = SetBodyPose.Request(body=body, pose=pose_to_message(world_from_body))
        status = self._finish(self._set_pose.call_async(request), "sim/set_body_pose").status
        if status.code != Status.OK:
            raise NoSolutionError(f"the simulator could not place {body!r}: {status.message}")

    def wait_for_scene(self, body: str) -> None:
        """Wait until the scene that the planner sees has the body where the simulator does."""

        def agrees() -> bool:
            scene = deserialize_message(self._latest["scene"], Scene)
            (seen,) = (each.pose for each in scene.bodies if each.name == body)
            distance, angle = difference(pose_from_message(seen, body), self.true_pose(body))
            return distance < _SAME_POSITION and angle < _SAME_ANGLE

        self._wait(lambda: "scene" in self._latest and agrees(), f"the scene to show {body!r}")

    def pick(self, body: str, seed: int, on_stage: Callable[[str], None]) -> str:
        """Run the planner's `pick`. Return why it failed, or an empty string."""
        return self._run(self._pick, Pick.Goal(body=body, seed=seed), on_stage)

    def put_back(self, on_stage: Callable[[str], None]) -> str:
        """Run the planner's `place`, and go home. Return why it failed, or an empty string."""
        return self._run(self._place, Place.Goal(go_home=True), on_stage)

    def _run(self, action: ActionClient, goal: Any, on_stage: Callable[[str], None]) -> str:
        sent = action.send_goal_async(goal, lambda message: on_stage(message.feedback.stage))
        handle = self._finish(sent, "the planner to take the goal")
        if not handle.accepted:
            return "the planner rejected the goal"
        status = self._finish(handle.get_result_async(), "the motion to end").result.status
        return "" if status.code == Status.OK else status.message or f"status {status.code}"

    def _next(self, topic: str) -> Any:
        self._latest.pop(topic, None)
        self._wait(lambda: topic in self._latest, f"a message on {topic}")
        return deserialize_message(self._latest[topic], _TOPICS[topic])

    def _finish(self, future: Any, what: str) -> Any:
        self._wait(future.done, what)
        return future.result()

    def _wait(self, condition: Callable[[], bool], what: str) -> None:
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            self.check()
            if time.monotonic() > deadline:
                raise NoSolutionError(f"gave up after waiting {_PATIENCE:.0f} s for {what}")
            self._executor.spin_once(timeout_sec=_POLL_PERIOD)
