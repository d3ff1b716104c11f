"""The answer to each service's request. These run on workers, and change nothing.

Each takes a request with a snapshot of its own, and raises what `status.status_of` explains.
"""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from builtin_interfaces.msg import Time
from cyton_grasp_msgs.msg import Grasp, Status
from cyton_grasp_msgs.srv import EvaluateGrasp, PlanGrasps, SolveIk
from std_msgs.msg import Header

from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_grasp_planner.geometry.pose import invert
from cyton_grasp_planner.grasping import evaluate, planner
from cyton_grasp_planner.ik.solver import IkSolver
from cyton_grasp_planner.kinematics.forward import base_pose
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.model.world import PlacedBody, World
from cyton_grasp_planner.motion.planner import solve_clear
from cyton_grasp_planner.motion.reach import ArmReach
from cyton_grasp_planner.ros import fields
from cyton_grasp_planner.ros.grasps import grasp_to_message, joints_to_message
from cyton_grasp_planner.ros.hands import Hands
from cyton_grasp_planner.ros.snapshot import Snapshot

_DEFAULT_COUNT = 10


@dataclass(frozen=True)
class Context:
    """All that an answer may depend on, besides its request.

    Attributes:
        snapshot: The scene and the frames when the request came.
        hands: Those that it may name.
        stamp: When it came; the reply's poses carry this.
        cancel: Set when the answer is no longer wanted.
        show: Takes a hand and its grasps, best first, to be drawn.
    """

    snapshot: Snapshot
    hands: Hands
    stamp: Time
    cancel: threading.Event
    show: Callable[[Robot, Sequence[Grasp]], None]


def plan_grasps(request: PlanGrasps.Request, context: Context) -> PlanGrasps.Response:
    """The best grasps on the request's object."""
    snapshot, hand = context.snapshot, context.hands.get(request.hand)
    count = int(fields.optional_number(request, "count") or _DEFAULT_COUNT)
    time_limit = fields.optional_number(request, "time_limit")
    friction = fields.optional_number(request, "friction")
    target, frame = _object(request, snapshot, snapshot.world_frame)
    others = fields.read_obstacles(request.obstacles)
    header = Header(stamp=context.stamp, frame_id=request.frame_id or frame)
    reply_from_frame = snapshot.transform(header.frame_id, frame, "frame_id")

    options: dict[str, Any] = {}
    if request.body or request.reachable_only:
        world = _world_with(snapshot, frame, others if request.body else [target, *others])
        name = request.body or world.bodies[0].name
        reach = ArmReach(world, name, snapshot.posture, seed=request.seed)
        obstacles = reach.obstacles
        if request.reachable_only:
            if request.hand not in ("", context.hands.name_of(reach.hand)):
                raise InputError(f"reachable_only: the arm's hand is not {request.hand!r}")
            hand, options = reach.hand, {"reach": reach, "clearance": reach.clearance}
    else:
        object_from_frame = invert(target.world_from_body)
        obstacles = [(other.body, object_from_frame @ other.world_from_body) for other in others]
    plan = planner.plan_grasps(
        hand,
        target.body,
        obstacles=obstacles,
        count=count,
        time_limit=time_limit,
        seed=request.seed,
        friction=friction,
        cancel=context.cancel,
        **options,
    )
    reply_from_object = reply_from_frame @ target.world_from_body
    grasps = [grasp_to_message(grasp, reply_from_object, header) for grasp in plan.grasps]
    context.show(hand, grasps)
    status = Status(message=f"found {len(grasps)} of {count} grasps")
    return PlanGrasps.Response(grasps=grasps, status=status)


