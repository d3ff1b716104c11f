"""The `player` executable. It never sends commands; with an empty `bag` it has nothing to do."""

import math

from rclpy.node import Node

from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_grasp_planner.ros.bag_runtime import Stop, run_executable


def _play(node: Node, stop: Stop) -> None:
    if path := node.declare_parameter("bag", "").value:
        from cyton_grasp_planner.dataset.bag import Bag
        from cyton_grasp_planner.ros.player import Playback, play

        awaited = node.declare_parameter("wait_for", "").value
        playback = Playback(
            rate=node.declare_parameter("rate", 1.0).value,
            start=node.declare_parameter("start", 0.0).value,
            end=node.declare_parameter("end", 0.0).value or math.inf,
            clock=node.declare_parameter("clock", False).value,
            loop=node.declare_parameter("loop", False).value,
            wait_for=[node.resolve_topic_name(name) for name in awaited.split()],
        )
        try:
            sent, _ = play(node, Bag(path), playback, stop, node.get_logger().info)
        except NoSolutionError as error:
            raise InputError(str(error)) from error
        node.get_logger().info(f"Played {sent.total()} messages")


def main() -> None:
    """Play to the end, or until told to stop."""
    run_executable("player", _play)


if __name__ == "__main__":
    main()
