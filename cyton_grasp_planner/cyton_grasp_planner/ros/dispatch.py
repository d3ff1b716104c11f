"""Takes each request to a worker, and sees that its reply leaves on time."""

import contextlib
import math
import os
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any

from cyton_grasp_msgs.msg import Grasp, Status
from cyton_grasp_msgs.srv import PlanGrasps, PlanMotion, SolveIk
from rclpy.node import Node

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.ros import fields, objects, planning
from cyton_grasp_planner.ros.context import Context
from cyton_grasp_planner.ros.frames import FrameError
from cyton_grasp_planner.ros.hands import Hands
from cyton_grasp_planner.ros.markers import GraspDisplay
from cyton_grasp_planner.ros.scene_feed import SceneFeed
from cyton_grasp_planner.ros.settings import Settings
from cyton_grasp_planner.ros.snapshot import NO_MIRROR
from cyton_grasp_planner.ros.status import StatusError
from cyton_grasp_planner.ros.waiter import Waiter
from cyton_grasp_planner.ros.workers import SHUTTING_DOWN, Workers

Answer = Callable[[Any, Context], Any]
"""Runs on a worker. It returns a response, or raises what `status.status_of` explains."""

_GRACE = 0.1  # [s] For a search that is late or cancelled to end by itself.
_LANE_LIMITS = (0.5, 2.0, 8.0, 32.0)  # [s] Searches between two of these share a queue.
_MANY_GRASPS = 100
_LARGE = 20_000  # Faces. Preparing so many is long work, whatever the search.
_QUEUES_OUTSIDE = 8  # The requests in all stages together may fill this many queues.


