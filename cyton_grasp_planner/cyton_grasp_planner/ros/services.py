"""The planner's services: each request gets a snapshot, a worker and a status."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

from cyton_grasp_msgs.msg import Grasp
from cyton_grasp_msgs.srv import EvaluateGrasp, PlanGrasps, SolveIk
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile

from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.ros import answers
from cyton_grasp_planner.ros.hands import Hands
from cyton_grasp_planner.ros.markers import GraspDisplay
from cyton_grasp_planner.ros.scene_feed import SceneFeed
from cyton_grasp_planner.ros.status import status_of
from cyton_grasp_planner.ros.workers import Workers

_SEARCH_THREADS, _QUICK_THREADS, _WAITING = 4, 2, 28
_QOS = QoSProfile(depth=128)  # The default of 10 would lose requests from a burst, unanswered.


class Services:
    """`plan_grasps`, `evaluate_grasp` and `solve_ik`. The last two never wait behind a search."""

    def __init__(self, node: Node, feed: SceneFeed, hands: Hands, display: GraspDisplay) -> None:
        self._node, self._feed, self._hands, self._display = node, feed, hands, display
        self._searches = Workers(node, _SEARCH_THREADS, _WAITING)
        self._quick = Workers(node, _QUICK_THREADS, _WAITING)
        self._unanswered = 0
        self._serve(PlanGrasps, "plan_grasps", answers.plan_grasps, self._searches)
        self._serve(EvaluateGrasp, "evaluate_grasp", answers.evaluate_grasp, self._quick)
        self._serve(SolveIk, "solve_ik", answers.solve_ik, self._quick)

    @property
    def idle(self) -> bool:
        """Whether every request has its reply."""
        return not self._unanswered

    def close(self) -> None:
        """Cancel the requests under way, and refuse new ones."""
        self._searches.close()
        self._quick.close()

    def _serve(
        self,
        kind: Any,
        name: str,
        answer: Callable[[Any, answers.Context], Any],
        workers: Workers,
    ) -> None:
        async def reply(request: Any, _response: Any) -> Any:
            self._unanswered += 1
            try:
                return await self._answer(request, answer, workers)
            except Exception as error:
                return kind.Response(status=status_of(error))
            finally:
                self._unanswered -= 1

        group = ReentrantCallbackGroup()
        self._node.create_service(kind, name, reply, qos_profile=_QOS, callback_group=group)

    async def _answer(
        self, request: Any, answer: Callable[[Any, answers.Context], Any], workers: Workers
    ) -> Any:
        stamp, cancel = self._node.get_clock().now().to_msg(), threading.Event()
        snapshot = await self._feed.awaited() if _needs_scene(request) else self._feed.now()
        shown: list[tuple[Robot, Sequence[Grasp]]] = []
        context = answers.Context(
            snapshot, self._hands, stamp, cancel, lambda hand, grasps: shown.append((hand, grasps))
        )
        response = await workers.run(lambda: answer(request, context), cancel)
        for hand, grasps in shown:
            self._display.show(hand, grasps)
        return response


def _needs_scene(request: Any) -> bool:
    if isinstance(request, SolveIk.Request):
        return True
    return bool(request.body or getattr(request, "reachable_only", False))