def evaluate_grasp(request: EvaluateGrasp.Request, context: Context) -> EvaluateGrasp.Response:
    """The grasp that the hand makes when it closes where the request puts it."""
    snapshot, hand = context.snapshot, context.hands.get(request.hand)
    friction = fields.optional_number(request, "friction")
    joints = fields.read_joints(request.joints, hand, "joints")
    hand_pose = fields.read_pose(request.hand_pose.pose, "hand_pose.pose")
    hand_frame = request.hand_pose.header.frame_id
    target, frame = _object(request, snapshot, hand_frame or snapshot.world_frame)
    hand_frame = hand_frame or frame
    frame_from_hand = snapshot.transform(frame, hand_frame, "hand_pose.header.frame_id") @ hand_pose
    header = Header(stamp=context.stamp, frame_id=request.frame_id or hand_frame)
    reply_from_frame = snapshot.transform(header.frame_id, frame, "frame_id")

    object_from_hand = invert(target.world_from_body) @ frame_from_hand
    grasp = evaluate.evaluate_grasp(hand, target.body, object_from_hand, joints or None, friction)
    message = grasp_to_message(grasp, reply_from_frame @ target.world_from_body, header)
    context.show(hand, [message])
    closure = bool(grasp.epsilon > 0)
    verdict = "force closure" if closure else "no force closure"
    status = Status(message=f"{verdict}, with {len(grasp.contacts)} contacts")
    return EvaluateGrasp.Response(grasp=message, force_closure=closure, status=status)


def solve_ik(request: SolveIk.Request, context: Context) -> SolveIk.Response:
    """The joints, nearest to the start, that put a link of the scene's arm at a pose."""
    snapshot, frame_from_tip = context.snapshot, fields.read_pose(request.pose.pose, "pose.pose")
    world, frame = snapshot.world, request.pose.header.frame_id or snapshot.world_frame
    robot = world.arm.robot
    world_from_frame = snapshot.transform(snapshot.world_frame, frame, "pose.header.frame_id")
    world_from_tip = world_from_frame @ frame_from_tip
    start = robot.posture(fields.read_joints(request.start, robot, "start"), snapshot.posture)
    tip = robot.link(request.tip, "tip").name if request.tip else None

    solver = IkSolver(robot, tip, base_pose(world, world.arm.name))
    if request.avoid_collisions:
        posture = solve_clear(world, world_from_tip, start, tip=tip, held=snapshot.held)
    elif (nearest := solver.nearest(world_from_tip, start)) is not None:
        posture = nearest
    else:
        raise NoSolutionError(
            f"Out of reach: no posture inside the joint limits puts {solver.tip} at that pose."
        )
    values = robot.joint_values(posture)
    joints = {name: values[name] for name in solver.joints}
    return SolveIk.Response(joints=joints_to_message(joints, Header(stamp=context.stamp)))


def _object(
    request: PlanGrasps.Request | EvaluateGrasp.Request, snapshot: Snapshot, default_frame: str
) -> tuple[PlacedBody, str]:
    """What is to be grasped, and the frame that its pose is in."""
    has_mesh = bool(request.mesh.vertices or request.mesh.faces)
    if bool(request.body) == has_mesh:
        cause = "both are given" if has_mesh else "both are empty"
        raise InputError(f"give either body or mesh; {cause}")
    if request.body:
        return snapshot.world.body(request.body), snapshot.world_frame
    pose = fields.read_pose(request.pose.pose, "pose.pose")
    placed = PlacedBody("mesh", fields.read_mesh(request.mesh), pose)
    return placed, request.pose.header.frame_id or default_frame


def _world_with(snapshot: Snapshot, frame: str, extras: list[PlacedBody]) -> World:
    """The scene's world, with bodies that are posed in `frame` put before its own."""
    world = snapshot.world
    world_from_frame = snapshot.transform(snapshot.world_frame, frame, "pose.header.frame_id")
    taken, added = {placed.name for placed in world.bodies}, []
    for extra in extras:
        name, pose = extra.name, world_from_frame @ extra.world_from_body
        while name in taken:
            name += "'"
        added.append(replace(extra, name=name, world_from_body=pose))
    return replace(world, bodies=(*added, *world.bodies))
