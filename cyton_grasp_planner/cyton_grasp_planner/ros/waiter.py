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
        self._waits: dict[Future, tuple[Callable[[], bool], float]] = {}
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._timer = node.create_timer(_PERIOD, self.look, clock=steady)
        self._timer.cancel()
        self._woken = node.create_guard_condition(self.look)

    async def until(self, condition: Callable[[], bool], timeout: float) -> bool:
        """Whether the condition came true within `timeout` [s]."""
        if condition():
            return True
        deadline, over = time.monotonic() + timeout, Future(executor=self._node.executor)
        self._waits[over] = condition, deadline
        if self._timer.is_canceled() or timeout < _PERIOD:
            self._arm()
        await over
        return condition()

    async def done(
        self, future: Future, timeout: float, give_up: Callable[[], bool] = lambda: False
    ) -> bool:
        """Whether a future finished within `timeout` [s], and before `give_up()` was true."""
        future.add_done_callback(lambda _future: self.look())
        await self.until(lambda: future.done() or give_up(), timeout)
        return bool(future.done())

    def wake(self) -> None:
        """Have the executor `look`. Any thread may call it."""
        self._woken.trigger()

    def look(self) -> None:
        """End the waits that are over. Call it to spare them the delay until the next look."""
        now = time.monotonic()
        for over, (condition, deadline) in list(self._waits.items()):
            if now >= deadline or condition():
                del self._waits[over]
                over.set_result(None)
        self._arm()

    def _arm(self) -> None:
        if not self._waits:
            self._timer.cancel()
            return
        left = min(deadline for _, deadline in self._waits.values()) - time.monotonic()
        self._timer.timer_period_ns = int(1e9 * min(max(left, 1e-3), _PERIOD))
        self._timer.reset()
