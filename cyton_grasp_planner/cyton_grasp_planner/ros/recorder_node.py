"""The `recorder` executable. Given an empty `bag`, it has nothing to do."""

from rclpy.node import Node

from cyton_grasp_planner.ros.bag_runtime import Stop, run_executable


def _record(node: Node, stop: Stop) -> None:
    if bag := node.declare_parameter("bag", "").value:
        from cyton_grasp_planner.ros.recorder import Recording, record

        recording = Recording(
            bag,
            topics=node.declare_parameter("topics", "").value.replace(",", " ").split(),
            everything=node.declare_parameter("all", False).value,
            storage=node.declare_parameter("storage", Recording.storage).value,
            split=node.declare_parameter("split", Recording.split).value,
        )
        count = record(node, recording, stop, node.get_logger().info)
        node.get_logger().info(f"Recorded {count} messages into {bag}")


def main() -> None:
    """Record until told to stop."""
    run_executable("recorder", _record)


if __name__ == "__main__":
    main()
