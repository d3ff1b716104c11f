"""A bare client of a driver node, for the `faults` benchmark."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import rclpy
from control_msgs.action import FollowJointTrajectory
from cyton_grasp_msgs.msg import ArmStatus
from rclpy.action import ActionClient
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from cyton_hw_driver.config.arm import Array
from cyton_hw_driver.following.goal import Goal
from cyton_hw_driver.ros.runtime import LATCHED

_TIMEOUT = 60.0  # s. Long enough for a node to start on a busy computer.


class DriverClient:
    """Talks to `real/` in a namespace. A method that gets no answer raises `TimeoutError`."""

    def __init__(self, namespace: str) -> None:
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        node = self._node = rclpy.create_node("faults", namespace=namespace, context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(node)
        self._enable = node.create_client(SetBool, "real/enable")
        self._follow = ActionClient(node, FollowJointTrajectory, "real/follow_joint_trajectory")

    def close(self) -> None:
        """Leave the ROS graph."""
        self._follow.destroy()
        self._executor.shutdown()
        self._node.destroy_node()
        self._context.shutdown()

    def enable(self) -> bool:
        """Enable the arm, and return whether that worked."""
        self._wait(self._enable.service_is_ready, "the driver")
        return bool(self._finish(self._enable.call_async(SetBool.Request(data=True))).success)

    def positions(self) -> Array:
        """Return the next joint positions."""
        return np.array(self._receive(JointState, "real/joint_states", 1, bool).position)

    def wait_for_fault(self) -> str:
        """Return the fault, once there is one."""
        return str(self._receive(ArmStatus, "real/status", LATCHED, lambda m: m.fault).fault)

    def send(self, goal: Goal) -> Future:
        """Send a goal, and return its future result."""
        points = [
            JointTrajectoryPoint(
                positions=point.positions,
                velocities=point.velocities,
                time_from_start=Duration(seconds=point.time).to_msg(),
            )
            for point in goal.points
        ]
        trajectory = JointTrajectory(joint_names=goal.joints, points=points)
        self._wait(self._follow.server_is_ready, "the action")
        sent = self._follow.send_goal_async(FollowJointTrajectory.Goal(trajectory=trajectory))
        return self._finish(sent).get_result_async()

    def succeeded(self, result: Future, patience: float = _TIMEOUT) -> bool | None:
        """Return whether a goal succeeded, or None if it has no result within `patience` [s]."""
        self._executor.spin_until_future_complete(result, patience)
        return result.result().result.error_code == 0 if result.done() else None

    def _receive(self, kind: type, topic: str, qos: object, accept: Callable[[Any], Any]) -> Any:
        messages: list[Any] = []
        subscription = self._node.create_subscription(kind, topic, messages.append, qos)
        self._wait(lambda: messages and accept(messages[-1]), topic)
        self._node.destroy_subscription(subscription)
        return messages[-1]

    def _finish(self, future: Future) -> Any:
        self._wait(future.done, "a reply")
        return future.result()

    def _wait(self, condition: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + _TIMEOUT
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(f"waited {_TIMEOUT:g} s for {what}")
            self._executor.spin_once(timeout_sec=0.02)
