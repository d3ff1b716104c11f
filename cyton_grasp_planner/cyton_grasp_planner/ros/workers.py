"""Threads for the work that must never hold up the executor."""

import math
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from cyton_grasp_msgs.msg import Status

from cyton_grasp_planner.ros.status import StatusError
from cyton_grasp_planner.ros.waiter import Waiter

T = TypeVar("T")

SHUTTING_DOWN = "the planner is shutting down"


class Workers:
    """A pool with a bounded queue. Give it work from the executor's thread only.

    Args:
        waiter: Is woken when a job ends.
        threads: How many jobs run at once.
        waiting: How many more may wait.
    """

    def __init__(self, waiter: Waiter, threads: int, waiting: int) -> None:
        self._waiter, self._threads, self._most = waiter, threads, threads + waiting
        self._pool = ThreadPoolExecutor(threads)
        self._jobs: set[Future[Any]] = set()

    @property
    def running(self) -> int:
        """How many jobs run now."""
        return min(len(self._jobs), self._threads)

    def submit(self, work: Callable[[], T]) -> Future[T]:
        """Queue a job; raises `StatusError` if the queue is full."""
        if sum(not job.done() for job in self._jobs.copy()) >= self._most:
            raise StatusError(Status.BUSY, f"busy with {self._most} such requests; try again")
        held = [work]  # The pool keeps a cancelled job until its turn, but need not keep its data.

        def ended(job: Future[T]) -> None:
            held.clear()
            self._jobs.discard(job)
            self._waiter.wake()

        job = self._pool.submit(lambda: held[0]())
        self._jobs.add(job)
        job.add_done_callback(ended)
        return job

    async def run(self, work: Callable[[], T], cancel: threading.Event) -> T:
        """What `work()` returns or raises. It should give up soon after `cancel` is set.

        Raises:
            StatusError: The queue is full, or the job was cancelled.
        """
        if not cancel.is_set():
            job = self.submit(work)
            await self._waiter.until(job.done, math.inf)
        if cancel.is_set():
            raise StatusError(Status.CANCELED, "cancelled")
        return job.result()
