"""Threads for the work that must never hold up the executor."""

import threading
from collections.abc import Callable
from concurrent import futures
from typing import Any, TypeVar

from cyton_grasp_msgs.msg import Status
from rclpy.node import Node
from rclpy.task import Future

from cyton_grasp_planner.ros.status import StatusError

T = TypeVar("T")

SHUTTING_DOWN = "the planner is shutting down"


class Workers:
    """A pool with a bounded queue. Call it from the executor's thread only.

    Args:
        node: Whose executor takes the results.
        threads: How many jobs run at once.
        waiting: How many more may wait.
    """

    def __init__(self, node: Node, threads: int, waiting: int) -> None:
        self._node, self._most = node, threads + waiting
        self._pool = futures.ThreadPoolExecutor(threads)
        self._jobs: dict[futures.Future[Any], tuple[Future, threading.Event]] = {}
        self._finished = node.create_guard_condition(self._collect)
        self._closed = False

    async def run(self, work: Callable[[], T], cancel: threading.Event) -> T:
        """What `work()` returns or raises. It should give up soon after `cancel` is set.

        Raises:
            StatusError: The queue is full, the job was cancelled, or the pool is closed.
        """
        self._check(cancel)
        if len(self._jobs) >= self._most:
            raise StatusError(Status.BUSY, f"{self._most} such requests are under way; try again")

        def checked() -> T:
            self._check(cancel)
            return work()

        job, over = self._pool.submit(checked), Future(executor=self._node.executor)
        self._jobs[job] = over, cancel
        job.add_done_callback(lambda _job: self._finished.trigger())
        await over
        self._check(cancel)
        return job.result()

    def close(self) -> None:
        """Cancel every job, and refuse new ones."""
        self._closed = True
        for _, cancel in self._jobs.values():
            cancel.set()

    def _check(self, cancel: threading.Event) -> None:
        if self._closed:
            raise StatusError(Status.UNAVAILABLE, SHUTTING_DOWN)
        if cancel.is_set():
            raise StatusError(Status.CANCELED, "cancelled")

    def _collect(self) -> None:
        for job in [job for job in self._jobs if job.done()]:
            self._jobs.pop(job)[0].set_result(None)
