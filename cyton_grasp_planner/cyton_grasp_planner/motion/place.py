"""Putting a picked body back."""

import threading

import numpy as np
from numpy.typing import ArrayLike

from cyton_grasp_planner.errors import NoSolutionError
from cyton_grasp_planner.kinematics.forward import base_pose, link_pose
from cyton_grasp_planner.model.world import World
from cyton_grasp_planner.motion.certify import fault
from cyton_grasp_planner.motion.pick import PickPlan, Step, move_arm, move_hand, squeezed
from cyton_grasp_planner.motion.planner import arm_mask, checked_posture, plan_motion
from cyton_grasp_planner.motion.scene import ArmScene, roles_of

_THERE = 1e-6  # [rad] The arm is still where the lift left it.


def plan_place(
    world: World,
    pick: PickPlan,
    start: ArrayLike,
    *,
    home: bool = False,
    speed: float = 1.0,
    seed: int = 0,
    cancel: threading.Event | None = None,
) -> tuple[Step, ...]:
    """Plan how `world.arm` puts a body back where it picked it up, by the way that it came.

    Args:
        world: Where everything is now. The held body's pose in it is ignored.
        pick: The plan that was carried out.
        start: (driven,) The posture that the arm was last sent to.
        home: Whether the arm then returns to its rest posture.
        speed: A share of the speed and acceleration limits.
        seed: The same seed gives the same plan.
        cancel: Set it to give up.

    Returns:
        Travel, if the arm has moved since the lift; lower, release, open and withdraw; and home.

    Raises:
        NoSolutionError: Something is now in the way. It names the parts at fault.
    """
    robot, route = world.arm.robot, pick.route
    arm, now = arm_mask(robot), checked_posture(robot, start)
    lowered, grasped, clear = route.lift[0], route.approach[-1], route.approach[0]
    tool = link_pose(robot, lowered, roles_of(robot).tool, base_pose(world, world.arm.name))
    after = world.with_body_at(pick.body, tool @ pick.held.tool_from_body)
    carrying = ArmScene(world, pick.held).eased(lowered, route.lift[-1], held_only=True)
    way_out = np.vstack([lowered, route.approach[::-1]])
    if pair := (
        carrying.obstruction(route.lift) or ArmScene(after, touching=pick.body).obstruction(way_out)
    ):
        raise NoSolutionError(f"{pick.body!r} cannot go back: {pair[0]} would hit {pair[1]}.")

    steps = []
    if np.abs(now - route.lift[-1])[arm].max() > _THERE:
        first = np.where(arm, now, lowered)
        travel = plan_motion(
            world, first, route.lift[-1], held=pick.held, speed=speed, seed=seed, cancel=cancel
        )
        steps.append(Step("travel", travel))
    lower, withdraw = (move_arm(robot, way[::-1], speed) for way in (route.lift, route.approach))
    if cause := (
        fault(carrying, lower, lowered)
        or fault(ArmScene(after, touching=pick.body), withdraw, grasped)
    ):
        raise NoSolutionError(f"{pick.body!r} cannot go back: {cause}.")
    steps += [
        Step("lower", lower),
        Step("release", release=pick.body),
        Step("open", move_hand(robot, squeezed(robot, pick.grasp, route), grasped, speed)),
        Step("withdraw", withdraw),
    ]
    if home:
        rest = np.where(arm, robot.rest, clear)
        back = plan_motion(after, clear, rest, speed=speed, seed=seed, cancel=cancel)
        steps.append(Step("home", back))
    return tuple(steps)
