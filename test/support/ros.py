"""A ROS client for tests. It spins only while it waits, and every wait has a timeout."""

import time
import uuid

import rclpy
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions

from support.processes import TIMEOUT


def _qos(latched):
    durability = DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE
    return QoSProfile(depth=10, durability=durability)


class Client:
    """A node inside the test process, as a context manager. Names are relative to `namespace`."""

    def __init__(self, namespace=""):
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        name = f"test_{uuid.uuid4().hex[:8]}"
        self.node = rclpy.create_node(name, namespace=namespace, context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._services, self._actions, self._publishers = {}, {}, {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for action in self._actions.values():
            action.destroy()
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()

    def wait_until(self, condition, what="the condition", timeout=TIMEOUT):
        """Spin until `condition()` is true, and return its value."""
        deadline = time.monotonic() + timeout
        while not (value := condition()):
            assert time.monotonic() < deadline, f"waited {timeout} s for {what}"
            self._executor.spin_once(timeout_sec=0.02)
        return value

    def spin(self, seconds):
        deadline = time.monotonic() + seconds
        self.wait_until(lambda: time.monotonic() > deadline, timeout=seconds + TIMEOUT)

    def record(self, kind, topic, latched=False) -> list:
        """Return a list that gains each message on the topic, whenever this client waits."""
        messages = []
        self.node.create_subscription(kind, topic, messages.append, _qos(latched))
        return messages

    def receive(self, kind, topic, accept=lambda _: True, latched=False, timeout=TIMEOUT):
        """Return the next message on the topic for which `accept(message)` is true."""
        found = []
        subscription = self.node.create_subscription(
            kind, topic, lambda m: found.append(m) if accept(m) else None, _qos(latched)
        )
        try:
            return self.wait_until(lambda: found, f"a fitting message on {topic}", timeout)[0]
        finally:
            self.node.destroy_subscription(subscription)

    def publish(self, topic, message, latched=False):
        """Publish, once the topic has a subscriber."""
        if topic not in self._publishers:
            publisher = self.node.create_publisher(type(message), topic, _qos(latched))
            self._publishers[topic] = publisher
            self.wait_until(publisher.get_subscription_count, f"a subscriber to {topic}")
            self.spin(0.2)  # The subscriber may discover us a little later than we discover it.
        self._publishers[topic].publish(message)

    def call(self, kind, service, timeout=TIMEOUT, **fields):
        """Call a service and return its response: `call(SetBool, "real/enable", data=True)`."""
        if service not in self._services:
            self._services[service] = self.node.create_client(kind, service)
        client = self._services[service]
        self.wait_until(client.service_is_ready, f"the service {service}")
        return self._finish(client.call_async(kind.Request(**fields)), service, timeout)

    def send_goal(self, kind, action, feedback=None, **fields):
        """Send a goal and return its handle. Feedback is appended to the list `feedback`."""
        if action not in self._actions:
            self._actions[action] = ActionClient(self.node, kind, action)
        client = self._actions[action]
        self.wait_until(client.server_is_ready, f"the action {action}")
        callback = None if feedback is None else lambda m: feedback.append(m.feedback)
        return self._finish(client.send_goal_async(kind.Goal(**fields), callback), action)

    def result(self, handle, timeout=TIMEOUT):
        """Wait for a goal to end. The reply has `.status` (a GoalStatus code) and `.result`."""
        assert handle.accepted, "the goal was rejected"
        return self._finish(handle.get_result_async(), "the goal", timeout)

    def cancel(self, handle):
        return self._finish(handle.cancel_goal_async(), "the cancellation")

    def run_action(self, kind, action, timeout=TIMEOUT, **fields):
        """Send a goal, and return its result message."""
        return self.result(self.send_goal(kind, action, **fields), timeout).result

    def _finish(self, future, what, timeout=TIMEOUT):
        self.wait_until(future.done, f"a reply from {what}", timeout)
        return future.result()
