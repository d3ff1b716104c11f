"""Keeps a replay away from any arm that runs in the same graph.

Holding back commands is not enough. A mirror whose real arm follows the simulated one would follow
a replayed `sim/joint_states`, and a planner would plan its next pick in a replayed `scene`.
"""

import time
from collections.abc import Iterable
from contextlib import suppress

from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node

from cyton_grasp_planner.dataset.commands import Allowed, is_command, may_send

_PERIOD = 0.1  # [s]
_TRAJECTORY = "trajectory_msgs/msg/JointTrajectory"


class ReplayGuard:
    """Says which topics a player must hold back, by what the graph shows now or has shown.

    Args:
        node: The player.
        allowed: Which arms the user lets it move.
        topics: The name and type of each of its own publishers.
    """

    def __init__(self, node: Node, allowed: Allowed, topics: Iterable[tuple[str, str]]) -> None:
        self._node, self._allowed, self._topics = node, allowed, list(topics)
        self._looked = -_PERIOD
        self._simulator = self._real = False
        self._taken: set[str] = set()
        self._heeded: set[str] = set()
        self._refusals: dict[str, str] = {}

    def refusal(self, topic: str) -> str:
        """Why the topic is held back, or ""."""
        if time.monotonic() - self._looked > _PERIOD:
            self._look()
            self._refusals = {name: self._decide(name, kind) for name, kind in self._topics}
            self._looked = time.monotonic()
        return self._refusals[topic]

    def _decide(self, topic: str, kind: str) -> str:
        simulator_only = self._simulator and not self._real
        if not may_send(topic, kind, self._allowed, simulator_only=simulator_only):
            return "it is a command, and only --move-sim-arm or --move-real-arm sends those"
        if is_command(topic, kind):
            # The mirror makes its own from the commands that it gets.
            derived = kind == _TRAJECTORY and topic in self._taken
            return "a running node publishes it" * derived
        if topic in self._taken:
            return "an arm runs here, and a running node publishes it"
        return "an arm runs here, and its nodes act on it" * (topic in self._heeded)

    def _look(self) -> None:
        node, movers = self._node, set()
        for topic, kinds in node.get_topic_names_and_types():
            if not is_command(topic, kinds[0]):
                continue
            listeners = node.get_subscriptions_info_by_topic(topic)
            # A recorder listens to everything, and moves nothing.
            listeners = [end for end in listeners if "recorder" not in end.node_name]
            if kinds[0] == _TRAJECTORY and listeners:
                simulated = topic.endswith("/sim/joint_trajectory")
                self._simulator |= simulated
                self._real |= not simulated
            ends = listeners + node.get_publishers_info_by_topic(topic)
            movers |= {(end.node_name, end.node_namespace) for end in ends}
        if not (self._simulator or self._real):
            return
        for name in movers - {(node.get_name(), node.get_namespace())}:
            with suppress(rclpy_implementation.NodeNameNonExistentError, RuntimeError, ValueError):
                self._heeded |= {t for t, _ in node.get_subscriber_names_and_types_by_node(*name)}
        own = [topic for topic, _ in self._topics]
        self._taken |= {topic for topic in own if node.count_publishers(topic) > own.count(topic)}
