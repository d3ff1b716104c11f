"""Notices `ros2 bag play`, which replays recorded commands with everything else."""

import math
import time
from contextlib import suppress

from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node

_PLAYER = "rosbag2_player"
_PERIOD = 0.05  # [s]
_MOVING = (
    *("real/joint_trajectory", "command/joints", "command/pose"),
    *("joy", "teleop/joints", "teleop/twist", "teleop/tracker"),
    # The real arm may be following the simulated one, and each move starts from its last report.
    *("sim/joint_trajectory", "sim/joint_states", "real/joint_states"),
)


class ReplayWatch:
    """Looks in the graph for rosbag2's player, on a topic that can move the arm of `node`."""

    def __init__(self, node: Node) -> None:
        self._node, self._looked = node, -math.inf
        self._topics = {node.resolve_topic_name(name) for name in _MOVING}

    @property
    def due(self) -> bool:
        """Whether it is time for a routine look."""
        return time.monotonic() > self._looked + _PERIOD

    def replayed(self) -> list[str]:
        """The topics of that kind which a player publishes now."""
        self._looked, node, found = time.monotonic(), self._node, set[str]()
        for name, namespace in node.get_node_names_and_namespaces():
            if name.startswith(_PLAYER):
                # It may have ended since.
                with suppress(rclpy_implementation.NodeNameNonExistentError, RuntimeError):
                    found |= dict(
                        node.get_publisher_names_and_types_by_node(name, namespace)
                    ).keys()
        return sorted(found & self._topics)
