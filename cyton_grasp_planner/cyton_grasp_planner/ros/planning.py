"""The answer to `plan_grasps` and `search_grasps`, whose fields are the same."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, get_args

from cyton_grasp_msgs.msg import Status
from cyton_grasp_msgs.srv import PlanGrasps

from cyton_grasp_planner.errors import InputError, NoSolutionError, UnknownNameError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import invert
from cyton_grasp_planner.grasping import planner
from cyton_grasp_planner.grasping.grasp import Grasp
from cyton_grasp_planner.grasping.setting import Setting
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.model.world import PlacedBody, World
from cyton_grasp_planner.motion.reach import ArmReach
from cyton_grasp_planner.ros import fields, objects
from cyton_grasp_planner.ros.context import Context
from cyton_grasp_planner.ros.grasps import GraspWriter
from cyton_grasp_planner.ros.hands import alike
from cyton_grasp_planner.ros.status import StatusError
from cyton_grasp_planner.tolerances import OBSTACLE_CLEARANCE

_DEFAULT_COUNT = 10
_REPLY_SECONDS, _GRASP_SECONDS = 2e-3, 3e-4  # Set aside for the reply, and for each grasp in it.


def plan_grasps(request: Any, context: Context) -> PlanGrasps.Response:
    """The best grasps on the request's object."""
    waited = time.monotonic() - context.arrival
    snapshot, hand = context.snapshot, context.hands.get(request.hand)
    count = int(fields.optional_number(request, "count") or _DEFAULT_COUNT)
    friction = fields.optional_number(request, "friction")
    style: Any = request.style or "any"
    if style not in get_args(planner.Style):
        raise UnknownNameError("style", style, get_args(planner.Style), "style")
    target, frame = objects.read_object(request, snapshot, snapshot.world_frame)
    stamp = request.pose.header.stamp
    header = context.header(request.frame_id or frame, stamp)
    reply_from_frame = snapshot.transform(header.frame_id, frame, "frame_id", stamp)
    hand, options = _surroundings(request, context, hand, target, frame)

    write = GraspWriter(reply_from_frame @ target.world_from_body, header)
    if context.report or request.time_limit:
        options["on_progress"] = _Progress(context, write)
    began = time.monotonic()
    if request.time_limit:
        Setting.prepare(hand, target.body, options["obstacles"], friction, options["clearance"])
        reserve = min(_REPLY_SECONDS + count * _GRASP_SECONDS, 0.25 * request.time_limit)
        options["time_limit"] = round(context.deadline - reserve - time.monotonic(), 3)
        if options["time_limit"] <= 0:
            raise out_of_time(request.time_limit)
    try:
        plan = planner.plan_grasps(
            hand,
            target.body,
            count=count,
            seed=request.seed,
            threads=context.threads(),
            friction=friction,
            style=style,
            cancel=context.cancel,
            **options,
        )
    except NoSolutionError as error:
        if options.get("time_limit", math.inf) < request.time_limit / 2:
            raise StatusError(
                Status.BUSY, f"{out_of_time(request.time_limit)}. It {error}"
            ) from None
        raise
    planned = time.monotonic() - began
    grasps = write(plan.grasps)
    context.shown = hand, grasps
    status = Status(message=f"found {len(grasps)} of {count} grasps")
    return PlanGrasps.Response(
        grasps=grasps, status=status, planning_time=planned, waiting_time=waited
    )


def out_of_time(time_limit: float) -> StatusError:
    """For a search that never had its chance. What was being prepared is kept for the next."""
    return StatusError(
        Status.BUSY,
        f"the time_limit of {time_limit:g} s went on waiting and on preparing the hand and the "
        "object; try again, or allow longer",
    )


class _Progress:
    """Passes on a search's best grasps, when they have changed."""

    def __init__(self, context: Context, write: GraspWriter) -> None:
        self._context, self._write = context, write
        self._last: Sequence[Grasp] = ()

    def __call__(self, grasps: Sequence[Grasp]) -> None:
        if grasps and grasps != self._last and not self._context.cancel.is_set():
            self._last, write = grasps, self._write
            self._context.best = lambda: write(grasps)
            if self._context.report:
                self._context.report(write(grasps))


def _surroundings(
    request: Any, context: Context, hand: Robot, target: PlacedBody, frame: str
) -> tuple[Robot, dict[str, Any]]:
    """The hand to plan for, and the planner's arguments for what is in its way."""
    snapshot = context.snapshot
    others = objects.read_obstacles(request, snapshot, frame)
    options: dict[str, Any] = {"clearance": OBSTACLE_CLEARANCE}
    if not (request.body or request.reachable_only):
        object_from_frame = invert(target.world_from_body)
        obstacles = [(other.body, object_from_frame @ other.world_from_body) for other in others]
        return hand, options | {"obstacles": obstacles}
    world, stamp = snapshot.world, request.pose.header.stamp
    to_world = snapshot.transform(snapshot.world_frame, frame, "pose.header.frame_id", stamp)
    world = _world_with(world, to_world, others if request.body else [target, *others])
    name = request.body or world.bodies[0].name
    reach = ArmReach(world, name, snapshot.posture, seed=request.seed)
    if request.reachable_only:
        if request.hand and not alike(hand, reach.hand):
            raise InputError(f"reachable_only: the arm's hand is not {request.hand!r}")
        hand, options = reach.hand, {"reach": reach, "clearance": reach.clearance}
    return hand, options | {"obstacles": reach.obstacles}


def _world_with(world: World, world_from_frame: Floats, extras: list[PlacedBody]) -> World:
    """The world, with bodies that are posed in another frame put before its own."""
    taken, added = {placed.name for placed in world.bodies}, []
    for extra in extras:
        name, pose = extra.name, world_from_frame @ extra.world_from_body
        while name in taken:
            name += "'"
        added.append(replace(extra, name=name, world_from_body=pose))
    return replace(world, bodies=(*added, *world.bodies))
