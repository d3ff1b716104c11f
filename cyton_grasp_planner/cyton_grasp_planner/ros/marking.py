"""Publishes the operator's mark of the last attempt."""

import time

from cyton_grasp_msgs.msg import GraspMark
from rclpy.duration import Duration

from cyton_grasp_planner.dataset.marks import VERDICTS
from cyton_grasp_planner.errors import NoSolutionError
from cyton_grasp_planner.ros.bag_runtime import running

_DISCOVERY = 0.6  # [s] For the other listeners to find us too.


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
        stop.wait(_DISCOVERY)
        publisher.publish(GraspMark(verdict=list(VERDICTS).index(verdict), note=note))
        if not publisher.wait_for_all_acked(Duration(seconds=min(wait, 60.0))):
            raise NoSolutionError(f"a listener on {topic} did not confirm the mark")
        return topic
