"""What every node's process shares: start-up errors, signals, shutdown and latched topics."""

import signal
import sys
from collections.abc import Callable
from types import FrameType

import rclpy
from rclpy.exceptions import InvalidNodeNameException, ParameterException
from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions

from cyton_hw_driver.errors import DriverError

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
"""For both ends of a topic whose last message a late joiner needs."""

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_SIGNAL_POLL = 0.1  # s. How long an idle node may take to notice a signal.
_START_UP_ERRORS = (
    DriverError,
    ParameterException,
    InvalidNodeNameException,
    rclpy_implementation.RCLError,
    rclpy_implementation.RCLInvalidROSArgsError,
    rclpy_implementation.UnknownROSArgsError,
)


def run_node(
    make_node: Callable[[], Node], *, input_errors: tuple[type[Exception], ...] = ()
) -> int:
    """Run a node on one thread until SIGINT or SIGTERM, as the whole life of a process.

    If the node has a generator `wind_down(hurried)`, the node is spun at each of its yields after
    the first signal; `hurried()` says whether a second has come.
    The node's `destroy_node` is the place to clean up: further signals cannot interrupt it.

    Args:
        make_node: Builds the node, once ROS has read the command line.
        input_errors: Errors of `make_node` that mean bad input, besides the driver's and ROS's.

    Returns:
        The exit status: 0, or 2 after printing what was wrong with the input.
    """
    signals = 0

    def request_stop(_number: int, _frame: FrameType | None) -> None:
        nonlocal signals
        signals += 1

    for number in _SIGNALS:
        signal.signal(number, request_stop)
    node = None
    try:
        try:
            rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
            node = make_node()
        except _START_UP_ERRORS + input_errors as error:
            print(f"error: {_explain(error)}", file=sys.stderr)
            return 2
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        while not signals:
            executor.spin_once(timeout_sec=_SIGNAL_POLL)
        if wind_down := getattr(node, "wind_down", None):
            for _ in wind_down(lambda: signals > 1):
                executor.spin_once(timeout_sec=_SIGNAL_POLL)
        return 0
    finally:
        # Python drops its own handlers as it exits, and a second signal would then kill it.
        for number in _SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        if node is not None:
            node.destroy_node()
        rclpy.try_shutdown()


def _explain(error: Exception) -> str:
    return str(error.args[0] if isinstance(error, ParameterException) else error)
