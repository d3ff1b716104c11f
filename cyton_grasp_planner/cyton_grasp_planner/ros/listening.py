"""Subscriptions that hear a topic whatever QoS its publishers chose."""

from collections.abc import Callable
from typing import Any

from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription


def subscribe(
    node: Node,
    kind: type,
    topic: str,
    callback: Callable[[Any], None],
    depth: int,
    *,
    latched: bool,
    **options: Any,
) -> list[Subscription]:
    """Subscribe best-effort, which every publisher matches.

    With `latched`, a second subscription gets what latching publishers sent earlier, so their
    later messages come twice.
    """
    profiles = [QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)]
    if latched:
        profiles.append(QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL))
    # A publisher that matches only one of the two is no cause for a warning.
    options["event_callbacks"] = SubscriptionEventCallbacks(use_default_callbacks=False)
    return [node.create_subscription(kind, topic, callback, qos, **options) for qos in profiles]
