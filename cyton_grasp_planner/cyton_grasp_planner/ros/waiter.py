"""Lets a callback wait, always with a timeout, while the executor serves others."""

import time
from collections.abc import Callable

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.task import Future

_PERIOD = 0.05  # [s]


class Waiter:
    """Looks at conditions on steady time, and costs nothing while nobody waits."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._waits: dict[Future, Callable[[], bool]] = {}
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._timer = node.create_timer(_PERIOD, self.look, clock=steady)
        self._timer.cancel()

    async def until(self, condition: Callable[[], bool], timeout: float) -> bool:
        """Whether the condition came true within `timeout` [s]."""
        if condition():
            return True
        deadline, over = time.monotonic() + timeout, Future(executor=self._node.executor)
        if not self._waits:
            self._timer.reset()
        self._waits[over] = lambda: condition() or time.monotonic() > deadline
        await over
        return condition()

    async def done(
        self, future: Future, timeout: float, give_up: Callable[[], bool] = lambda: False
    ) -> bool:
        """Whether a future finished within `timeout` [s], and before `give_up()` was true."""
        future.add_done_callback(lambda _future: self.look())
        await self.until(lambda: future.done() or give_up(), timeout)
        return bool(future.done())

    def look(self) -> None:
        """End the waits that are over. Call it to spare them the delay until the next look."""
        for over, is_over in list(self._waits.items()):
            if is_over():
                del self._waits[over]
                over.set_result(None)
        if not self._waits:
            self._timer.cancel()
