"""Publishes the operator's mark of the last attempt."""

import time

from cyton_grasp_msgs.msg import GraspMark
from rclpy.duration import Duration

from cyton_grasp_planner.dataset.marks import VERDICTS
from cyton_grasp_planner.errors import NoSolutionError
from cyton_grasp_planner.ros.bag_runtime import running

_SETTLED = 1.0  # [s] With nothing new in the graph, after which every listener is taken as found.


def send_mark(verdict: str, note: str, namespace: str, wait: float) -> str:
    """Send it, and return its topic; raises `NoSolutionError` if nobody takes it in `wait` [s]."""
    with running("operator", namespace) as (node, stop):
        publisher = node.create_publisher(GraspMark, "grasp_mark", 10)
        topic, deadline = str(publisher.topic_name), time.monotonic() + wait
        while not publisher.get_subscription_count():
            if stop.wait(0.02):
                raise KeyboardInterrupt
            if time.monotonic() > deadline:
                raise NoSolutionError(f"nothing listens on {topic}, so the mark would be lost")
        seen, changed = None, time.monotonic()
        while time.monotonic() < min(changed, deadline) + _SETTLED:
            if stop.wait(0.05):
                raise KeyboardInterrupt
            graph = node.get_node_names(), node.get_topic_names_and_types()
            if (size := (*map(len, graph), publisher.get_subscription_count())) != seen:
                seen, changed = size, time.monotonic()
        publisher.publish(GraspMark(verdict=list(VERDICTS).index(verdict), note=note))
        if not publisher.wait_for_all_acked(Duration(seconds=min(wait, 60.0))):
            raise NoSolutionError(f"a listener on {topic} did not confirm the mark")
        return topic