class Dispatcher:
    """Queues requests with others of like length, so that no short one waits behind a long one."""

    def __init__(
        self,
        node: Node,
        settings: Settings,
        waiter: Waiter,
        feed: SceneFeed,
        hands: Hands,
        display: GraspDisplay,
    ) -> None:
        self._node, self._settings, self._waiter = node, settings, waiter
        self._feed, self._hands, self._display = feed, hands, display
        self._lanes: dict[Hashable, Workers] = {}
        self._large: dict[Future[Any], int] = {}
        self._cancels: set[threading.Event] = set()
        self._closed = False

    @property
    def idle(self) -> bool:
        """Whether every request has its reply."""
        return not self._cancels

    def close(self) -> None:
        """Cancel the requests under way, and refuse new ones."""
        self._closed = True
        for cancel in self._cancels:
            cancel.set()

    async def run(
        self,
        request: Any,
        answer: Answer,
        *,
        cancel: threading.Event | None = None,
        report: Callable[[list[Grasp]], None] | None = None,
    ) -> Any:
        """What `answer` returns or raises, once the scene and the frames that it needs are there.

        A search that is out of time or cancelled gives its best so far, if it has any.
        """
        settings, stamp = self._settings, self._node.get_clock().now().to_msg()
        context = Context(
            self._feed.now(), self._hands, stamp, threads=self._threads, report=report
        )
        context.cancel = cancel or context.cancel
        if _is_search(request):
            limit = fields.optional_number(request, "time_limit", settings.max_time_limit)
            context.deadline = context.arrival + (limit or math.inf)
        most = _QUEUES_OUTSIDE * (settings.max_running + settings.max_waiting)
        if len(self._cancels) >= most:
            raise StatusError(Status.BUSY, f"busy with {most} requests; try again")
        self._cancels.add(context.cancel)
        try:
            if _needs_scene(request):
                context.snapshot = await self._feed.awaited(context.deadline - time.monotonic())
                if context.snapshot.scene is None:
                    raise StatusError(Status.UNAVAILABLE, NO_MIRROR)
            response = await self._with_frames(request, answer, context)
        finally:
            self._cancels.discard(context.cancel)
            context.cancel.set()
        if context.shown:
            self._display.show(*context.shown)
        return response

    async def _with_frames(self, request: Any, answer: Answer, context: Context) -> Any:
        """A request waits for TF here, where it keeps no worker from the others."""
        patience = min(time.monotonic() + self._settings.tf_timeout, context.deadline)
        while True:
            try:
                return await self._on_worker(request, answer, context)
            except FrameError as error:
                if not await self._came(error.resolved, patience, context):
                    raise

    async def _came(self, resolved: Callable[[], bool], until: float, context: Context) -> bool:
        if (left := until - time.monotonic()) <= 0:
            return False
        came = await self._waiter.until(lambda: context.cancel.is_set() or resolved(), left)
        self._check(context)
        return came

    async def _on_worker(self, request: Any, answer: Answer, context: Context) -> Any:
        self._check(context)
        job, cancel = self._submit(request, answer, context), context.cancel
        left = context.deadline - time.monotonic()
        await self._waiter.until(lambda: job.done() or cancel.is_set(), left)
        if job.cancel():  # It never ran.
            self._check(context)
            message = f"busy: the time_limit of {request.time_limit:g} s passed in the queue"
            raise StatusError(Status.BUSY, message)
        await self._waiter.until(job.done, _GRACE)
        response = None
        if job.done() and not cancel.is_set():
            return job.result()
        if job.done():
            with contextlib.suppress(Exception):  # The cancel is what the caller is told of.
                response = job.result()
        elif context.best:
            response = PlanGrasps.Response(grasps=context.best())
            response.status.message = f"found {len(response.grasps)} grasps in the time_limit"
        if self._closed or response is None:
            self._check(context)
            raise planning.out_of_time(request.time_limit)
        if cancel.is_set():
            message = f"cancelled; these are the best {len(response.grasps)} grasps until then"
            response.status = Status(code=Status.CANCELED, message=message)
        return response

    def _submit(self, request: Any, answer: Answer, context: Context) -> Future[Any]:
        settings, faces = self._settings, objects.face_count(request)
        if faces > settings.max_faces:
            raise InputError(
                f"the request's meshes are too large: {faces:,} faces is past the limit of "
                f"{settings.max_faces:,}; simplify them"
            )
        self._large = {job: count for job, count in self._large.items() if not job.done()}
        if (large := faces > _LARGE) and faces + sum(self._large.values()) > 2 * settings.max_faces:
            raise StatusError(Status.BUSY, "busy with other large meshes; try again")
        if (lane := (answer, _length(request), large)) not in self._lanes:
            workers = Workers(self._waiter, settings.max_running, settings.max_waiting)
            self._lanes = self._lanes | {lane: workers}  # A new one, since workers read it.
        job = self._lanes[lane].submit(lambda: answer(request, context))
        if large:
            self._large[job] = faces
        return job

    def _threads(self) -> int:
        """An even share among the requests that run now."""
        total = self._settings.threads or len(os.sched_getaffinity(0))
        return max(total // max(sum(lane.running for lane in self._lanes.values()), 1), 1)

    def _check(self, context: Context) -> None:
        if self._closed:
            raise StatusError(Status.UNAVAILABLE, SHUTTING_DOWN)
        if context.cancel.is_set():
            raise StatusError(Status.CANCELED, "cancelled")


def _is_search(request: Any) -> bool:
    return hasattr(request, "time_limit")


def _length(request: Any) -> Hashable:
    """Equal for requests of one kind that take about as long."""
    if not _is_search(request):
        return None
    if request.time_limit:
        return sum(request.time_limit > limit for limit in _LANE_LIMITS)
    if isinstance(request, PlanMotion.Request):
        return None
    return "many" if request.count > _MANY_GRASPS or request.reachable_only else "few"


def _needs_scene(request: Any) -> bool:
    if isinstance(request, SolveIk.Request | PlanMotion.Request):
        return True
    return bool(getattr(request, "body", "") or getattr(request, "reachable_only", False))
