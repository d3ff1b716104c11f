"""The life of a process that records, plays or marks. None of them needs an executor."""

import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

import rclpy
from rclpy.exceptions import InvalidNamespaceException, ParameterException
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from cyton_grasp_planner.errors import InputError

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_BAD_ARGUMENTS = (
    InputError,
    ParameterException,
    rclpy_implementation.RCLInvalidROSArgsError,
    rclpy_implementation.UnknownROSArgsError,
)


class Stop:
    """Set by a signal. Unlike an `Event`, it takes no lock that the handler could find held."""

    def __init__(self) -> None:
        self.asked = False

    def wait(self, seconds: float) -> bool:
        """Let a short time pass, and say whether to stop."""
        time.sleep(max(seconds, 0.0))
        return self.asked


@contextmanager
def running(
    name: str, namespace: str = "", arguments: list[str] | None = None
) -> Iterator[tuple[Node, Stop]]:
    """A node, and a flag that Ctrl-C sets. Raises `InputError` for a bad namespace."""
    stop, context = Stop(), rclpy.Context()
    before = [signal.signal(each, lambda *_: setattr(stop, "asked", True)) for each in _SIGNALS]
    try:
        options = SignalHandlerOptions.NO
        rclpy.init(args=arguments or [], context=context, signal_handler_options=options)
        try:
            node = Node(name, namespace=namespace, context=context, start_parameter_services=False)
        except InvalidNamespaceException:
            raise InputError(f"{namespace!r} is not a ROS namespace, such as left_arm") from None
        try:
            yield node, stop
        finally:
            node.destroy_node()
    finally:
        context.try_shutdown()
        for each, handler in zip(_SIGNALS, before, strict=True):
            signal.signal(each, handler)


def run_executable(name: str, work: Callable[[Node, Stop], None]) -> NoReturn:
    """Do a node's work with the process's ROS arguments, and exit: with 2 if they are bad."""
    try:
        with running(name, arguments=sys.argv) as (node, stop):
            work(node, stop)
    except _BAD_ARGUMENTS as error:
        print(f"error: {error.args[0]}", file=sys.stderr)
        sys.exit(2)
    sys.exit(0)
